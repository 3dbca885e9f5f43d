#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <string>

#include "clwrap/impl/tools/checker/assertions.hpp"
#include "clwrap/impl/tools/checker/examination.hpp"
#include "clwrap/impl/tools/checker/locator.hpp"

CLWRAP_IMPL_BEGIN
namespace detail {

/// Simulates and rehearses one launch, and puts what that shows into words. It stops at the first error.
class LaunchCheck {
public:
    /// `is_new` says whether a warning with some key would be told, and so is worth a search for its place.
    LaunchCheck(const KernelLaunch& launch, const RecordedLaunch& recorded, Scratch& scratch, KernelVariants& variants,
                Findings& findings, FunctionRef<bool(const std::string&)> is_new)
        : launch_(launch),
          kernel_(launch.kernel),
          recorded_(recorded),
          scratch_(scratch),
          locator_(launch, recorded, scratch, variants),
          findings_(findings),
          is_new_(is_new) {
        for (Finding& earlier : findings_) {
            if (earlier.kind == Finding::Kind::warning && is_new_(earlier.key)) save(earlier);
        }
    }

    bool has_run = false;
    List<WorkingCopy::Written> written;  // For each region, once it has run.

    /// Returns whether the launch may be rehearsed. After an overrun or with a divergent barrier, that might crash.
    bool simulate(int seconds) {
        const SimulatedSample& survey = locator_.survey(seconds);
        findings_.push_back(
            {Finding::Kind::note,
             {},
             join({subject_of(launch_, npos),
                   survey.gap.empty() ? " simulated by Oclgrind" : " not simulated, because ", survey.gap})});
        const SimulatedFault *const overrun = survey.find(Simulated::overrun),
                                    *const divergence = survey.find(Simulated::divergence),
                                    *const assertion = survey.find(Simulated::assertion),
                                    *const stray = simulated_stray();
        const bool is_far =
            stray != nullptr && !WorkingCopy::pads(*recorded_.regions[stray->report.region], stray->report.offset);
        if (overrun == nullptr && divergence == nullptr && !is_far) return true;
        // A rehearsal tells more of an assertion, but must not run into what that guards against.
        if (assertion != nullptr) {
            refuse(npos, CL_INVALID_OPERATION, assertion->places, {"an assert() has failed"});
        } else if (overrun != nullptr) {
            report_overrun(*overrun);
        } else if (divergence != nullptr) {
            const std::size_t reaching = divergence->report.size;
            refuse(npos, CL_INVALID_OPERATION, divergence->places,
                   {reaching == 0 ? "the work-items of a group reach different barriers"
                                  : join({"only ", reaching, " work-items of a group reach a barrier"}),
                    ", but all must reach the same one; look for a return or a condition that depends on an id"});
        } else {
            report_simulated_stray(*stray, true);
        }
        if (!has_run) std::fwrite(survey.printed.data(), 1, survey.printed.size(), stdout);
        std::fflush(stdout);
        return false;
    }

    /// `assertions` is null if the kernel has none. Returns why the launch could not be rehearsed, if the user is to be
    /// told. `is_thorough` is passed to Examination::find_fault().
    std::string rehearse(const AssertionRecord* assertions, bool is_thorough) {
        scratch_.reset();
        if (assertions != nullptr) assertions->clear(scratch_);
        Rehearsal rehearsal(scratch_, recorded_);
        // Later runs have false values in the padding, which may break an assertion or make a NaN.
        const AssertionRecord::Failed failed =
            assertions != nullptr ? assertions->read(scratch_) : AssertionRecord::Failed();
        const Spot nan = kernel_.context->settings.check_nan ? rehearsal.first_nan() : Spot();
        Examination examination(rehearsal);
        Examination::Fault fault = failed.line.empty() ? examination.find_fault(is_thorough) : Examination::Fault();
        for (const Ref<WorkingCopy>& copy : rehearsal.copies) written.push_back(copy->written());
        if (rehearsal.status() != CL_SUCCESS) return explain_failure(rehearsal);
        has_run = true;

        if (!failed.line.empty()) {
            report_failed_assertion(failed);
            return {};
        }
        // A small launch that the simulation had too little time for now gets more, since it is known to end.
        const bool is_stray = fault.kind == Kind::stray_write || fault.kind == Kind::stray_read;
        if (!is_stray && locator_.surveyed.is_out_of_time && locator_.simulator().is_small_launch() &&
            !simulate(locator_.simulator().patience()))
            return {};
        if (fault.kind == Kind::stray_write) report_stray_write(rehearsal, examination.spot_of(fault), fault);
        if (fault.kind == Kind::stray_read || fault.kind == Kind::reads_varied)
            report_read(rehearsal, examination, fault);
        report_race(rehearsal, fault);
        for (std::size_t i = 0; i < recorded_.arguments.size() && !has_error(findings_); ++i) {
            const std::size_t region = recorded_.arguments[i].region;
            if (region != npos) check_writes(rehearsal, i, fault.kind == Kind::reads_varied && fault.region == region);
        }
        if (nan.size != 0 && !has_error(findings_) && !rehearsal.had_nan()) {
            const std::size_t index = recorded_.regions[nan.region]->first_argument;
            refuse(index, CL_INVALID_OPERATION, locator_.writer_of_nan(rehearsal, nan),
                   {"gets a NaN at element ", static_cast<std::size_t>(nan.offset) / element_size(index),
                    ", though no argument held one"});
        }
        return {};
    }

