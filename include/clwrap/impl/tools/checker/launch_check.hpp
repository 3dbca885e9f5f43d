#pragma once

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
    bool simulate() {
        if (!locator_.needs_survey()) return true;
        simulated_ = locator_.survey();
        findings_.push_back({Finding::Kind::note,
                             {},
                             join({subject_of(launch_, npos),
                                   locator_.obstacle().empty() ? " simulated by Oclgrind" : " not simulated, because ",
                                   locator_.obstacle()})});
        const OclgrindReport& report = simulated_.report;
        const char* const verb = report.kind == OclgrindReport::Kind::write ? "wrote" : "read";
        if (simulated_.kind == Simulated::assertion) {
            refuse(npos, CL_INVALID_OPERATION, simulated_.places, {"an assert() has failed"});
        } else if (simulated_.kind == Simulated::divergence) {
            refuse(npos, CL_INVALID_OPERATION, simulated_.places,
                   {report.size == 0 ? "the work-items of a group reach different barriers"
                                     : join({"only ", report.size, " work-items of a group reach a barrier"}),
                    ", but all must reach the same one; look for a return or a condition that depends on an id"});
        } else if (simulated_.kind == Simulated::overrun && report.argument != npos) {
            refuse(report.argument, CL_OUT_OF_RESOURCES, simulated_.places,
                   {"is local memory of ", element_count(report.argument), " elements, but the kernel ", verb, " ",
                    side(report.offset < 0), ", at offset ", element_at(report.argument, report.offset)});
        } else if (simulated_.kind == Simulated::overrun) {
            refuse(npos, CL_OUT_OF_RESOURCES, simulated_.places,
                   {"the kernel ", verb, " outside a ",
                    report.space == OclgrindReport::Space::local_memory ? "local" : "private", " array",
                    report.index.empty() ? "" : ", at ", report.index});
        }
        scratch_.reset();
        if (!has_error(findings_)) return true;
        std::fwrite(simulated_.printed.data(), 1, simulated_.printed.size(), stdout);
        std::fflush(stdout);
        return false;
    }

    /// `assertions` is null if the kernel has none. Returns why the launch could not be rehearsed, if the user is to be
    /// told. `is_thorough` is passed to Examination::find_fault().
    std::string rehearse(const AssertionRecord* assertions, bool is_thorough) {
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
            if (!kernel_.context->settings.save_folder.empty()) locator_.blame(failed.ids);
            refuse(npos, CL_INVALID_OPERATION,
                   Place{name_by_ids("work-item", failed.ids, recorded_.range.dimensions), failed.line}.text(),
                   {"assert(", failed.condition, ") has failed"});
            return {};
        }
        if (fault.kind == Kind::stray_write) report_stray_write(rehearsal, fault);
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

    void report_stray_write(Rehearsal& rehearsal, const Examination::Fault& fault) {
        const Region& region = *recorded_.regions[fault.region];
        const std::size_t index = fault.is_before ? region.first_argument : region.last_argument;
        const auto distance = static_cast<std::int64_t>(fault.byte);
        const Spot spot{fault.region, fault.is_before ? -distance : static_cast<std::int64_t>(region.bytes) + distance,
                        1};
        refuse(index, CL_OUT_OF_RESOURCES, locator_.writer_of(rehearsal, spot, fault.variation),
               {"has ", element_count(index), " elements, but the kernel wrote ", side(fault.is_before), ", at offset ",
                element_at(index, spot.offset)});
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
        if (is_stray && read.size == 0 && !kernel_.facts.uses_atomics) {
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

    /// To a rehearsal, a race for local memory and unwritten local memory both look like a race for an argument. So
    /// what the simulator has said of them takes the place of that.
    void report_race(Rehearsal& rehearsal, const Examination::Fault& fault) {
        if (has_error(findings_)) return;
        const bool varies = fault.kind == Kind::race && !kernel_.facts.uses_atomics;
        const std::size_t index = varies ? recorded_.regions[fault.region]->first_argument : npos;
        const std::string local_key = key_of(kernel_, npos, "local memory");
        if (simulated_.kind != Simulated::none && is_new_(local_key)) {
            findings_.push_back(
                {Finding::Kind::warning, local_key,
                 join({subject(index), varies ? " gets other results from the same input, because " : " ",
                       simulated_.kind == Simulated::race
                           ? "work-items race for local memory; a barrier is missing between these accesses"
                           : "local memory that nothing has written reaches a result or decides a branch; give all "
                             "of it values first"}),
                 simulated_.places});
            return save(findings_.back());
        }
        if (!varies || !is_new_(local_key)) return;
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
        return {rehearsal.copies[region]->has_varied() ? 2U : 0U, Variation::varied, region};
    }

    /// `is_read` says that the results depend on the argument's unwritten bytes. What looks left out may then have been
    /// read and written back.
    void check_writes(Rehearsal& rehearsal, std::size_t index, bool is_read) {
        const RecordedLaunch::Passed& passed = recorded_.arguments[index];
        const WorkingCopy::Written& bytes = written[passed.region];
        const ArgumentKind kind = launch_.given[index].type.kind();
        const MemoryView* const view = buffer_in(launch_.arguments[index]);
        const bool is_in = kind == ArgumentKind::in || launch_.given[index].type.is_only_read();
        ByteSet own = bytes.surely.within({passed.offset, passed.offset + passed.size});
        // The same bytes may also be passed for writing.
        for (std::size_t i = 0; i < recorded_.arguments.size() && is_in; ++i) {
            const RecordedLaunch::Passed& other = recorded_.arguments[i];
            if (i != index && other.region == passed.region && !is_only_read(kernel_.parameters[i], launch_.given[i]))
                own = own.without({other.offset, other.offset + other.size});
        }
        if (!own.empty() && (is_in || (view != nullptr && view->allocation->access == Access::read_only))) {
            const Spot spot{passed.region, static_cast<std::int64_t>(own.runs().front().first), element_size(index)};
            return refuse(
                index, CL_INVALID_ARG_VALUE,
                locator_.writer_of(rehearsal, spot, visible_writes(rehearsal, passed.region)),
                {is_in ? "is marked in()" : "was made with Access::read_only", ", but the kernel wrote its element ",
                 element_at(index, spot.offset), "; check the order of the arguments, or ",
                 !is_in                     ? "make it with Access::read_write"
                 : kind == ArgumentKind::in ? "mark it inout()"
                                            : "pass it without in()"});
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
    SimulatedFault simulated_;
};

}  // namespace detail
CLWRAP_IMPL_END
