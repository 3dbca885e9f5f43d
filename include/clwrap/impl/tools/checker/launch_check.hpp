#pragma once

#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <string>
#include <string_view>

#include "clwrap/impl/tools/checker/examination.hpp"
#include "clwrap/impl/tools/checker/locator.hpp"

CLWRAP_IMPL_BEGIN
namespace detail {

/// Simulates and rehearses one launch, and puts what that shows into words. It stops at the first error.
class LaunchCheck {
public:
    LaunchCheck(const KernelLaunch& launch, RecordedLaunch& recorded, Findings& findings)
        : launch_(launch), kernel_(launch.kernel), recorded_(recorded), findings_(findings) {}

    /// `is_thorough` is passed to Examination::find_fault().
    void run(bool simulates, bool is_thorough) {
        for (Finding& earlier : findings_.all) {
            if (earlier.kind == Finding::Kind::warning) locator_.save(earlier);
        }
        if (simulates && !simulate(needs_simulator(kernel_.facts) ? 2 : 1)) return;
        rehearse(is_thorough);
        if (simulates && recorded_.has_run && !findings_.has_error()) report_rest_of_survey();
    }

private:
    /// Returns whether the launch may be rehearsed. After an overrun or with a divergent barrier, that might crash.
    bool simulate(int seconds) {
        locator_.survey(seconds);
        findings_.all.push_back(
            {Finding::Kind::note, "",
             join({recorded_.subject, survey_.gap.empty() ? " simulated by Oclgrind" : " not simulated, because ",
                   survey_.gap})});
        const OclgrindReport* const overrun = survey_.find(Simulated::overrun);
        const OclgrindReport* const divergence = survey_.find(Simulated::divergence);
        const OclgrindReport* const stray = simulated_stray();
        if (overrun == nullptr && divergence == nullptr &&
            (stray == nullptr || WorkingCopy::pads(*recorded_.regions[stray->region], stray->offset)))
            return true;
        // A rehearsal tells more of an assertion, but must not run into what that guards against.
        if (const OclgrindReport* const assertion = survey_.find(Simulated::assertion)) {
            refuse(npos, CL_INVALID_OPERATION, assertion->places, {"an assert() has failed"});
        } else if (overrun != nullptr) {
            report_overrun(*overrun);
        } else if (divergence != nullptr) {
            refuse(npos, CL_INVALID_OPERATION, divergence->places,
                   {divergence->size == 0 ? "the work-items of a group reach different barriers"
                                          : join({"only ", divergence->size, " work-items of a group reach a barrier"}),
                    ", but all must reach the same one; look for a return or a condition that depends on an id"});
        } else {
            report_simulated_stray(*stray, true);
        }
        if (!recorded_.has_run) std::fwrite(survey_.printed.data(), 1, survey_.printed.size(), stdout);
        std::fflush(stdout);
        return false;
    }

    void rehearse(bool is_thorough) {
        Scratch& scratch = recorded_.scratch;
        scratch.reset();
        AssertionRecord record{};
        const bool has_record = !notes_of(kernel_).checks.empty();
        if (has_record) scratch.fill(scratch.record(), 0, sizeof record, 0);
        Rehearsal rehearsal(recorded_);
        // Later runs have false values in the padding, which may break an assertion or make a NaN.
        if (has_record) scratch.read(scratch.record(), 0, &record, sizeof record);
        const Spot nan = kernel_.context->settings.check_nan ? rehearsal.first_nan(false) : Spot();
        Examination examination(rehearsal);
        Fault fault = record.has_failed == 0 ? examination.find_fault(is_thorough) : Fault();
        for (const Ref<WorkingCopy>& copy : rehearsal.copies) copy->note_written();
        if (rehearsal.status() != CL_SUCCESS) return explain_failure(rehearsal);
        recorded_.has_run = true;

        if (record.has_failed != 0) return report_failed_assertion(record);
        // A small launch that the simulation had too little time for now gets more, since it is known to end.
        if (!fault.is_stray() && survey_.is_out_of_time && locator_.simulator.is_small_launch() &&
            !simulate(locator_.simulator.patience()))
            return;
        if (fault.kind == Fault::Kind::stray_write) {
            const std::size_t index = argument_beside(fault.spot.region, fault.spot.offset);
            return refuse(index, CL_OUT_OF_RESOURCES, writer_of(rehearsal, fault.spot, fault.variation),
                          {"has ", access_outside(index, true, fault.spot.offset)});
        }
        if (fault.kind == Fault::Kind::read) report_read(rehearsal, examination, fault);
        if (fault.kind == Fault::Kind::race && !kernel_.facts.uses_atomics) report_race(rehearsal, fault.spot);
        for (std::size_t i = 0; i < recorded_.arguments.size() && !findings_.has_error(); ++i) {
            const std::size_t region = recorded_.arguments[i].region;
            if (region != npos)
                check_writes(rehearsal, i, fault.kind == Fault::Kind::read && fault.spot.region == region);
        }
        if (nan && !findings_.has_error()) report_nan(rehearsal, nan);
    }

