#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

#include "clwrap/impl/tools/checker/oclgrind/simulation.hpp"

CLWRAP_IMPL_BEGIN
namespace detail {

/// What a simulation shows and a rehearsal cannot.
struct SimulatedFault {
    enum class Kind { none, assertion, overrun, divergence, race, unwritten };

    Kind kind = Kind::none;
    OclgrindReport report;
    std::string places;   // Lines for a message.
    std::string printed;  // By the kernel's printf.
};

/// Puts questions about one launch to Oclgrind. It finds the windows that a Simulation needs by trying: an access
/// outside a window is reported with its address, and the next run has a window that covers it.
class Simulator {
public:
    Simulator(const KernelState& kernel, const RecordedLaunch& launch, Scratch& scratch)
        : simulation(kernel, launch, scratch), launch_(launch), program_(find_oclgrind()) {
        obstacle = simulation.obstacle();
        if (Variable("CLWRAP_OCLGRIND").is_off()) obstacle = "CLWRAP_OCLGRIND is off";
        if (obstacle.empty() && program_.empty()) obstacle = oclgrind_is_missing;
        show_all();
    }

    Simulation simulation;  // As it ran last.
    std::string obstacle;   // Why Oclgrind cannot help with this launch; empty while it may.

    /// Looks for faults in `groups`, within about a second of the processor unless there is a suspect.
    SimulatedFault survey(const List<Range>& groups, bool uses_local_memory) {
        constexpr std::int64_t budget = 600'000'000;
        SimulatedFault found;
        const auto has_fault = [&](const Simulation::Outcome& outcome) {
            found = first_sound_fault(outcome.reports);
            found.printed = outcome.output.printed;
            return found.kind != SimulatedFault::Kind::none;
        };
        // Groups that get the same windows share a process.
        const std::size_t step = largest_region() <= small_region ? groups.size() : 1;
        for (std::size_t i = 0; i < groups.size() && spent_ < budget; i += step) {
            simulation.groups = {groups.data() + i, groups.data() + i + step};
            simulation.finds_races = simulation.finds_unwritten = uses_local_memory;
            if (search(false, has_fault)) return found;
        }
        return {};
    }

    /// An access that a rehearsal has shown: to `size` bytes at `offset` from a region's start, perhaps outside it.
    struct Access {
        std::size_t region;
        std::int64_t offset;
        std::size_t size;
        bool writes;
    };

    /// Where `group` makes that access; without a line if that cannot be found. Of several writes, it is the last.
    Place find_access(const Range& group, const Access& access) {
        simulation.groups.assign(1, group);
        simulation.finds_races = simulation.finds_unwritten = false;
        Place place;
        bool at_any_offset = false;
        const auto has_access = [&](const Simulation::Outcome& outcome) {
            const OclgrindReport* match = nullptr;
            for (const OclgrindReport& report : outcome.reports) {
                if (report.kind != (access.writes ? Kind::write : Kind::read) || report.region != access.region)
                    continue;
                const bool overlaps = report.offset < access.offset + static_cast<std::int64_t>(access.size) &&
                                      access.offset < report.offset + static_cast<std::int64_t>(report.size);
                if (at_any_offset && match != nullptr && match->actors[0].line != report.actors[0].line) return false;
                if ((overlaps || at_any_offset) && (match == nullptr || access.writes)) match = &report;
            }
            if (match != nullptr) place = simulation.place_of(match->actors[0], at_any_offset && group.has_local);
            return match != nullptr;
        };
        // Oclgrind reports an access within the region only if that part of it is kept out of the window.
        const std::size_t bytes = launch_.regions[access.region]->bytes;
        const auto at = static_cast<std::size_t>(access.offset);
        const bool is_inside = access.offset >= 0 && at < bytes;
        ByteSet::Run& shown = shown_[access.region];
        if (is_inside) shown = {0, at};
        bool found = search(true, has_access);
        if (!found && is_inside) {
            shown = {(at + access.size + alignment - 1) / alignment * alignment, bytes};
            found = search(true, has_access);
        }
        // Alone, the group may touch another element, as when it appends to a list. One line for all of them will do.
        shown = {0, 0};
        at_any_offset = true;
        if (!found) search(true, has_access);
        show_all();
        return place;
    }

    /// The two places of a race among `groups`, in local memory or in `region`; empty if there is none.
    std::string find_race(const List<Range>& groups, std::size_t region) {
        simulation.groups = groups;
        simulation.finds_races = true;
        simulation.finds_unwritten = false;
        std::string places;
        search(true, [&](const Simulation::Outcome& outcome) {
            for (const OclgrindReport& report : outcome.reports) {
                if (report.kind == Kind::race && places.empty() &&
                    (report.space == Space::local_memory || report.region == region))
                    places = places_of(report);
            }
            return !places.empty() || !simulation.finds_races;
        });
        return places;
    }

