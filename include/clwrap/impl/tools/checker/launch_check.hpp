#pragma once

#include <cstddef>
#include <string>

#include "clwrap/impl/tools/checker/examination.hpp"

CLWRAP_IMPL_BEGIN
namespace detail {

/// Rehearses one launch, and puts what that shows into words. What is certainly wrong is thrown.
class LaunchCheck {
public:
    LaunchCheck(KernelLaunch& launch, const RecordedLaunch& recorded, Warnings& warnings) noexcept
        : launch_(launch), kernel_(launch.kernel), recorded_(recorded), warnings_(warnings) {}

    List<WorkingCopy::Written> written;  // For each region; empty if it could not be rehearsed.

    /// Returns why the launch could not be rehearsed, if the user is to be told.
    std::string run(Scratch& scratch) {
        Rehearsal rehearsal(scratch, recorded_);
        const Examination::Finding finding = Examination(rehearsal).find_fault();
        for (const Ref<WorkingCopy>& copy : rehearsal.copies) written.push_back(copy->written());
        const cl_int code = rehearsal.status();
        if (code != CL_SUCCESS) {
            written.clear();
            if (rehearsal.has_run && code != CL_MEM_OBJECT_ALLOCATION_FAILURE && code != CL_OUT_OF_HOST_MEMORY)
                throw_driver_error(
                    code, {kernel_.signature.to_string(), ": the kernel has probably crashed the device, by an access "
                                                          "far outside its arguments; its rehearsal"});
            const bool lacks_memory = code == CL_MEM_OBJECT_ALLOCATION_FAILURE || code == CL_INVALID_BUFFER_SIZE ||
                                      code == CL_OUT_OF_HOST_MEMORY;
            return rehearsal.refused ? ""
                   : lacks_memory    ? "there is not enough memory for padded copies of its arguments"
                                     : join({"the driver answers ", error_message(code)});
        }
        report(finding);
        for (std::size_t i = 0; i < recorded_.arguments.size(); ++i) {
            if (recorded_.arguments[i].region != npos) check_writes(i);
        }
        return {};
    }

private:
    using Kind = Examination::Finding::Kind;

    std::size_t element_size(std::size_t index) const noexcept {
        const ImageState* const image = image_in(launch_.arguments[index]);
        return image != nullptr ? image->pixel : launch_.arguments[index].type.element().size;
    }

    [[noreturn]] void throw_about(std::size_t index, cl_int code, Pieces message) const {
        throw_error(code, {kernel_.subject(index), " ", join(message)});
    }

    void report(const Examination::Finding& finding) const {
        if (finding.kind == Kind::none) return;
        const Region& region = *recorded_.regions[finding.region];
        const bool is_stray = finding.kind == Kind::stray_write || finding.kind == Kind::stray_read;
        const std::size_t index = is_stray && !finding.is_before ? region.last_argument : region.first_argument;
        const std::size_t element = element_size(index), count = recorded_.arguments[index].size / element;
        const char* const side = finding.is_before ? "before its start" : "past its end";
        if (finding.kind == Kind::stray_write) {
            throw_about(
                index, CL_OUT_OF_RESOURCES,
                {"has ", count, " elements, but the kernel wrote ", side, ", at offset ", finding.is_before ? "-" : "",
                 finding.is_before ? (finding.byte + element - 1) / element : count + finding.byte / element,
                 "; the launch has not run"});
        }
        if (finding.kind == Kind::stray_read)
            throw_about(
                index, CL_OUT_OF_RESOURCES,
                {"has ", count, " elements, but the result depends on a read ", side, "; the launch has not run"});
        if (finding.kind == Kind::reads_varied && region.is_write_only)
            throw_about(index, CL_INVALID_ARG_VALUE,
                        {"was made with Access::write_only, but the kernel reads it; check the order of the arguments, "
                         "or make it with Access::read_write"});
        if (finding.kind == Kind::reads_varied) {
            warn(warnings_, kernel_, index, "unwritten",
                 {"holds memory that nothing has written, and the result depends on it; ",
                  launch_.given[index].type.kind() == ArgumentKind::out ? "mark it inout() in place of out()"
                                                                        : "give it values first, as with fill()"});
        }
        if (finding.kind == Kind::race && !kernel_.facts.uses_atomics) {
            warn(warnings_, kernel_, index, "race",
                 {"gets other results from the same input, as at element ", finding.byte / element,
                  ", so work-items race; look for a missing barrier, a sum without atomics, or a read of what another "
                  "work-item writes"});
        }
    }

    void check_writes(std::size_t index) const {
        const RecordedLaunch::Passed& passed = recorded_.arguments[index];
        const WorkingCopy::Written& bytes = written[passed.region];
        const ArgumentKind kind = launch_.given[index].type.kind();
        const MemoryView* const view = buffer_in(launch_.arguments[index]);
        const ByteSet own = bytes.surely.within({passed.offset, passed.offset + passed.size});
        if (!own.empty() &&
            (kind == ArgumentKind::in || (view != nullptr && view->allocation->access == Access::read_only))) {
            throw_about(index, CL_INVALID_ARG_VALUE,
                        {kind == ArgumentKind::in ? "is marked in()" : "was made with Access::read_only",
                         ", but the kernel wrote its element ",
                         (own.runs().front().first - passed.offset) / element_size(index),
                         "; check the order of the arguments, or ",
                         kind == ArgumentKind::in ? "mark it inout()" : "make it with Access::read_write"});
        }
        // With atomics, a kernel may be appending to a list that need not fill up.
        if (kind == ArgumentKind::out && bytes.first_gap != npos && !kernel_.facts.uses_atomics) {
            warn(warnings_, kernel_, index, "partly written",
                 {"is marked out() and has ", passed.size / element_size(index),
                  " elements, but the kernel leaves out element ", bytes.first_gap / element_size(index),
                  ", which then has no defined value; launch more work-items, or mark it inout()"});
        }
    }

    KernelLaunch& launch_;
    const KernelState& kernel_;
    const RecordedLaunch& recorded_;
    Warnings& warnings_;
};

}  // namespace detail
CLWRAP_IMPL_END