    void explain_failure(const Rehearsal& rehearsal) {
        const cl_int code = rehearsal.status();
        const bool lacks_memory = code == CL_MEM_OBJECT_ALLOCATION_FAILURE || code == CL_OUT_OF_HOST_MEMORY;
        if (rehearsal.has_run && !lacks_memory)
            throw_driver_error(code,
                               {recorded_.subject, " the kernel has probably crashed the device, by an access far "
                                                   "outside its arguments; its rehearsal"});
        if (rehearsal.refused) return;
        if (!lacks_memory && code != CL_INVALID_BUFFER_SIZE)
            return findings_.cannot_rehearse({"the driver answers ", error_message(code)});
        findings_.cannot_rehearse({"there is not enough memory for padded copies of its arguments"});
    }

    /// Adds a finding about parameter `index`, or with npos about the whole launch. It also names the arguments that
    /// share memory with this one: a rehearsal sees only which bytes are touched, so the kernel may have used any.
    Finding& add(Finding::Kind kind, std::size_t index, const std::string& places, Pieces message) {
        std::string others;
        for (std::size_t i = 0; i < recorded_.arguments.size() && index != npos; ++i) {
            const std::size_t region = recorded_.arguments[i].region;
            if (i != index && region != npos && region == recorded_.arguments[index].region)
                append(others, {others.empty() ? " (sharing memory with " : " and ", kernel_.argument_name(i)});
        }
        Finding& finding = findings_.all.push_back(
            {kind, "", join({subject_of(launch_, index), others, others.empty() ? " " : ") ", join(message)}), places});
        locator_.save(finding);
        return finding;
    }

    void refuse(std::size_t index, cl_int code, const std::string& places, Pieces message) {
        add(Finding::Kind::error, index, places, message).code = code;
    }

    bool is_new(std::size_t index, const char* topic) const { return findings_.is_new(findings_.key_of(index, topic)); }

    void warn(std::size_t index, const char* topic, const std::string& places, Pieces message) {
        if (is_new(index, topic))
            add(Finding::Kind::warning, index, places, message).key = findings_.key_of(index, topic);
    }

    std::size_t element_size(std::size_t index) const noexcept { return element_size_of(launch_.arguments[index]); }

    std::size_t element_count(std::size_t index) const noexcept {
        return recorded_.arguments[index].size / element_size(index);
    }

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

    /// "256 elements, but the kernel wrote past its end, at offset 256"
    std::string access_outside(std::size_t index, bool writes, std::int64_t offset) const {
        return join({element_count(index), " elements, but the kernel ", writes ? "wrote" : "read",
                     offset < 0 ? " before its start" : " past its end", ", at offset ", element_at(index, offset)});
    }

    // What a rehearsal shows.

    std::string writer_of(Rehearsal& rehearsal, const Spot& spot, const Variation& variation) {
        Narrowing narrowing = locator_.start_narrowing(rehearsal);
        narrowing.find_writer(spot, variation);
        return locator_.describe(narrowing, spot, true);
    }

    /// A variation under which even a zero shows that is written to unwritten memory.
    Variation visible_writes(std::size_t region) const noexcept {
        return {recorded_.regions[region]->varied.empty() ? 0 : large_filling, Variation::varied, region};
    }

