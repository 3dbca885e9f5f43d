#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <string>

#include "clwrap/impl/tools/checker/working_copy.hpp"

CLWRAP_IMPL_BEGIN
namespace detail {

/// Runs a RecordedLaunch on working copies, as often as asked. Making one is the first run, with zeros for all
/// fillings.
class Rehearsal {
public:
    /// A launch that may run in parts is cut near its middle. Without a race, the order of the parts does not matter,
    /// and what one part writes, the whole launch writes too.
    enum class Sequence { forwards, backwards, first_part_only };

    /// What differs from the first run.
    struct Variation {
        enum Part { before = 1, after = 2, varied = 4, local_memory = 8, padding = 3, all_memory = 7, everything = 15 };

        std::size_t filling = 0;
        unsigned parts = 0;
        std::size_t region = npos;  // npos for all.
        Sequence sequence = Sequence::forwards;
        bool inverted = false;  // All other parts of all regions get the filling.

        Variation in_sequence(Sequence wanted) const noexcept { return {filling, parts, region, wanted, inverted}; }
        Variation inverse() const noexcept { return {filling, parts, region, sequence, !inverted}; }
    };

    /// Some bytes in or near a region.
    struct Spot {
        std::size_t region = 0;
        std::int64_t offset = 0;  // From its start.
        std::size_t size = 0;
    };

    /// Bytes of a region's copy, counted as WorkingCopy::origin() is, that get zeros whatever the variation.
    struct Cleared {
        std::size_t region;
        ByteSet bytes;
    };

    /// If `varied_region` is not npos, that region's varied bytes are `varied`.
    Rehearsal(Scratch& scratch, const RecordedLaunch& launch, std::size_t varied_region = npos,
              const ByteSet& varied = {})
        : scratch_(scratch), launch_(launch) {
        for (const Ref<Region>& region : launch.regions)
            copies.push_back(new WorkingCopy(scratch, *region, copies.size() == varied_region ? varied : region->varied,
                                             copies.size()));
        use_kernel(launch.kernel.get());
        if (!scratch.ok()) return;
        cut_range();
        run({});
        for (const Ref<WorkingCopy>& copy : copies) copy->keep_as_reference();
    }
    Rehearsal(const Rehearsal&) = delete;
    Rehearsal& operator=(const Rehearsal&) = delete;
    ~Rehearsal() { scratch_.reset(); }

    List<Ref<WorkingCopy>> copies;  // For each region.
    bool refused = false;           // The driver has not taken the launch, and will not take the real one.
    bool has_run = false;

    cl_int status() const noexcept { return scratch_.status(); }
    bool has_parts() const noexcept { return parts_.size() > 1; }

    /// Later runs are of `kernel`, which has the same parameters and outlives them.
    void use_kernel(cl_kernel kernel) {
        kernel_ = kernel;
        for (cl_uint i = 0; i < launch_.arguments.size(); ++i) {
            const RecordedLaunch::Passed& passed = launch_.arguments[i];
            cl_mem memory =
                passed.region != npos ? copies[passed.region]->argument(passed.offset, passed.size) : nullptr;
            if (!scratch_.ok()) return;
            scratch_.note(memory != nullptr
                              ? driver().SetKernelArg(kernel, i, sizeof(cl_mem), &memory)
                              : driver().SetKernelArg(kernel, i, passed.size,
                                                      passed.value.empty() ? nullptr : passed.value.data()));
            refused = !scratch_.ok();
        }
    }

    /// What `spot` holds after only `parts` of the launch have run.
    std::string sample(const Spot& spot, const Variation& variation, const List<Range>& parts,
                       const Cleared& cleared = {npos, {}}) {
        const Watchdog::Watch watch = watch_run();
        prepare(variation, cleared);
        for (const Range& part : parts) {
            const bool is_whole = part.global == launch_.range.global;
            enqueue(is_whole ? launch_.range : part, variation, !is_whole && !part.has_local);
        }
        return copies[spot.region]->read(spot.offset, spot.size);
    }

    /// The first NaN that the last run has left in memory that it may have written; of size 0 if there is none.
    Spot first_nan() {
        for (std::size_t i = 0; i < copies.size(); ++i) {
            const ByteSet::Run found = copies[i]->region.is_const ? ByteSet::Run{} : copies[i]->first_nan();
            if (found.end != 0) return {i, static_cast<std::int64_t>(found.first), found.end - found.first};
        }
        return {};
    }