    /// After simulate() and rehearse(): tells what only the simulation has shown, and what it has not checked.
    void finish_simulation() {
        const SimulatedSample& survey = locator_.surveyed;
        if (has_error(findings_)) return;
        report_local_memory(npos);
        if (const SimulatedFault* const stray = simulated_stray())
            report_simulated_stray(*stray, stray->report.kind == OclgrindReport::Kind::write);
        if (const SimulatedFault* const read = survey.find(Simulated::image_read)) report_image_read(*read);
        if (survey.gap.empty() || has_error(findings_) || Variable("CLWRAP_OCLGRIND").is_off()) return;
        const char* const unseen =
            "faults in local and private memory, barriers and samplers, and reads that change no result, may go unseen";
        if (survey.gap != oclgrind_is_missing)
            return note_limit(findings_, launch_, "simulation",
                              {"the launch is not simulated to its end, because ", survey.gap, "; ", unseen});
        findings_.push_back({Finding::Kind::limit, survey.gap,
                             join({"no launch is simulated, because ", survey.gap, ". Until then ", unseen})});
    }

private:
    using Kind = Examination::Fault::Kind;
    using Simulated = SimulatedFault::Kind;
    using Spot = Rehearsal::Spot;
    using Variation = Rehearsal::Variation;

    std::string explain_failure(const Rehearsal& rehearsal) {
        const cl_int code = rehearsal.status();
        if (rehearsal.has_run && code != CL_MEM_OBJECT_ALLOCATION_FAILURE && code != CL_OUT_OF_HOST_MEMORY)
            throw_driver_error(code, {kernel_.signature.to_string(),
                                      ": the kernel has probably crashed the device, by an access far outside its "
                                      "arguments; its rehearsal"});
        const bool lacks_memory =
            code == CL_MEM_OBJECT_ALLOCATION_FAILURE || code == CL_INVALID_BUFFER_SIZE || code == CL_OUT_OF_HOST_MEMORY;
        return rehearsal.refused ? ""
               : lacks_memory    ? "there is not enough memory for padded copies of its arguments"
                                 : join({"the driver answers ", error_message(code)});
    }

    std::size_t element_size(std::size_t index) const noexcept {
        const ImageState* const image = image_in(launch_.arguments[index]);
        return image != nullptr ? image->pixel : launch_.arguments[index].type.element().size;
    }

    std::size_t element_count(std::size_t index) const noexcept {
        return recorded_.arguments[index].size / element_size(index);
    }

    static const char* side(bool is_before) noexcept { return is_before ? "before its start" : "past its end"; }

    /// As subject_of(), and also names the arguments that share memory with this one. A rehearsal sees only which bytes
    /// are touched, so the kernel may have used any of them.
    std::string subject(std::size_t index) const {
        std::string others;
        for (std::size_t i = 0; i < recorded_.arguments.size() && index != npos; ++i) {
            const std::size_t region = recorded_.arguments[i].region;
            if (i != index && region != npos && region == recorded_.arguments[index].region)
                append_item(others, " and ", {kernel_.argument_name(i)});
        }
        return join({subject_of(launch_, index), others.empty() ? "" : join({" (sharing memory with ", others, ")"})});
    }

    /// Adds an error about parameter `index`, or with npos about the whole launch.
    void refuse(std::size_t index, cl_int code, const std::string& places, Pieces message) {
        save(findings_.push_back({Finding::Kind::error, {}, join({subject(index), " ", join(message)}), places, code}));
    }

    /// Adds a warning, unless it has been told. Only then is `places` called.
    void remark(std::size_t index, const char* kind, FunctionRef<std::string()> places,
                FunctionRef<std::string()> message) {
        const std::string key = key_of(kernel_, index, kind);
        if (!is_new_(key)) return;
        const std::string found = places();
        save(findings_.push_back({Finding::Kind::warning, key, join({subject(index), " ", message()}), found}));
    }

