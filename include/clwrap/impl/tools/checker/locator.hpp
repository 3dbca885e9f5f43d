#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <utility>

#include "clwrap/impl/tools/checker/narrowing.hpp"
#include "clwrap/impl/tools/checker/oclgrind/saved_launch.hpp"
#include "clwrap/impl/tools/checker/oclgrind/simulator.hpp"
#include "clwrap/impl/tools/checker/variants.hpp"

CLWRAP_IMPL_BEGIN
namespace detail {

/// Says where in one launch a fault is: the work-item from the device, and the line from the simulator.
class Locator {
public:
    using Variation = Rehearsal::Variation;
    using Spot = Rehearsal::Spot;

    Locator(const KernelLaunch& launch, const RecordedLaunch& recorded, Scratch& scratch, KernelVariants& variants)
        : kernel_(launch.kernel),
          recorded_(recorded),
          scratch_(scratch),
          variants_(variants),
          has_groups_(!kernel_.facts.notices_groups.empty() && !launch.may_choose_groups()) {}

    /// Whether the kernel has what only a simulator can check at all: groups, or private arrays. In other kernels it
    /// adds only the reads that change no result.
    static bool needs_simulator(const KernelFacts& facts) noexcept {
        return !facts.notices_groups.empty() || facts.private_bytes != 0;
    }

    /// Simulates the last, the first and an inner group, with `seconds` of the processor for each process.
    const SimulatedSample& survey(int seconds) {
        List<Range> groups = simulator().obstacle.empty() ? typical_groups() : List<Range>();
        if (groups.empty() && simulator().obstacle.empty()) simulator().obstacle = "its groups are uneven or not known";
        if (groups.size() > 1 && !needs_simulator(kernel_.facts) && !simulator().has_small_regions()) groups.resize(1);
        surveyed = simulator().survey(groups, has_groups_, seconds);
        if (has_groups_ || !surveyed.is_out_of_time) return surveyed;
        // Work-items that do not depend on their group are a sample one by one.
        for (Range& group : groups) {
            for (std::size_t axis = 0; axis < 3; ++axis) {
                if (&group == groups.data()) group.offset.at[axis] += group.global.at[axis] - 1;
                group.global.at[axis] = 1;
            }
        }
        return surveyed = simulator().survey(groups, false, seconds);
    }

    SimulatedSample surveyed;  // By the last survey().

    // Each of the following returns further lines for a message.

    std::string writer_of(Rehearsal& rehearsal, const Spot& spot, const Variation& variation) {
        std::optional<Narrowing> narrowing = start_narrowing(rehearsal);
        return describe(narrowing ? narrowing->writer_of(spot, variation) : std::nullopt, spot, true);
    }

    std::string writer_of_nan(Rehearsal& rehearsal, const Spot& spot) {
        std::optional<Narrowing> narrowing = start_narrowing(rehearsal);
        return describe(narrowing ? narrowing->writer_of_nan(spot) : std::nullopt, spot, true);
    }

    /// For a `result` that depends on what `variation` puts in the `suspects`. `read` comes with its region and the
    /// size of an element, and gets the offset of one that is read. Its size becomes 0 if none is found.
    std::string reader_of(Rehearsal& rehearsal, const ByteSet& suspects, bool backwards, const Spot& result,
                          const Variation& variation, Spot& read) {
        const Rehearsal::Cleared cleared{read.region, suspects};
        std::optional<Narrowing> narrowing = start_narrowing(rehearsal);
        const std::optional<Range> guilty = narrowing ? narrowing->reader_of(cleared, result, variation) : std::nullopt;
        if (!narrowing) narrowing.emplace(rehearsal, recorded_.range, false);
        // Each run of suspects costs a command in every step of the search.
        const std::size_t at = suspects.runs().size() > 1024
                                   ? npos
                                   : narrowing->element_read(cleared, read.size, backwards, result, variation);
        read.offset =
            static_cast<std::int64_t>(at) - static_cast<std::int64_t>(rehearsal.copies[read.region]->origin());
        if (at == npos) read.size = 0;
        return describe(guilty, read, false);
    }