    /// Whether any argument holds a NaN before the launch.
    bool had_nan() {
        prepare({}, {npos, {}});
        bool found = false;
        for (const Ref<WorkingCopy>& copy : copies) found = found || copy->first_nan().end != 0;
        for (const RecordedLaunch::Passed& passed : launch_.arguments)
            found = found || scratch_.has_nan(passed.value, passed.real_numbers);
        return found;
    }

    /// Whether the bytes of one floating-point number are a NaN.
    bool is_nan(const std::string& number) {
        return scratch_.has_nan(number, {0, static_cast<cl_uint>(number.size())});
    }

    /// Returns the regions whose results differ from those of the first run.
    NumberSet run(const Variation& variation) {
        const Watchdog::Watch watch = watch_run();
        prepare(variation, {npos, {}});
        // So that a lack of memory, which may show only now, is not taken for a crash of the kernel.
        if (!has_run && scratch_.ok()) scratch_.note(driver().Finish(scratch_.queue()));
        const std::size_t count = variation.sequence == Sequence::first_part_only ? 1 : parts_.size();
        for (std::size_t i = 0; i < count; ++i)
            enqueue(parts_[variation.sequence == Sequence::backwards ? count - 1 - i : i], variation,
                    has_parts() && launch_.may_choose_groups);
        NumberSet differing;
        for (std::size_t i = 0; i < copies.size(); ++i) {
            copies[i]->inspect(variation.sequence == Sequence::first_part_only);
            if (copies[i]->first_difference != npos) differing.add(i, i + 1);
        }
        return differing;
    }

private:
    Watchdog::Watch watch_run() const {
        return {scratch_.watchdog, [this] {
                    return join({launch_.subject,
                                 " the kernel has not ended after ten seconds; look for a loop without an end"});
                }};
    }

    static std::size_t filling_of(const Variation& variation, unsigned part, std::size_t region) noexcept {
        const bool is_named = (variation.parts & part) != 0 && (variation.region == npos || variation.region == region);
        return is_named != variation.inverted ? variation.filling : 0;
    }

    void prepare(const Variation& variation, const Cleared& cleared) {
        const ByteSet none;
        for (std::size_t i = 0; i < copies.size(); ++i)
            copies[i]->prepare({filling_of(variation, Variation::before, i), filling_of(variation, Variation::after, i),
                                filling_of(variation, Variation::varied, i)},
                               cleared.region == i ? cleared.bytes : none);
    }

    /// An odd cut also parts neighbours that share an element, as in `t[i / 2]`.
    void cut_range() {
        parts_.assign(1, launch_.range);
        for (cl_uint axis = 0; axis < launch_.range.dimensions && launch_.may_run_in_parts; ++axis) {
            const std::size_t step = launch_.range.has_local ? launch_.range.local.at[axis] : 1;
            const std::size_t steps = launch_.range.global.at[axis] / step;
            if (steps < 2) continue;
            Range rest = parts_.front();
            const std::size_t cut = parts_.front().global.at[axis] = (steps / 2 | 1) * step;
            rest.offset.at[axis] += cut;
            rest.global.at[axis] -= cut;
            parts_.push_back(rest);
        }
    }

    /// Every run has the same groups, so that a driver's vector and scalar code cannot round differently in them.
    void enqueue(const Range& part, const Variation& variation, bool chooses_groups) {
        if (launch_.may_use_local_memory)
            scratch_.fill_local_memory(static_cast<cl_uint>(
                filling_bits(Scalar::structure, filling_of(variation, Variation::local_memory, npos), 0)));
        const DeviceState& device = scratch_.device;
        const std::size_t width =
            std::clamp<std::size_t>(launch_.largest_group, 1, device.type == DeviceType::cpu ? 64 : 256);
        Shape shape;
        if (chooses_groups && (part.global.at[0] >= width || device.quirks.compiles_each_local_size))
            shape = {Shape::Kind::groups_and_tails, {{part.global.at[0] >= width ? width : 1, 1, 1}}};
        const Parts launches(part, shape, device);
        for (std::size_t i = 0; i < launches.count && scratch_.ok(); ++i) {
            const cl_int code = launches.list[i].enqueue(scratch_.queue(), kernel_, 0, nullptr, nullptr);
            refused = !has_run && code <= CL_INVALID_VALUE;
            has_run = has_run || code == CL_SUCCESS;
            scratch_.note(code);
        }
    }

    Scratch& scratch_;
    const RecordedLaunch& launch_;
    cl_kernel kernel_ = nullptr;
    List<Range> parts_;
};

}  // namespace detail
CLWRAP_IMPL_END