    void report_failed_assertion(const AssertionRecord& record) {
        std::string_view text(record.text, sizeof record.text);
        text = text.substr(0, text.find('\0'));
        Triple ids{};
        for (std::size_t axis = 0; axis < 3; ++axis) ids.at[axis] = static_cast<std::size_t>(record.ids[axis]);
        if (!kernel_.context->settings.save_folder.empty()) locator_.blame(ids);
        const std::string place =
            join({"\n  ", take_until(text, '\n'), ":", record.line, ": ", name_of_item(ids, recorded_.range)});
        if (!starts_with(text, "\n"))
            return refuse(npos, CL_INVALID_OPERATION, place, {"assert(", text, ") has failed"});
        const std::size_t index = written_image(text.substr(1));
        if (index == npos) return refuse(npos, CL_OUT_OF_RESOURCES, place, {"the kernel wrote outside an image"});
        const ImageGeometry& geometry = image_in(launch_.arguments[index])->geometry;
        refuse(
            index, CL_OUT_OF_RESOURCES, place,
            {"is an image of ", geometry.size.text(geometry.dimensions), " pixels, but the kernel wrote outside it"});
    }

    /// The image that checked_image_writes() calls `name`, or npos. A function of the user's has its own name for it,
    /// so the only one that can be written will do too.
    std::size_t written_image(std::string_view name) const {
        std::size_t count = 0, last = npos;
        for (std::size_t i = 0; i < launch_.arguments.size(); ++i) {
            const Parameter& parameter = kernel_.signature.parameters[i];
            if (image_in(launch_.arguments[i]) == nullptr || parameter.access == Access::read_only) continue;
            if (parameter.name == name) return i;
            last = i;
            ++count;
        }
        return count == 1 ? last : npos;
    }

    /// Makes `fault` a race if it turns out to be no stray read.
    void report_read(Rehearsal& rehearsal, Examination& examination, Fault& fault) {
        const Region& region = *recorded_.regions[fault.spot.region];
        const std::size_t index = fault.part == Variation::after ? region.last_argument : region.first_argument;
        if (!fault.is_stray() && !region.is_write_only && !is_new(index, "unwritten")) return;
        Spot result = examination.changed_result(fault.variation);
        if (!result) result = {0, 0, 1};  // Results that vary by themselves need not change again. Any byte will do.
        Narrowing narrowing = locator_.start_narrowing(rehearsal);
        const Spot read =
            narrowing.find_reader(fault.spot.region, fault.part, element_size(index), result, fault.variation);
        // If no element of the padding matters, the filling has reached the result another way, as it does through
        // unwritten local memory on Intel's CPU runtime. With atomics the result may just have moved.
        if (fault.is_stray() && !read && !kernel_.facts.uses_atomics && simulated_stray() == nullptr) {
            fault = {Fault::Kind::race, result};
            return;
        }
        const std::string places = locator_.describe(narrowing, read, false);
        const std::string element =
            read ? join({fault.is_stray() ? ", at offset " : ", as on element ", element_at(index, read.offset)}) : "";
        if (fault.is_stray())
            return refuse(index, CL_OUT_OF_RESOURCES, places,
                          {"has ", element_count(index), " elements, but the result depends on a read ",
                           fault.part == Variation::before ? "before its start" : "past its end", element});
        if (region.is_write_only)
            return refuse(index, CL_INVALID_ARG_VALUE, places,
                          {"was made with Access::write_only, but the result depends on what it holds", element,
                           "; check the order of the arguments, or make it with Access::read_write"});
        warn(index, "unwritten", places,
             {"holds memory that nothing has written, and the result depends on it", element,
              launch_.given[index].type.kind() == ArgumentKind::out ? "; mark it inout() in place of out()"
                                                                    : "; give it values first, as with fill()"});
    }

    /// To a rehearsal, a race for local memory and unwritten local memory both look like a race for an argument. So
    /// what the simulator has said of them takes the place of that.
    void report_race(Rehearsal& rehearsal, const Spot& byte) {
        const std::size_t index = recorded_.regions[byte.region]->first_argument;
        if (report_local_memory(index) || !is_new(index, "race")) return;
        const std::int64_t element = element_at(index, byte.offset);
        const Spot spot{byte.region, element * static_cast<std::int64_t>(element_size(index)), element_size(index)};
        Narrowing narrowing = locator_.start_narrowing(rehearsal);
        narrowing.find_writer(spot, visible_writes(spot.region));
        std::string places;
        const Locator::Cause cause = locator_.explain_varying(narrowing, spot, places);
        warn(
            index, "race", places,
            {"gets other results from the same input, as at element ", element,
             cause == Locator::Cause::unset_variable
                 ? ", because it depends on a variable that has no value yet; give each variable and array a first "
                   "value"
                 : ", so work-items race; look for a missing barrier, a sum without atomics, or a read of what another "
                   "work-item writes",
             cause == Locator::Cause::unknown ? "; or else a variable has no first value" : ""});
    }