    void save(Finding& finding) { finding.details += locator_.save(finding.message + finding.details); }

    /// The element of argument `index` that holds the byte at `offset` from the start of its region, or for local
    /// memory, from its own start.
    std::int64_t element_at(std::size_t index, std::int64_t offset) const noexcept {
        const auto size = static_cast<std::int64_t>(element_size(index));
        offset -= static_cast<std::int64_t>(recorded_.arguments[index].offset);
        return (offset - (offset < 0 ? size - 1 : 0)) / size;
    }

    /// The argument at whose side an access at `offset` from the start of a region lies.
    std::size_t argument_beside(std::size_t region, std::int64_t offset) const noexcept {
        return offset < 0 ? recorded_.regions[region]->first_argument : recorded_.regions[region]->last_argument;
    }

    void report_stray_write(Rehearsal& rehearsal, const Spot& spot, const Examination::Fault& fault) {
        const std::size_t index = argument_beside(spot.region, spot.offset);
        refuse(index, CL_OUT_OF_RESOURCES, locator_.writer_of(rehearsal, spot, fault.variation),
               {"has ", element_count(index), " elements, but the kernel wrote ", side(fault.is_before), ", at offset ",
                element_at(index, spot.offset)});
    }

    void report_failed_assertion(const AssertionRecord::Failed& failed) {
        if (!kernel_.context->settings.save_folder.empty()) locator_.blame(failed.ids);
        const std::string place =
            Place{name_by_ids("work-item", failed.ids, recorded_.range.dimensions), failed.line}.text();
        if (!starts_with(failed.condition, "\n"))
            return refuse(npos, CL_INVALID_OPERATION, place, {"assert(", failed.condition, ") has failed"});
        // See checked_image_writes(). A function of the user's has its own name for the image.
        List<std::size_t> suspects;
        for (std::size_t i = 0; i < launch_.arguments.size(); ++i) {
            const Parameter& parameter = kernel_.signature.parameters[i];
            if (!parameter.access || parameter.access == Access::read_only) continue;
            if (parameter.name == failed.condition.substr(1)) suspects.clear();
            suspects.push_back(i);
            if (parameter.name == failed.condition.substr(1)) break;
        }
        const ImageState* const image = suspects.size() == 1 ? image_in(launch_.arguments[suspects[0]]) : nullptr;
        if (image == nullptr) return refuse(npos, CL_OUT_OF_RESOURCES, place, {"the kernel wrote outside an image"});
        refuse(suspects[0], CL_OUT_OF_RESOURCES, place,
               {"is an image of ", image->geometry.size.text(static_cast<cl_uint>(image->geometry.dimensions)),
                " pixels, but the kernel wrote outside it"});
    }

    static const char* verb_of(const OclgrindReport& report) noexcept {
        return report.kind == OclgrindReport::Kind::write ? "wrote" : "read";
    }

    void report_overrun(const SimulatedFault& fault) {
        const OclgrindReport& report = fault.report;
        if (report.argument != npos)
            return refuse(
                report.argument, CL_OUT_OF_RESOURCES, fault.places,
                {"is local memory of ", element_count(report.argument), " elements, but the kernel ", verb_of(report),
                 " ", side(report.offset < 0), ", at offset ", element_at(report.argument, report.offset)});
        constexpr const char* arrays[] = {"its arguments and its constant arrays", "a local array",
                                          "a private array"};  // For each Space.
        refuse(npos, CL_OUT_OF_RESOURCES, fault.places,
               {"the kernel ", verb_of(report), " outside ", arrays[static_cast<int>(report.space)],
                report.index.empty() ? "" : ", at ", report.index});
    }

    /// An access outside an argument that the simulation has seen, unless its index may stem from a fault in local
    /// memory.
    const SimulatedFault* simulated_stray() const {
        const SimulatedSample& survey = locator_.surveyed;
        return survey.find(Simulated::race) != nullptr || survey.find(Simulated::unwritten) != nullptr
                   ? nullptr
                   : survey.find(Simulated::stray);
    }

    void report_simulated_stray(const SimulatedFault& fault, bool is_error) {
        const OclgrindReport& report = fault.report;
        const std::size_t index = argument_beside(report.region, report.offset);
        // An access to a vector may start inside.
        const std::int64_t offset =
            report.offset < 0
                ? report.offset
                : (std::max)(report.offset, static_cast<std::int64_t>(recorded_.regions[report.region]->bytes));
        const std::string message = join({"has ", element_count(index), " elements, but the kernel ", verb_of(report),
                                          " ", side(offset < 0), ", at offset ", element_at(index, offset)});
        if (is_error) return refuse(index, CL_OUT_OF_RESOURCES, fault.places, {message});
        remark(
            index, "read outside", [&] { return fault.places; },
            [&] { return message + "; that changes no result here, but can crash another device"; });
    }