    /// Why a result varies, as far as the simulator can tell.
    enum class Cause { unknown, race, unset_variable };
    struct Explanation {
        Cause cause = Cause::unknown;
        std::string places;
    };

    /// For a result at `spot` that varies: both sides of a race near its writer, the use of a variable that has no
    /// value, or else that writer.
    Explanation explain_varying(Rehearsal& rehearsal, const Spot& spot, const Variation& variation) {
        std::optional<Narrowing> narrowing = start_narrowing(rehearsal);
        const std::optional<Range> guilty = narrowing ? narrowing->writer_of(spot, variation) : std::nullopt;
        // No writer is found if, run alone, it stores the value that was there. Most races show in any group, though.
        const List<Range> suspects = guilty ? List<Range>{*guilty} : typical_groups();
        for (const Range& suspect : suspects) {
            std::string places =
                simulator().find_race(guilty ? neighbours_of(suspect) : List<Range>{suspect}, spot.region);
            if (!places.empty()) return {Cause::race, std::move(places)};
        }
        std::string places = suspects.empty() ? "" : simulator().find_unset_variable(suspects.front(), spot.region);
        if (!places.empty()) return {Cause::unset_variable, std::move(places)};
        return {Cause::unknown, describe(guilty, spot, true)};
    }

    /// Has save() keep the work-item with these ids, or its group.
    void blame(const Triple& ids) {
        const std::optional<Range> whole = whole_with_groups();
        if (!whole) return;
        Range group = *whole;
        for (std::size_t axis = 0; axis < 3; ++axis) {
            const std::size_t size = group.global.at[axis] = has_groups_ ? whole->local.at[axis] : 1;
            group.offset.at[axis] += (ids.at[axis] - whole->offset.at[axis]) / size * size;
        }
        simulator().simulation.groups.assign(1, group);
    }

    /// Keeps the groups that were looked at last, or else typical ones, if CLWRAP_SAVE asks for that.
    std::string save(const std::string& finding) {
        const std::string& folder = kernel_.context->settings.save_folder;
        if (folder.empty()) return {};
        Simulation& simulation = simulator().simulation;
        if (simulation.groups.empty()) simulation.groups = typical_groups();
        if (simulation.groups.empty()) return "\n  the launch is not saved, because its groups are not known";
        simulator().widen_windows();
        return save_launch(simulation, folder, kernel_.signature.name, finding);
    }

    Simulator& simulator() {
        if (!simulator_) simulator_.emplace(kernel_, recorded_, scratch_);
        return *simulator_;
    }

private:
    /// The launch, with a local size if and only if the kernel can notice it. Nothing if that size is not known.
    std::optional<Range> whole_with_groups() {
        Range whole = recorded_.range;
        if (has_groups_ && !whole.has_local) {
            if (drivers_group_.has_zero())
                drivers_group_ =
                    kernel_.required_group.has_zero() ? scratch_.drivers_group(whole) : kernel_.required_group;
            whole.local = drivers_group_;
            if (whole.local.has_zero() || whole.local.product() > kernel_.limits[recorded_.device_index].max_group)
                return std::nullopt;
        }
        whole.has_local = has_groups_;
        for (std::size_t axis = whole.dimensions; axis < 3; ++axis) whole.local.at[axis] = 1;
        if (has_groups_ && is_uneven(whole)) return std::nullopt;
        return whole;
    }

