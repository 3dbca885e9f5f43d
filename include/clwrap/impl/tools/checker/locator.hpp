#pragma once

#include <algorithm>
#include <cstddef>
#include <string>
#include <utility>

#include "clwrap/impl/tools/checker/narrowing.hpp"
#include "clwrap/impl/tools/checker/oclgrind/simulator.hpp"
#include "clwrap/impl/tools/checker/variants.hpp"

CLWRAP_IMPL_BEGIN
namespace detail {

/// Whether a kernel has what only a simulator can check at all: groups, or private arrays. In other kernels it adds
/// only the reads that change no result.
inline bool needs_simulator(const KernelFacts& facts) noexcept {
    return !facts.notices_groups.empty() || facts.private_bytes != 0;
}

/// Says where in one launch a fault is: the work-item from the device, and the line from the simulator.
class Locator {
public:
    Locator(const KernelState& kernel, const RecordedLaunch& recorded)
        : simulator(kernel, recorded),
          kernel_(kernel),
          recorded_(recorded),
          has_groups_(recorded.may_use_local_memory && !recorded.may_choose_groups) {}

    Simulator simulator;

    /// Has the simulator survey the last, the first and an inner group.
    void survey(int seconds) {
        List<Range> groups = simulator.is_available() ? typical_groups() : List<Range>();
        if (groups.size() > 1 && !needs_simulator(kernel_.facts) && !simulator.has_small_regions()) groups.resize(1);
        simulator.survey(groups, has_groups_, seconds);
        if (has_groups_ || !simulator.surveyed.is_out_of_time) return;
        // Work-items that do not depend on their group are a sample one by one.
        for (Range& group : groups) {
            for (std::size_t axis = 0; axis < 3; ++axis) {
                if (&group == groups.data()) group.offset.at[axis] += group.global.at[axis] - 1;
                group.global.at[axis] = 1;
            }
        }
        simulator.survey(groups, false, seconds);
    }

    Narrowing start_narrowing(Rehearsal& rehearsal) {
        // A barrier across all groups spins until a counter reaches their number, so a part would never end.
        const KernelFacts& facts = kernel_.facts;
        const Recipe& recipe = kernel_.program->recipe;
        const bool may_spin =
            facts.uses_atomics && facts.notices_range && recipe.mentions("while") && recipe.mentions("get_num_groups");
        Range whole{};
        Handle<cl_kernel> kernel;
        if (!may_spin && find_groups(whole)) kernel = kernel_variant(kernel_, &recorded_.range);
        if (!kernel) return {rehearsal, recorded_.range, false, false};
        rehearsal.use_kernel(std::move(kernel));
        return {rehearsal, whole, true, facts.uses_atomics};
    }

    /// Further lines for a message about an access to `spot` by what `narrowing` has found.
    std::string describe(const Narrowing& narrowing, const Spot& spot, bool writes) {
        const Range* const guilty = narrowing.guilty;
        std::string places = guilty != nullptr ? simulator.find_access(*guilty, spot, writes) : "";
        if (!places.empty()) return places;
        // Failing that access, one that the survey has seen outside the same buffer will do.
        const OclgrindReport* const stray = simulator.surveyed.find(Simulated::stray);
        if (stray != nullptr && stray->region == spot.region && stray->writes() == writes &&
            (!spot || !recorded_.regions[spot.region]->holds(spot.offset)))
            return stray->places;
        if (guilty == nullptr)
            return "\n  the work-item is not known, because no part of the launch shows the fault alone";
        return join({"\n  ",
                     has_groups_ ? name_of_group(*guilty, recorded_.range) : name_of_item(guilty->offset, *guilty),
                     "\n  the line is not known, because ", simulator.excuse()});
    }

    /// Why a result varies, as far as the simulator can tell.
    enum class Cause { unknown, race, unset_variable };

    /// For a result at `spot` that varies, whose writer has been looked for. `places` gets both sides of a race near
    /// that writer, the use of a variable that has no value, or else the writer.
    Cause explain_varying(const Narrowing& narrowing, const Spot& spot, std::string& places) {
        // No writer is found if, run alone, it stores the value that was there. Most races show in any group, though.
        const bool has_writer = narrowing.guilty != nullptr;
        const List<Range> suspects = has_writer ? List<Range>{*narrowing.guilty} : typical_groups();
        for (const Range& suspect : suspects) {
            places =
                simulator.find_cause(has_writer ? neighbours_of(suspect) : List<Range>{suspect}, spot.region, true);
            if (!places.empty()) return Cause::race;
        }
        // A correct kernel leaves padding without a value too, so there an unset value is no cause.
        if (!suspects.empty() && !recorded_.regions[spot.region]->may_have_padding)
            places = simulator.find_cause({suspects.front()}, spot.region, false);
        if (!places.empty()) return Cause::unset_variable;
        places = describe(narrowing, spot, true);
        return Cause::unknown;
    }

    /// Has save() keep the work-item with these ids, or its group.
    void blame(const Triple& ids) {
        Range group{};
        if (!find_groups(group)) return;
        for (std::size_t axis = 0; axis < 3; ++axis) {
            const std::size_t size = group.global.at[axis] = has_groups_ ? group.local.at[axis] : 1;
            group.offset.at[axis] += (ids.at[axis] - group.offset.at[axis]) / size * size;
        }
        simulator.simulation.groups = {group};
    }

    /// If CLWRAP_SAVE asks for that, keeps `finding` with the groups that were looked at last, or else typical ones.
    void save(Finding& finding) {
        const std::string& folder = kernel_.context->settings.save_folder;
        if (folder.empty()) return;
        Simulation& simulation = simulator.simulation;
        if (simulation.groups.empty()) simulation.groups = typical_groups();
        simulator.widen_windows();
        finding.places += simulation.groups.empty() || !kernel_.signature.known
                              ? "\n  the launch is not saved, because its groups or its parameters are not known"
                              : simulation.save(folder, join({finding.message, finding.places, "\n"}));
    }

private:
    /// Sets `whole` to the launch, with a local size if and only if the kernel can notice it. False if that size is not
    /// known, or does not divide the launch.
    bool find_groups(Range& whole) {
        whole = recorded_.range;
        if (has_groups_ && !whole.has_local) {
            whole.local = recorded_.scratch.drivers_group(whole);
            if (whole.local.has_zero() || whole.local.product() > recorded_.limits.max_group) return false;
        }
        whole.has_local = has_groups_;
        for (std::size_t axis = whole.dimensions; axis < 3; ++axis) whole.local.at[axis] = 1;
        return !has_groups_ || !is_uneven(whole);
    }

    List<Range> typical_groups() {
        Range whole{};
        if (!find_groups(whole)) return {};
        const Triple size = has_groups_ || (recorded_.range.has_local && !is_uneven(recorded_.range))
                                ? whole.local
                                : preferred_local_size(whole.global, 64, recorded_.scratch.device);
        Range first = whole;
        first.global = size;
        Range last = first, middle = first;
        for (std::size_t axis = 0; axis < 3; ++axis) {
            const std::size_t room = whole.global.at[axis] - size.at[axis];
            last.offset.at[axis] += room;
            middle.offset.at[axis] += room / size.at[axis] / 2 * size.at[axis];
        }
        if (last.offset == first.offset) return {last};
        return middle.offset == first.offset ? List<Range>{last, first} : List<Range>{last, first, middle};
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

    const KernelState& kernel_;
    const RecordedLaunch& recorded_;
    const bool has_groups_;  // Its work-items cannot run apart from their groups.
};

}  // namespace detail
CLWRAP_IMPL_END