    void report_image_read(const SimulatedFault& fault) {
        const Signal signal{fault.report.address};
        remark(
            npos, "sampler", [&] { return fault.places; },
            [&] {
                return signal == Signal::sampler_for_reals
                           ? "a read with integer coordinates has a sampler that is normalized, linear or repeating, "
                             "which is undefined; use real coordinates, or another sampler"
                       : signal == Signal::sampler_interpolates ? "a read from an image of integers has a linear "
                                                                  "sampler, which is undefined; use the nearest filter"
                       : signal == Signal::sampler_repeats
                           ? "a read has a sampler that repeats but is not normalized, which is undefined; use "
                             "normalized coordinates"
                           : "the kernel read outside an image, which is undefined; use a sampler that clamps";
            });
    }

    /// Makes `fault` a race if it turns out to be no stray read.
    void report_read(Rehearsal& rehearsal, Examination& examination, Examination::Fault& fault) {
        const Region& region = *recorded_.regions[fault.region];
        const WorkingCopy& copy = *rehearsal.copies[fault.region];
        const bool is_stray = fault.kind == Kind::stray_read;
        const std::size_t index = is_stray && !fault.is_before ? region.last_argument : region.first_argument;
        Spot read{fault.region, 0, element_size(index)}, result;
        const auto places = [&] {
            const ByteSet suspects = !is_stray         ? region.varied.moved(0, copy.origin())
                                     : fault.is_before ? ByteSet(0, copy.origin())
                                                       : ByteSet(copy.origin() + region.bytes, copy.extent());
            result = examination.changed_result(fault.variation);
            return locator_.reader_of(rehearsal, suspects, fault.is_before, result, fault.variation, read);
        };
        const auto element = [&](const char* words) {
            return read.size == 0 ? "" : join({words, element_at(index, read.offset)});
        };
        if (!is_stray && !region.is_write_only) {
            return remark(index, "unwritten", places, [&] {
                return join({"holds memory that nothing has written, and the result depends on it",
                             element(", as on element "), "; ",
                             launch_.given[index].type.kind() == ArgumentKind::out
                                 ? "mark it inout() in place of out()"
                                 : "give it values first, as with fill()"});
            });
        }
        const std::string found = places();
        // If no element of the padding matters, the filling has reached the result another way, as it does through
        // unwritten local memory on Intel's CPU runtime. With atomics the result may just have moved.
        if (is_stray && read.size == 0 && !kernel_.facts.uses_atomics && simulated_stray() == nullptr) {
            fault = {Kind::race, result.region, false, static_cast<std::size_t>(result.offset)};
            return;
        }
        if (is_stray)
            return refuse(index, CL_OUT_OF_RESOURCES, found,
                          {"has ", element_count(index), " elements, but the result depends on a read ",
                           side(fault.is_before), element(", at offset ")});
        refuse(index, CL_INVALID_ARG_VALUE, found,
               {"was made with Access::write_only, but the kernel reads it", element(", as at element "),
                "; check the order of the arguments, or make it with Access::read_write"});
    }

    /// Warns of what the simulation has shown of local memory. `index` is an argument whose results vary, or npos.
    /// Returns whether there is such a fault.
    bool report_local_memory(std::size_t index) {
        const SimulatedSample& survey = locator_.surveyed;
        const SimulatedFault* fault = survey.find(Simulated::fence);
        for (const Simulated kind : {Simulated::race, Simulated::unwritten})
            fault = fault != nullptr ? fault : survey.find(kind);
        const std::string key = key_of(kernel_, npos, "local memory");
        if (!is_new_(key) || findings_.find_if([&](const Finding& other) { return other.key == key; }) != nullptr)
            return true;
        if (fault == nullptr) return false;
        const char* const cause =
            fault->kind == Simulated::fence
                ? "a barrier between accesses to local memory does not order them; give it CLK_LOCAL_MEM_FENCE"
            : fault->kind == Simulated::race
                ? "work-items race for local memory; a barrier is missing between these accesses"
                : "local memory that nothing has written reaches a result or decides a branch; give all of it values "
                  "first";
        save(findings_.push_back(
            {Finding::Kind::warning, key,
             join({subject(index), index != npos ? " gets other results from the same input, because " : " ", cause}),
             fault->places}));
        return true;
    }

