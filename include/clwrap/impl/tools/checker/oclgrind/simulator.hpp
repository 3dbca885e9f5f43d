#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "clwrap/impl/tools/checker/oclgrind/simulation.hpp"

CLWRAP_IMPL_BEGIN
namespace detail {

/// What a simulation shows.
struct SimulatedFault {
    enum class Kind { assertion, overrun, divergence, race, fence, unwritten, stray, image_read };

    Kind kind;
    OclgrindReport report;
    std::string places;  // Lines for a message.
};

/// What the simulation of some typical groups has shown.
struct SimulatedSample {
    List<SimulatedFault> faults;  // The first of each kind.
    std::string printed;          // By the kernel's printf.
    std::string gap;              // Why some of the checks have not run to their end; empty if all have.
    bool is_out_of_time = false;

    const SimulatedFault* find(SimulatedFault::Kind kind) const {
        return faults.find_if([&](const SimulatedFault& fault) { return fault.kind == kind; });
    }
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

    /// A small launch gets the time that it needs, once it is known to end.
    bool is_small_launch() const noexcept { return launch_.range.global.product() <= 4096; }
    int patience() const noexcept { return is_small_launch() ? 30 : 3; }

    /// Why a search has found nothing.
    std::string excuse() const {
        return !obstacle.empty() ? obstacle : !gap_.empty() ? gap_ : "Oclgrind does not meet the fault there";
    }

    /// Looks for faults in `groups`. Each process gets `seconds` of the processor.
    SimulatedSample survey(const List<Range>& groups, bool uses_local_memory, int seconds) {
        SimulatedSample found;
        const auto has_fault = [&](const Simulation::Outcome& outcome) {
            found.faults = sound_faults(outcome.reports);
            found.printed = outcome.output.printed;
            return !found.faults.empty();
        };
        // Groups that get the same windows share a process.
        const std::size_t step = has_small_regions() ? groups.size() : 1;
        for (std::size_t i = 0; i < groups.size() && found.faults.empty() && !found.is_out_of_time; i += step) {
            simulation.groups = {groups.data() + i, groups.data() + i + step};
            simulation.finds_races = simulation.finds_unwritten = uses_local_memory;
            gap_.clear();
            if (!search(seconds, false, has_fault)) found.faults.clear();
            if (uses_local_memory && !simulation.finds_races)
                gap_ = "the data that a group reads is too large for a search for races; try a smaller input";
            if (uses_local_memory && !simulation.finds_unwritten)
                gap_ = "Oclgrind cannot follow unwritten values through this kernel";
            if (found.gap.empty()) found.gap = gap_;
            // An early read of unwritten memory may be one side of a race, which Oclgrind reports only later.
            found.is_out_of_time =
                last_.output.is_out_of_time && found.faults.size() == (found.find(Fault::unwritten) != nullptr ? 1 : 0);
        }
        if (!obstacle.empty() || !found.faults.empty()) found.gap = obstacle;
        if (!found.faults.empty() && may_stem_from_stand_ins(found, seconds))
            return {{}, {}, "Oclgrind lacks the functions of groups and sub-groups that steer this kernel"};
        if (found.find(Fault::race) != nullptr) look_for_wrong_fence(found, seconds);
        return found;
    }

    bool has_small_regions() const noexcept {
        return launch_.regions.find_if([](const Ref<Region>& region) { return region->bytes > small_region; }) ==
               nullptr;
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
        bool found = search(patience(), true, has_access);
        if (!found && is_inside && !last_.output.is_out_of_time) {
            shown = {(at + access.size + alignment - 1) / alignment * alignment, bytes};
            found = search(patience(), true, has_access);
        }
        // Alone, the group may touch another element, as when it appends to a list. One line for all of them will do.
        shown = {0, 0};
        at_any_offset = true;
        if (!found && !last_.output.is_out_of_time) search(patience(), true, has_access);
        show_all();
        return place;
    }