    List<Range> typical_groups() {
        const std::optional<Range> whole = whole_with_groups();
        if (!whole) return {};
        const Triple size = has_groups_ || (recorded_.range.has_local && !is_uneven(recorded_.range))
                                ? whole->local
                                : preferred_local_size(whole->global, 64, scratch_.device);
        enum class Position { last, first, middle };
        List<Range> groups;
        for (const Position position : {Position::last, Position::first, Position::middle}) {
            Range group = *whole;
            group.global = size;
            for (std::size_t axis = 0; axis < 3; ++axis) {
                const std::size_t last = whole->global.at[axis] - size.at[axis];
                if (position == Position::last) group.offset.at[axis] += last;
                if (position == Position::middle) group.offset.at[axis] += last / size.at[axis] / 2 * size.at[axis];
            }
            if (groups.find_if([&](const Range& other) { return other.offset == group.offset; }) == nullptr)
                groups.push_back(group);
        }
        return groups;
    }

    /// The groups on each side of a group and itself, or one group of the work-items around a work-item.
    List<Range> neighbours_of(Range guilty) const {
        const Range& whole = recorded_.range;
        Range around = guilty;
        for (std::size_t axis = 0; axis < (has_groups_ ? 1 : 3); ++axis) {
            const std::size_t reach = has_groups_ ? guilty.global.at[0] : axis == 0 ? 16 : 1;
            const std::size_t at = guilty.offset.at[axis] - whole.offset.at[axis], first = at - (std::min)(at, reach);
            around.offset.at[axis] = whole.offset.at[axis] + first;
            around.global.at[axis] = (std::min)(at + guilty.global.at[axis] + reach, whole.global.at[axis]) - first;
        }
        if (!has_groups_) return {around};
        List<Range> groups;
        for (std::size_t at = 0; at < around.global.at[0]; at += guilty.global.at[0]) {
            guilty.offset.at[0] = around.offset.at[0] + at;
            groups.push_back(guilty);
        }
        return groups;
    }

    /// Nothing if no part of the launch can run alone.
    std::optional<Narrowing> start_narrowing(Rehearsal& rehearsal) {
        // A barrier across all groups spins until a counter reaches their number, so a part would never end.
        const KernelFacts& facts = kernel_.facts;
        const Recipe& recipe = kernel_.program->recipe;
        if (facts.uses_atomics && facts.notices_range && recipe.mentions("while") && recipe.mentions("get_num_groups"))
            return std::nullopt;
        const std::optional<Range> whole = whole_with_groups();
        cl_kernel kernel = whole ? variants_.for_parts() : nullptr;
        if (kernel == nullptr) return std::nullopt;
        rehearsal.use_kernel(kernel);
        return std::make_optional<Narrowing>(rehearsal, *whole, facts.uses_atomics);
    }

    std::string describe(const std::optional<Range>& guilty, const Spot& spot, bool writes) {
        // Failing that access, one that the survey has seen outside the same buffer will do.
        const SimulatedFault* stray = surveyed.find(SimulatedFault::Kind::stray);
        const bool is_outside = spot.offset < 0 ||
                                static_cast<std::size_t>(spot.offset) >= recorded_.regions[spot.region]->bytes ||
                                spot.size == 0;
        if (stray != nullptr && (!is_outside || stray->report.region != spot.region ||
                                 (stray->report.kind == OclgrindReport::Kind::write) != writes))
            stray = nullptr;
        Place place =
            guilty ? simulator().find_access(*guilty, {spot.region, spot.offset, spot.size, writes}) : Place();
        if (!place.line.empty()) return place.text();
        if (stray != nullptr) return stray->places;
        if (!guilty) return "\n  the work-item is not known, because no part of the launch shows the fault alone";
        place.who = has_groups_ ? name_of_group(*guilty, recorded_.range)
                                : name_by_ids("work-item", guilty->offset, guilty->dimensions);
        return join({place.text(), "\n  the line is not known, because ", simulator().excuse()});
    }

    const KernelState& kernel_;
    const RecordedLaunch& recorded_;
    Scratch& scratch_;
    KernelVariants& variants_;
    const bool has_groups_;  // Its work-items cannot run apart from their groups.
    Triple drivers_group_{};
    std::optional<Simulator> simulator_;
};

}  // namespace detail
CLWRAP_IMPL_END