    /// To a rehearsal, a race for local memory and unwritten local memory both look like a race for an argument. So
    /// what the simulator has said of them takes the place of that.
    void report_race(Rehearsal& rehearsal, const Examination::Fault& fault) {
        if (has_error(findings_) || fault.kind != Kind::race || kernel_.facts.uses_atomics) return;
        const std::size_t index = recorded_.regions[fault.region]->first_argument;
        if (report_local_memory(index)) return;
        const std::size_t size = element_size(index);
        const Spot spot{fault.region, static_cast<std::int64_t>(fault.byte / size * size), size};
        Locator::Explanation found;
        remark(
            index, "race",
            [&] {
                found = locator_.explain_varying(rehearsal, spot, visible_writes(rehearsal, fault.region));
                return found.places;
            },
            [&] {
                return join({"gets other results from the same input, as at element ", fault.byte / size,
                             found.cause == Locator::Cause::unset_variable
                                 ? ", because it depends on a variable that has no value yet; give each variable and "
                                   "array a first value"
                                 : ", so work-items race; look for a missing barrier, a sum without atomics, or a read "
                                   "of what another work-item writes",
                             found.cause == Locator::Cause::unknown ? "; or else a variable has no first value" : ""});
            });
    }

    /// A variation under which even a zero shows that is written to unwritten memory.
    static Variation visible_writes(const Rehearsal& rehearsal, std::size_t region) noexcept {
        return {rehearsal.copies[region]->has_varied() ? large_filling : 0, Variation::varied, region};
    }

    /// `is_read` says that the results depend on the argument's unwritten bytes. What looks left out may then have been
    /// read and written back.
    void check_writes(Rehearsal& rehearsal, std::size_t index, bool is_read) {
        const RecordedLaunch::Passed& passed = recorded_.arguments[index];
        const WorkingCopy::Written& bytes = written[passed.region];
        const ArgumentKind kind = launch_.given[index].type.kind();
        const MemoryView* const view = buffer_in(launch_.arguments[index]);
        const bool is_in = kind == ArgumentKind::in || launch_.given[index].type.is_only_read();
        const bool is_const = view != nullptr && kernel_.parameters[index].only_reads;
        ByteSet own = bytes.surely.within({passed.offset, passed.offset + passed.size});
        // The same bytes may also be passed for writing.
        for (std::size_t i = 0; i < recorded_.arguments.size() && (is_in || is_const); ++i) {
            const RecordedLaunch::Passed& other = recorded_.arguments[i];
            if (i != index && other.region == passed.region && !is_only_read(kernel_.parameters[i], launch_.given[i]))
                own = own.without({other.offset, other.offset + other.size});
        }
        const Spot spot{passed.region, own.empty() ? 0 : static_cast<std::int64_t>(own.runs().front().first),
                        element_size(index)};
        const auto writer = [&] {
            return locator_.writer_of(rehearsal, spot, visible_writes(rehearsal, passed.region));
        };
        if (!own.empty() && (is_in || (view != nullptr && view->allocation->access == Access::read_only))) {
            return refuse(
                index, CL_INVALID_ARG_VALUE, writer(),
                {is_in ? "is marked in()" : "was made with Access::read_only", ", but the kernel wrote its element ",
                 element_at(index, spot.offset), "; check the order of the arguments, or ",
                 !is_in                     ? "make it with Access::read_write"
                 : kind == ArgumentKind::in ? "mark it inout()"
                                            : "pass it without in()"});
        }
        if (!own.empty() && is_const) {
            remark(index, "const", writer, [&] {
                return join({"points to const, but the kernel wrote its element ", element_at(index, spot.offset),
                             "; commands are ordered as if it only read there, so remove the const or the cast"});
            });
        }
        // With atomics, a kernel may be appending to a list that need not fill up.
        if (kind != ArgumentKind::out || bytes.first_gap == npos || is_read || kernel_.facts.uses_atomics) return;
        remark(
            index, "partly written", [] { return std::string(); },
            [&] {
                return join({"is marked out() and has ", element_count(index),
                             " elements, but the kernel leaves out element ", bytes.first_gap / element_size(index),
                             ", which then has no defined value; launch more work-items, or mark it inout()"});
            });
    }

    const KernelLaunch& launch_;
    const KernelState& kernel_;
    const RecordedLaunch& recorded_;
    Scratch& scratch_;
    Locator locator_;
    Findings& findings_;
    const FunctionRef<bool(const std::string&)> is_new_;
};

}  // namespace detail
CLWRAP_IMPL_END