    /// The two places of a race among `groups`, in local memory or in `region`; empty if there is none.
    std::string find_race(const List<Range>& groups, std::size_t region) {
        simulation.groups = groups;
        simulation.finds_races = true;
        simulation.finds_unwritten = false;
        std::string places;
        search(patience(), true, [&](const Simulation::Outcome& outcome) {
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
        search(patience(), true, [&](const Simulation::Outcome& outcome) {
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
    using Fault = SimulatedFault::Kind;

    static constexpr std::size_t alignment = Simulation::alignment, margin = 32 << 10, small_region = 256 << 10,
                                 widest_window = 2 << 20, most_for_races = 4 << 20, most_as_text = 256 << 20;

    void show_all() {
        shown_.clear();
        for (const Ref<Region>& region : launch_.regions) shown_.push_back({0, region->bytes});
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
    bool search(int seconds, bool is_known, FunctionRef<bool(const Simulation::Outcome&)> accepts) {
        constexpr int slow = 8;
        guess_windows();
        for (int round = 0; round < 3; ++round) {
            if (!run(seconds)) return false;
            if (accepts(last_)) return true;
            const Change change = cover_misses(last_);
            if (change == Change::none) return false;
            if (change == Change::too_wide || last_.output.is_out_of_time) break;
        }
        gap_ = "its groups read all over very large buffers; try a smaller input";
        if (total_bytes() > most_as_text) return false;
        const bool is_small = total_bytes() <= most_for_races;
        simulation.finds_races = simulation.finds_races && is_small;
        for (const bool on_zeros : {true, false}) {
            if (on_zeros && is_small) continue;
            for (std::size_t i = 0; i < shown_.size(); ++i) {
                Window& window = simulation.windows[i] = window_for(i, 0, launch_.regions[i]->bytes);
                window.is_blank = window.is_blank || (on_zeros && window.end - window.first > small_region);
            }
            if (!run(!on_zeros && !is_small ? (std::max)(slow, seconds) : seconds)) return false;
            const bool accepted = accepts(last_);
            if (accepted == is_known || !on_zeros) return accepted;
        }
        return false;
    }

    /// Sets `last_` and `gap_`, after trying other stand-ins where Oclgrind fails. False if it cannot help.
    bool run(int seconds) {
        std::string first_error;
        while (obstacle.empty()) {
            last_ = simulation.run(program_, seconds);
            const OclgrindOutput& output = last_.output;
            gap_ = output.is_out_of_time ? "Oclgrind has run out of time; try a smaller input"
                   : output.has_finished ? ""
                                         : "Oclgrind has stopped early";
            const std::size_t fatal = output.log.find("OCLGRIND FATAL ERROR");
            if (output.is_out_of_time || (last_.has_started && fatal == npos)) return true;
            std::string_view error = output.log;
            error.remove_prefix(fatal != npos                ? error.find('\n', fatal) + 1
                                : contains(error, "error: ") ? error.find("error: ") + 7
                                                             : 0);
            error = trimmed(error);
            if (first_error.empty() || last_.has_started)
                first_error = join({"Oclgrind cannot run the kernel: ", valid_utf8(take_until(error, '\n'))});
            if (simulation.adapt_to(output.log)) continue;
            // The search for unwritten values knows fewer instructions than the rest of Oclgrind.
            if (last_.has_started && std::exchange(simulation.finds_unwritten, false)) continue;
            (last_.has_started ? gap_ : obstacle) = first_error;
            return last_.has_started;
        }
        return false;
    }

    /// Whether the kernel may have gone astray only because a stand-in has guessed a value, or has made a sub-group
    /// wait for the others.
    bool may_stem_from_stand_ins(const SimulatedSample& found, int seconds) {
        const Recipe& recipe = simulation.recipe();
        if (found.find(Fault::divergence) != nullptr && recipe.mentions("sub_group_barrier")) return true;
        if (recipe.units.find_if([](const Recipe::Unit& unit) { return may_need_guesses(unit.text); }) == nullptr)
            return false;
        std::size_t steered[2] = {};
        for (const bool marks_guesses : {true, false}) {
            simulation.marks_guesses = marks_guesses;
            simulation.finds_unwritten = true;
            const bool has_run = run(seconds) && simulation.finds_unwritten;
            simulation.marks_guesses = false;
            if (!has_run) return true;
            // What comes after the fault cannot have caused it.
            for (const OclgrindReport& report : last_.reports) {
                if (report.kind != Kind::unwritten && fault_in(report)) break;
                steered[marks_guesses ? 1 : 0] += report.steers ? 1U : 0U;
            }
            if (steered[1] == 0) return false;
        }
        return steered[1] > steered[0];
    }

    /// If a race goes away once all barriers order local memory, none is missing, but one has the wrong flag.
    void look_for_wrong_fence(SimulatedSample& found, int seconds) {
        SimulatedFault fault = *found.find(Fault::race);
        simulation.adds_local_fences = true;
        const bool has_run = simulation.recipe().mentions("barrier") && run(seconds) && gap_.empty();
        simulation.adds_local_fences = false;
        const auto is_race = [](const OclgrindReport& report) {
            return report.kind == Kind::race && report.space == Space::local_memory;
        };
        if (!has_run || last_.reports.find_if(is_race) != nullptr) return;
        List<std::size_t> lines;
        std::string barriers;
        for (const OclgrindReport& report : last_.reports) {
            if (Signal{report.address} != Signal::barrier_without_local_fence || lines.contains(report.actors[0].line))
                continue;
            lines.push_back(report.actors[0].line);
            barriers += simulation.place_of(report.actors[0], true).text();
        }
        if (!lines.empty()) found.faults.push_back({Fault::fence, fault.report, barriers + fault.places});
    }

    std::string places_of(const OclgrindReport& report) const {
        const bool is_divergence = report.kind == Kind::divergence;
        std::string places = simulation.place_of(report.actors[0], is_divergence).text();
        OclgrindReport::Actor other = report.actors[1];
        if (is_divergence) other.group = report.actors[0].group;
        return other.line == 0 && !other.is_item ? places : places + simulation.place_of(other).text();
    }

    /// What a report is a sign of, if it is of a kind that correct kernels never draw.
    std::optional<Fault> fault_in(const OclgrindReport& report) const {
        if (report.kind == Kind::divergence) return Fault::divergence;
        if (report.kind == Kind::unwritten) {
            // A vector of three is stored as one of four.
            const bool may_be_padding = report.stores_vector && (report.region == npos ||
                                                                 launch_.regions[report.region]->meaningful.size() > 1);
            return may_be_padding ? std::optional<Fault>() : Fault::unwritten;
        }
        if (report.space != Space::global_memory) return report.kind == Kind::race ? Fault::race : Fault::overrun;
        const Signal signal{report.address};
        if (report.kind == Kind::race) return std::nullopt;
        if (signal == Signal::failed_assertion) return Fault::assertion;
        if (signal >= Signal::sampler_for_reals && signal <= Signal::read_outside_image) return Fault::image_read;
        if (report.region == npos) return Fault::overrun;
        const auto end = static_cast<std::size_t>(report.offset) + report.size;
        return report.offset < 0 || end > launch_.regions[report.region]->bytes ? Fault::stray : std::optional<Fault>();
    }

    /// The first fault of each kind. After a read that has missed its window, the work-items go on with a false value,
    /// so nothing later counts. After one outside the data only races do, which Oclgrind reports late.
    List<SimulatedFault> sound_faults(const List<OclgrindReport>& reports) const {
        SimulatedSample found;
        bool has_false_values = false;
        for (const OclgrindReport& report : reports) {
            const std::optional<Fault> kind = fault_in(report);
            const bool is_global_read = report.kind == Kind::read && report.space == Space::global_memory;
            if (is_global_read && !kind) break;
            if (kind && found.find(*kind) == nullptr && (!has_false_values || kind == Fault::race))
                found.faults.push_back({*kind, report, places_of(report)});
            has_false_values = has_false_values || is_global_read;
        }
        return found.faults;
    }

    const RecordedLaunch& launch_;
    const std::string program_;
    List<ByteSet::Run> shown_;  // For each region, the part that its window may cover.
    Simulation::Outcome last_;
    std::string gap_;  // Why the last run has not shown all that it could; empty if it has.
};

}  // namespace detail
CLWRAP_IMPL_END