    /// Where `group` stores a value that nothing has set in `region`, or lets one decide a branch or an address; empty
    /// if nowhere. Oclgrind also says so of some correct kernels, so this can only explain a fault that is known.
    std::string find_unset_variable(const Range& group, std::size_t region) {
        if (launch_.regions[region]->meaningful.size() > 1) return {};  // Padding is never set.
        simulation.groups.assign(1, group);
        simulation.finds_races = false;
        simulation.finds_unwritten = simulation.finds_unset_variables = true;
        std::string places;
        search(true, [&](const Simulation::Outcome& outcome) {
            for (const OclgrindReport& report : outcome.reports) {
                // After a read that has missed the data, the work-items go on with a false value.
                if (report.kind == Kind::read && report.space == Space::global_memory) break;
                if (report.kind == Kind::unwritten && places.empty() &&
                    (report.region == region || report.region == npos))
                    places = places_of(report);
            }
            return !places.empty() || !simulation.finds_unwritten;
        });
        simulation.finds_unset_variables = !places.empty();  // So that a saved launch shows the same.
        return places;
    }

    /// Gives the simulation all the data, unless it then could not look for the races that it is meant to.
    void widen_windows() {
        if (simulation.finds_races && !simulation.windows.empty() && total_bytes() > most_for_races) return;
        simulation.windows.clear();
        for (const Ref<Region>& region : launch_.regions) simulation.windows.push_back({0, region->bytes});
    }

private:
    using Kind = OclgrindReport::Kind;
    using Space = OclgrindReport::Space;
    using Window = Simulation::Window;

    static constexpr std::size_t alignment = Simulation::alignment, margin = 32 << 10, small_region = 256 << 10,
                                 widest_window = 2 << 20, most_for_races = 4 << 20, most_as_text = 256 << 20;

    void show_all() {
        shown_.clear();
        for (const Ref<Region>& region : launch_.regions) shown_.push_back({0, region->bytes});
    }
    std::size_t largest_region() const noexcept {
        std::size_t largest = 0;
        for (const Ref<Region>& region : launch_.regions) largest = (std::max)(largest, region->bytes);
        return largest;
    }
    std::size_t total_bytes() const noexcept {
        std::size_t total = 0;
        for (const Ref<Region>& region : launch_.regions) total += region->bytes;
        return total;
    }

    /// The window on a region for these bytes and a margin, within what may be shown of it.
    Window window_for(std::size_t region, std::size_t first, std::size_t end) const noexcept {
        const ByteSet::Run& shown = shown_[region];
        first = (std::max)((first - (std::min)(first, margin)) / alignment * alignment, shown.first);
        end = (std::min)((end + margin) / alignment * alignment, shown.end);
        // A window cannot be empty, so that one lies far beyond the region.
        const std::size_t beyond = (launch_.regions[region]->bytes / alignment + (std::size_t{1} << 23)) * alignment;
        return first < end ? Window{first, end} : Window{beyond, beyond + 8, true};
    }

    /// Takes a group to touch the part of a large region that lies where the group lies in the launch.
    void guess_windows() {
        const Range &whole = launch_.range, &first = simulation.groups.front(), &last = simulation.groups.back();
        double from = 0, to = 1;  // As fractions of the launch.
        for (std::size_t axis = 0; axis < 3; ++axis) {
            const auto size = static_cast<double>(whole.global.at[axis]);
            from = (from + static_cast<double>(first.offset.at[axis] - whole.offset.at[axis])) / size;
            to = (to + static_cast<double>(last.offset.at[axis] - whole.offset.at[axis] + last.global.at[axis] - 1)) /
                 size;
        }
        simulation.windows.clear();
        for (std::size_t i = 0; i < launch_.regions.size(); ++i) {
            const std::size_t bytes = launch_.regions[i]->bytes;
            const auto start = static_cast<std::size_t>(from * static_cast<double>(bytes));
            const auto end =
                (std::min)(static_cast<std::size_t>(to * static_cast<double>(bytes)), start + small_region * 2);
            simulation.windows.push_back(bytes <= small_region ? window_for(i, 0, bytes) : window_for(i, start, end));
        }
    }

    enum class Change { none, moved, too_wide };

    /// Moves the windows over the data that a run has missed. A missed write matters only as noise in a log that was
    /// cut off.
    Change cover_misses(const Simulation::Outcome& outcome) {
        Change change = Change::none;
        std::size_t total = 0;
        for (std::size_t i = 0; i < shown_.size(); ++i) {
            std::size_t first = npos, end = 0;
            for (const OclgrindReport& report : outcome.reports) {
                const auto at = static_cast<std::size_t>(report.offset);
                if (report.region != i || report.offset < 0 || at < shown_[i].first ||
                    at + report.size > shown_[i].end ||
                    !(report.kind == Kind::read || (report.kind == Kind::write && !outcome.output.has_finished)))
                    continue;
                first = (std::min)(first, at);
                end = (std::max)(end, at + report.size);
            }
            Window& window = simulation.windows[i];
            if (first != npos) {
                const Window both = window_for(i, (std::min)(first, window.first), (std::max)(end, window.end));
                window = both.end - both.first <= widest_window ? both : window_for(i, first, end);
                change = Change::moved;
            }
            total += window.end - window.first;
        }
        return change == Change::moved && total > most_for_races ? Change::too_wide : change;
    }