    /// `is_read` says that the results depend on the argument's unwritten bytes. What looks left out may then have been
    /// read and written back.
    void check_writes(Rehearsal& rehearsal, std::size_t index, bool is_read) {
        const RecordedLaunch::Passed& passed = recorded_.arguments[index];
        const Region& region = *recorded_.regions[passed.region];
        const ArgumentKind kind = launch_.given[index].type.kind();
        const MemoryView* const view = buffer_in(launch_.arguments[index]);
        const bool is_in = kind == ArgumentKind::in || launch_.given[index].type.is_only_read();
        const bool is_const = view != nullptr && kernel_.parameters[index].only_reads;
        ByteSet own = region.written.within({passed.offset, passed.offset + passed.size});
        // The same bytes may also be passed for writing.
        for (std::size_t i = 0; i < recorded_.arguments.size() && (is_in || is_const); ++i) {
            const RecordedLaunch::Passed& other = recorded_.arguments[i];
            if (i != index && other.region == passed.region && !is_only_read(kernel_.parameters[i], launch_.given[i]))
                own = own.without({other.offset, other.offset + other.size});
        }
        const bool is_forbidden = is_in || (view != nullptr && view->allocation->access == Access::read_only);
        if (!own.empty() && (is_forbidden || (is_const && is_new(index, "const")))) {
            const Spot spot{passed.region, static_cast<std::int64_t>(own.runs().front().first), element_size(index)};
            const std::string places = writer_of(rehearsal, spot, visible_writes(passed.region));
            if (is_forbidden)
                return refuse(index, CL_INVALID_ARG_VALUE, places,
                              {is_in ? "is marked in()" : "was made with Access::read_only",
                               ", but the kernel wrote its element ", element_at(index, spot.offset),
                               "; check the order of the arguments, or ",
                               !is_in                     ? "make it with Access::read_write"
                               : kind == ArgumentKind::in ? "mark it inout()"
                                                          : "pass it without in()"});
            warn(index, "const", places,
                 {"points to const, but the kernel wrote its element ", element_at(index, spot.offset),
                  "; commands are ordered as if it only read there, so remove the const or the cast"});
        }
        // With atomics, a kernel may be appending to a list that need not fill up.
        if (kind != ArgumentKind::out || region.first_gap == npos || is_read || kernel_.facts.uses_atomics) return;
        warn(index, "partly written", "",
             {"is marked out() and has ", element_count(index), " elements, but the kernel leaves out element ",
              region.first_gap / element_size(index),
              ", which then has no defined value; launch more work-items, or mark it inout()"});
    }

    /// Unless an argument held one before.
    void report_nan(Rehearsal& rehearsal, const Spot& nan) {
        rehearsal.prepare({});
        if (rehearsal.first_nan(true)) return;
        for (std::size_t i = 0; i < recorded_.arguments.size(); ++i) {
            const std::string_view value = recorded_.arguments[i].value;
            if (kernel_.signature.parameters[i].space != AddressSpace::none) continue;
            const std::string layout =
                layout_of(RecordedLaunch::element_of(launch_, i), members_of_parameter(kernel_, i));
            for (std::size_t at = 0; at < value.size() && layout.size() == value.size(); ++at) {
                if (layout[at] > 1 && is_nan(value.substr(at, static_cast<std::size_t>(layout[at])))) return;
            }
        }
        Narrowing narrowing = locator_.start_narrowing(rehearsal);
        narrowing.find_writer_of_nan(nan);
        const std::size_t index = recorded_.regions[nan.region]->first_argument;
        refuse(index, CL_INVALID_OPERATION, locator_.describe(narrowing, nan, true),
               {"gets a NaN at element ", element_at(index, nan.offset), ", though no argument held one"});
    }

    // What the simulation shows.

