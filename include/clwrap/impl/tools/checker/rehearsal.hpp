#pragma once

#include <algorithm>
#include <cstddef>
#include <string>
#include <utility>

#include "clwrap/impl/tools/checker/working_copy.hpp"

CLWRAP_IMPL_BEGIN
namespace detail {

/// Leaves `range` its first `size` ids on one axis, and returns the rest.
inline Range cut_off(Range& range, cl_uint axis, std::size_t size) noexcept {
    Range rest = range;
    range.global.at[axis] = size;
    rest.offset.at[axis] += size;
    rest.global.at[axis] -= size;
    return rest;
}

/// Runs a RecordedLaunch on working copies, as often as asked. Making one is the first run, with zeros for all
/// fillings.
class Rehearsal {
public:
    /// If `varied_region` is not npos, that region's varied bytes are `varied`.
    explicit Rehearsal(const RecordedLaunch& launch, std::size_t varied_region = npos, const ByteSet& varied = {})
        : scratch_(launch.scratch), launch_(launch) {
        for (const Ref<Region>& region : launch.regions)
            copies.push_back(new WorkingCopy(scratch_, *region,
                                             copies.size() == varied_region ? varied : region->varied, copies.size()));
        use_kernel(retained(launch.kernel.get()));
        if (!scratch_.ok()) return;
        cut_range();
        run({});
        for (const Ref<WorkingCopy>& copy : copies) copy->keep_as_reference();
    }
    Rehearsal(const Rehearsal&) = delete;
    ~Rehearsal() { scratch_.reset(); }

    List<Ref<WorkingCopy>> copies;  // For each region.
    Spot stray;                     // The first byte of padding that the last run has changed.
    bool refused = false;           // The driver has not taken the launch, and will not take the real one.
    bool has_run = false;

    cl_int status() const noexcept { return scratch_.status(); }
    bool has_parts() const noexcept { return parts_.size() > 1; }

    /// Later runs are of `kernel`, which has the same parameters.
    void use_kernel(Handle<cl_kernel> kernel) {
        kernel_ = std::move(kernel);
        for (cl_uint i = 0; i < launch_.arguments.size(); ++i) {
            const RecordedLaunch::Passed& passed = launch_.arguments[i];
            cl_mem memory =
                passed.region != npos ? copies[passed.region]->argument(passed.offset, passed.size) : nullptr;
            if (!scratch_.ok()) return;
            scratch_.note(memory != nullptr
                              ? driver().SetKernelArg(kernel_.get(), i, sizeof(cl_mem), &memory)
                              : driver().SetKernelArg(kernel_.get(), i, passed.size,
                                                      passed.value.empty() ? nullptr : passed.value.data()));
            refused = !scratch_.ok();
        }
    }

    /// Gives the copies the contents that a run starts with.
    void prepare(const Variation& variation) {
        for (const Ref<WorkingCopy>& copy : copies) copy->prepare(variation);
    }

    /// Returns the regions whose results differ from those of the first run.
    NumberSet run(const Variation& variation) {
        const Watchdog::Watch watch(scratch_.watchdog, launch_.subject, true);
        prepare(variation);
        // So that a lack of memory, which may show only now, is not taken for a crash of the kernel.
        if (!has_run && scratch_.ok()) scratch_.note(driver().Finish(scratch_.queue()));
        const bool is_partial = variation.sequence == Variation::first_part_only;
        for (std::size_t i = 0; i < (is_partial ? 1 : parts_.size()); ++i)
            enqueue(parts_[variation.sequence == Variation::backwards ? parts_.size() - 1 - i : i], variation,
                    has_parts() && launch_.may_choose_groups);
        NumberSet differing;
        stray = {};
        for (std::size_t i = 0; i < copies.size(); ++i) {
            const Spot changed_padding = copies[i]->inspect(is_partial);
            if (!stray) stray = changed_padding;
            if (copies[i]->difference) differing.add(i, i + 1);
        }
        return differing;
    }

    /// What `spot` holds after only `parts` of the launch have run.
    std::string sample(const Spot& spot, const Variation& variation, const List<Range>& parts) {
        const Watchdog::Watch watch(scratch_.watchdog, launch_.subject, true);
        prepare(variation);
        for (const Range& part : parts) {
            const bool is_whole = part.global == launch_.range.global;
            enqueue(is_whole ? launch_.range : part, variation, !is_whole && !part.has_local);
        }
        return copies[spot.region]->read(spot);
    }

    /// The first NaN in the copies. Unless `in_any`, those that the kernel cannot write are left out.
    Spot first_nan(bool in_any) {
        Spot found;
        for (const Ref<WorkingCopy>& copy : copies) {
            if (!found && (in_any || !copy->region.is_const)) found = copy->first_nan();
        }
        return found;
    }

private:
    /// An odd cut also parts neighbours that share an element, as in `t[i / 2]`.
    void cut_range() {
        parts_.push_back(launch_.range);
        for (cl_uint axis = 0; axis < launch_.range.dimensions && launch_.may_run_in_parts; ++axis) {
            const std::size_t step = launch_.range.has_local ? launch_.range.local.at[axis] : 1;
            const std::size_t steps = launch_.range.global.at[axis] / step;
            if (steps >= 2) parts_.push_back(cut_off(parts_.front(), axis, (steps / 2 | 1) * step));
        }
    }

    /// Every run has the same groups, so that a driver's vector and scalar code cannot round differently in them.
    void enqueue(const Range& part, const Variation& variation, bool chooses_groups) {
        if (launch_.may_use_local_memory)
            scratch_.fill_local_memory(static_cast<cl_uint>(
                filling_bits(Scalar::structure, variation.filling_of(Variation::local_memory, npos), 0)));
        const DeviceState& device = scratch_.device;
        const std::size_t width =
            std::clamp<std::size_t>(launch_.limits.most_chosen, 1, device.type == DeviceType::cpu ? 64 : 256);
        Shape shape;
        if (chooses_groups && (part.global.at[0] >= width || device.quirks.compiles_each_local_size))
            shape = {Shape::Kind::groups_and_tails, {{part.global.at[0] >= width ? width : 1, 1, 1}}};
        const Parts launches(part, shape, device);
        for (std::size_t i = 0; i < launches.count && scratch_.ok(); ++i) {
            const cl_int code = launches.list[i].enqueue(scratch_.queue(), kernel_.get(), 0, nullptr, nullptr);
            refused = !has_run && code <= CL_INVALID_VALUE;
            has_run = has_run || code == CL_SUCCESS;
            scratch_.note(code);
        }
    }

    Scratch& scratch_;
    const RecordedLaunch& launch_;
    Handle<cl_kernel> kernel_;
    List<Range> parts_;
};

}  // namespace detail
CLWRAP_IMPL_END