    /// Runs the simulation until `accepts` takes an outcome, or the groups have had all the data that they read.
    ///
    /// Where no small windows will do, a run on zeros comes first, since it is quick. Its faults may be false, so
    /// unless the fault `is_known`, they only decide whether the slow run on all the data is worth its time.
    bool search(bool is_known, FunctionRef<bool(const Simulation::Outcome&)> accepts) {
        constexpr int quick = 1, patient = 3, slow = 8;
        guess_windows();
        Simulation::Outcome outcome;
        for (int round = 0; round < 3; ++round) {
            if (!run(is_known ? patient : quick, outcome)) return false;
            if (accepts(outcome)) return true;
            const Change change = cover_misses(outcome);
            if (change == Change::none) return false;
            if (change == Change::too_wide || outcome.output.is_out_of_time) break;
        }
        if (total_bytes() > most_as_text) return false;
        const bool is_small = total_bytes() <= most_for_races;
        simulation.finds_races = simulation.finds_races && is_small;
        for (const bool on_zeros : {true, false}) {
            if (on_zeros && is_small) continue;
            for (std::size_t i = 0; i < shown_.size(); ++i) {
                Window& window = simulation.windows[i] = window_for(i, 0, launch_.regions[i]->bytes);
                window.is_blank = window.is_blank || (on_zeros && window.end - window.first > small_region);
            }
            if (!run(!on_zeros && !is_small ? slow : is_known ? patient : quick, outcome)) return false;
            const bool accepted = accepts(outcome);
            if (accepted == is_known || !on_zeros) return accepted;
        }
        return false;
    }

    /// False if Oclgrind cannot help.
    bool run(int seconds, Simulation::Outcome& outcome) {
        if (!obstacle.empty()) return false;
        outcome = simulation.run(program_, seconds);
        spent_ += outcome.output.nanoseconds;
        const bool has_failed = !outcome.has_started || contains(outcome.output.log, "OCLGRIND FATAL ERROR");
        // The search for unwritten values knows fewer instructions than the rest of Oclgrind.
        if (has_failed && simulation.finds_unwritten && !outcome.output.is_out_of_time) {
            simulation.finds_unwritten = false;
            return run(seconds, outcome);
        }
        if (outcome.has_started && !(outcome.output.is_out_of_time && seconds > 1 && outcome.reports.empty()))
            return true;
        std::string_view error = outcome.output.log;
        error.remove_prefix(contains(error, "error: ") ? error.find("error: ") + 7 : 0);
        error = trimmed(error);
        obstacle = outcome.output.is_out_of_time
                       ? "Oclgrind has run out of time; try a smaller input"
                       : join({"Oclgrind cannot run the kernel: ", valid_utf8(take_until(error, '\n'))});
        return false;
    }

    std::string places_of(const OclgrindReport& report) const {
        const bool is_divergence = report.kind == Kind::divergence;
        std::string places = simulation.place_of(report.actors[0], is_divergence).text();
        OclgrindReport::Actor other = report.actors[1];
        if (is_divergence) other.group = report.actors[0].group;
        return other.line == 0 && !other.is_item ? places : places + simulation.place_of(other).text();
    }

    /// The gravest fault among the kinds that correct kernels never draw. After a read that has missed the data, the
    /// work-items go on with a false value, so nothing later counts.
    SimulatedFault first_sound_fault(const List<OclgrindReport>& reports) const {
        using Fault = SimulatedFault::Kind;
        SimulatedFault gravest;
        const OclgrindReport* assertion = nullptr;
        for (const OclgrindReport& report : reports) {
            if (assertion == nullptr && report.kind == Kind::write && report.address == Simulation::assert_address)
                assertion = &report;
            const bool is_global = report.space == Space::global_memory;
            if (report.kind == Kind::read && is_global) break;
            // A vector of three is stored as one of four.
            const bool may_be_padding = report.stores_vector && (report.region == npos ||
                                                                 launch_.regions[report.region]->meaningful.size() > 1);
            const Fault kind = report.kind == Kind::divergence  ? Fault::divergence
                               : report.kind == Kind::unwritten ? (may_be_padding ? Fault::none : Fault::unwritten)
                               : is_global                      ? Fault::none
                               : report.kind == Kind::race      ? Fault::race
                                                                : Fault::overrun;
            // A rehearsal tells more of an assertion, but must not run into what that guards against.
            if (assertion != nullptr && (kind == Fault::overrun || kind == Fault::divergence))
                return {Fault::assertion, *assertion, places_of(*assertion), {}};
            if (kind != Fault::none && (gravest.kind == Fault::none || kind < gravest.kind))
                gravest = {kind, report, places_of(report), {}};
        }
        return gravest;
    }

    const RecordedLaunch& launch_;
    const std::string program_;
    List<ByteSet::Run> shown_;  // For each region, the part that its window may cover.
    std::int64_t spent_ = 0;    // Nanoseconds of the processor.
};

}  // namespace detail
CLWRAP_IMPL_END