    void report_overrun(const OclgrindReport& report) {
        if (report.argument != npos)
            return refuse(report.argument, CL_OUT_OF_RESOURCES, report.places,
                          {"is local memory of ", access_outside(report.argument, report.writes(), report.offset)});
        // For each Space.
        constexpr const char* arrays[] = {"its arguments and its constant arrays", "a local array", "a private array"};
        refuse(npos, CL_OUT_OF_RESOURCES, report.places,
               {"the kernel ", report.writes() ? "wrote" : "read", " outside ", arrays[static_cast<int>(report.space)],
                report.index.empty() ? "" : ", at ", report.index});
    }

    /// An access outside an argument, unless its index may stem from a fault in local memory.
    const OclgrindReport* simulated_stray() const {
        const bool is_sound = survey_.find(Simulated::race) == nullptr && survey_.find(Simulated::unwritten) == nullptr;
        return is_sound ? survey_.find(Simulated::stray) : nullptr;
    }

    void report_simulated_stray(const OclgrindReport& report, bool is_error) {
        const std::size_t index = argument_beside(report.region, report.offset);
        // An access to a vector may start inside.
        const Region& region = *recorded_.regions[report.region];
        const std::string access =
            access_outside(index, report.writes(),
                           region.holds(report.offset) ? static_cast<std::int64_t>(region.bytes) : report.offset);
        if (is_error) return refuse(index, CL_OUT_OF_RESOURCES, report.places, {"has ", access});
        warn(index, "read outside", report.places,
             {"has ", access, "; that changes no result here, but can crash another device"});
    }

    /// `index` is an argument whose results vary, or npos. Returns whether there is such a fault.
    bool report_local_memory(std::size_t index) {
        if (!is_new(npos, "local memory")) return true;
        const OclgrindReport* const race = survey_.find(Simulated::race);
        const OclgrindReport* const fault = race != nullptr ? race : survey_.find(Simulated::unwritten);
        if (fault == nullptr) return false;
        const char* const cause =
            race == nullptr ? "local memory that nothing has written reaches a result or decides a branch; give all of "
                              "it values first"
            : survey_.weak_barriers.empty()
                ? "work-items race for local memory; a barrier is missing between these accesses"
                : "a barrier between accesses to local memory does not order them; give it CLK_LOCAL_MEM_FENCE";
        add(Finding::Kind::warning, index, survey_.weak_barriers + fault->places,
            {index != npos ? "gets other results from the same input, because " : "", cause})
            .key = findings_.key_of(npos, "local memory");
        return true;
    }

    /// After the rehearsal: tells what only the simulation has shown, and what it has not checked.
    void report_rest_of_survey() {
        report_local_memory(npos);
        if (const OclgrindReport* const stray = simulated_stray()) report_simulated_stray(*stray, stray->writes());
        if (const OclgrindReport* const read = survey_.find(Simulated::image_read))
            warn(npos, "sampler", read->places, {complaint_about_image_read(Signal{read->address})});
        if (survey_.gap.empty() || findings_.has_error() || Variable("CLWRAP_OCLGRIND").is_off()) return;
        const char* const unseen =
            "faults in local and private memory, barriers and samplers, and reads that change no result, may go unseen";
        if (survey_.gap != oclgrind_is_missing)
            return findings_.warn(npos, "simulation",
                                  {"the launch is not simulated to its end, because ", survey_.gap, "; ", unseen},
                                  Finding::Kind::limit);
        findings_.all.push_back({Finding::Kind::limit, survey_.gap,
                                 join({"no launch is simulated, because ", survey_.gap, ". Until then ", unseen})});
    }

    static const char* complaint_about_image_read(Signal signal) noexcept {
        switch (signal) {
            case Signal::sampler_for_reals:
                return "a read with integer coordinates has a sampler that is normalized, linear or repeating, which "
                       "is undefined; use real coordinates, or another sampler";
            case Signal::sampler_interpolates:
                return "a read from an image of integers has a linear sampler, which is undefined; use the nearest "
                       "filter";
            case Signal::sampler_repeats:
                return "a read has a sampler that repeats but is not normalized, which is undefined; use normalized "
                       "coordinates";
            default: return "the kernel read outside an image, which is undefined; use a sampler that clamps";
        }
    }

    const KernelLaunch& launch_;
    const KernelState& kernel_;
    RecordedLaunch& recorded_;
    Findings& findings_;
    Locator locator_{kernel_, recorded_};
    const SimulatedSample& survey_ = locator_.simulator.surveyed;
};

}  // namespace detail
CLWRAP_IMPL_END
