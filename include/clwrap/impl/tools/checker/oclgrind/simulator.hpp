#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <utility>

#include "clwrap/impl/tools/checker/oclgrind/simulation.hpp"

CLWRAP_IMPL_BEGIN
namespace detail {

/// What the simulation of some typical groups has shown.
struct SimulatedSample {
    List<OclgrindReport> faults;  // The first of each kind, with its places.
    std::string weak_barriers;    // The places of barriers that would prevent the race, if they had another flag.
    std::string printed;          // By the kernel's printf.
    std::string gap;              // Why some of the checks have not run to their end; empty if all have.
    bool is_out_of_time = false;

    const OclgrindReport* find(Simulated fault) const {
        return faults.find_if([&](const OclgrindReport& report) { return report.fault == fault; });
    }
};

/// Puts questions about one launch to Oclgrind. It finds the windows that a Simulation needs by trying: an access
/// outside a window is reported with its address, and the next run has a window that covers it.
class Simulator {
public:
    Simulator(const KernelState& kernel, const RecordedLaunch& launch)
        : simulation(kernel, launch), kernel_(kernel), launch_(launch) {}

    Simulation simulation;     // As it ran last.
    SimulatedSample surveyed;  // By the last survey().

    /// Whether Oclgrind may help with this launch.
    bool is_available() {
        if (!program_.empty() || !obstacle_.empty()) return obstacle_.empty();
        program_ = find_oclgrind();
        if (program_.empty()) obstacle_ = oclgrind_is_missing;
        if (!kernel_.signature.known) obstacle_ = "the driver does not give the kernel's parameters";
        if (Variable("CLWRAP_OCLGRIND").is_off()) obstacle_ = "CLWRAP_OCLGRIND is off";
        return obstacle_.empty();
    }

    /// A small launch gets the time that it needs, once it is known to end.
    bool is_small_launch() const noexcept { return launch_.range.global.product() <= 4096; }
    int patience() const noexcept { return is_small_launch() ? 30 : 3; }

    bool has_small_regions() const noexcept {
        return launch_.regions.find_if([](const Ref<Region>& region) { return region->bytes > small_region; }) ==
               nullptr;
    }

    /// Why a search has found nothing.
    std::string excuse() const {
        return !obstacle_.empty() ? obstacle_ : !gap_.empty() ? gap_ : "Oclgrind does not meet the fault there";
    }

    /// Looks for faults in `groups`. Each process gets `seconds` of the processor.
    void survey(const List<Range>& groups, bool uses_local_memory, int seconds) {
        SimulatedSample& found = surveyed = {};
        if (groups.empty() && is_available()) obstacle_ = "its groups are uneven or not known";
        // Groups that get the same windows share a process.
        const std::size_t step = has_small_regions() ? groups.size() : 1;
        for (std::size_t i = 0; i < groups.size() && found.faults.empty() && !found.is_out_of_time; i += step) {
            simulation.groups = {groups.data() + i, groups.data() + i + step};
            simulation.checks = {uses_local_memory, uses_local_memory};
            gap_.clear();
            if (!search(seconds, false, [this] { return take_faults(); })) found.faults.clear();
            if (uses_local_memory && !simulation.checks.races)
                gap_ = "the data that a group reads is too large for a search for races; try a smaller input";
            if (uses_local_memory && !simulation.checks.unwritten)
                gap_ = "Oclgrind cannot follow unwritten values through this kernel";
            if (found.gap.empty()) found.gap = gap_;
            // An early read of unwritten memory may be one side of a race, which Oclgrind reports only later.
            found.is_out_of_time = simulation.output.is_out_of_time &&
                                   found.faults.size() == (found.find(Simulated::unwritten) != nullptr ? 1 : 0);
        }
        if (!obstacle_.empty() || !found.faults.empty()) found.gap = obstacle_;
        if (!found.faults.empty() && may_stem_from_stand_ins(seconds))
            found = {{}, {}, {}, "Oclgrind lacks the functions of groups and sub-groups that steer this kernel"};
        if (found.find(Simulated::race) != nullptr) look_for_weak_barriers(seconds);
    }

    /// The place where `group` reads or writes `spot`; empty if that cannot be found. Of several writes, it is the
    /// last.
    std::string find_access(const Range& group, const Spot& spot, bool writes) {
        simulation.groups = {group};
        simulation.checks = {};
        std::string place;
        bool at_any_offset = false;
        const auto has_access = [&] {
            const OclgrindReport* match = nullptr;
            for (const OclgrindReport& report : simulation.reports) {
                if (report.kind != (writes ? Kind::write : Kind::read) || report.region != spot.region) continue;
                const bool overlaps = report.offset < spot.offset + static_cast<std::int64_t>(spot.size) &&
                                      spot.offset < report.offset + static_cast<std::int64_t>(report.size);
                if (at_any_offset && match != nullptr && match->actors[0].line != report.actors[0].line) return false;
                if (((spot && overlaps) || at_any_offset) && (match == nullptr || writes)) match = &report;
            }
            if (match != nullptr && match->actors[0].line != 0)
                place = simulation.place_of(match->actors[0], at_any_offset && group.has_local);
            return match != nullptr;
        };
        // Oclgrind reports an access within the region only if that part of it is kept out of the window.
        const std::size_t bytes = launch_.regions[spot.region]->bytes, at = static_cast<std::size_t>(spot.offset);
        const bool is_inside = launch_.regions[spot.region]->holds(spot.offset);
        const auto finds_with = [&](std::size_t first, std::size_t end) {
            limited_region_ = spot.region;
            limit_ = {first, end};
            const bool is_over = search(patience(), true, has_access) || simulation.output.is_out_of_time;
            limited_region_ = npos;
            return is_over;
        };
        if (spot && finds_with(0, is_inside ? at : bytes)) return place;
        if (spot && is_inside && finds_with((at + spot.size + alignment - 1) / alignment * alignment, bytes))
            return place;
        // Alone, the group may touch another element, as when it appends to a list. One line for all of them will do.
        at_any_offset = true;
        finds_with(0, 0);
        return place;
    }

    /// Why results in `region` vary; empty if `groups` do not show it. With `is_race`, the two places of a race there
    /// or in local memory. Else the place where a value that nothing has set is stored there, or decides a branch or an
    /// address. Oclgrind also says that of some correct kernels, so it can only explain a fault that is known.
    std::string find_cause(const List<Range>& groups, std::size_t region, bool is_race) {
        simulation.groups = groups;
        simulation.checks = {is_race, !is_race, !is_race};
        std::string places;
        search(patience(), true, [&] {
            for (const OclgrindReport& report : simulation.reports) {
                // After a read that has missed the data, the work-items go on with a false value.
                if (!places.empty() || (!is_race && report.is_global_read())) break;
                if (report.kind == (is_race ? Kind::race : Kind::unwritten) &&
                    (report.region == region || report.region == npos))
                    places = places_of(report);
            }
            return !places.empty() || !(simulation.checks.races || simulation.checks.unwritten);
        });
        if (places.empty()) simulation.checks.unset_variables = false;  // A saved launch is to show no false alarm.
        return places;
    }

    /// Gives the simulation all the data, unless it then could not look for the races that it is meant to.
    void widen_windows() {
        if (simulation.checks.races && !simulation.windows.empty() && total_bytes() > most_for_races) return;
        simulation.windows.clear();
        for (const Ref<Region>& region : launch_.regions) simulation.windows.push_back({0, region->bytes});
    }

private:
    using Kind = OclgrindReport::Kind;
    using Space = OclgrindReport::Space;
    using Window = Simulation::Window;

    static constexpr std::size_t alignment = Simulation::alignment, margin = 32 << 10, small_region = 256 << 10,
                                 widest_window = 2 << 20, most_for_races = 4 << 20, most_as_text = 256 << 20;

    std::size_t total_bytes() const noexcept {
        std::size_t total = 0;
        for (const Ref<Region>& region : launch_.regions) total += region->bytes;
        return total;
    }

    /// The part of a region that its window may cover.
    Interval shown(std::size_t region) const noexcept {
        return region == limited_region_ ? limit_ : Interval{0, launch_.regions[region]->bytes};
    }

    /// The window on a region for these bytes and a margin, within what may be shown of it.
    Window window_for(std::size_t region, std::size_t first, std::size_t end) const noexcept {
        first = (std::max)((first - (std::min)(first, margin)) / alignment * alignment, shown(region).first);
        end = (std::min)((end + margin) / alignment * alignment, shown(region).end);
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

    /// Moves the windows over the data that the last run has missed, and returns their size; 0 if it has missed none. A
    /// missed write matters only as noise in a log that was cut off.
    std::size_t cover_misses() {
        bool has_moved = false;
        std::size_t total = 0;
        for (std::size_t i = 0; i < simulation.windows.size(); ++i) {
            std::size_t first = npos, end = 0;
            for (const OclgrindReport& report : simulation.reports) {
                const auto at = static_cast<std::size_t>(report.offset);
                if (report.region != i || report.offset < 0 || at < shown(i).first || at + report.size > shown(i).end ||
                    !(report.kind == Kind::read || (report.writes() && !simulation.output.has_finished)))
                    continue;
                first = (std::min)(first, at);
                end = (std::max)(end, at + report.size);
            }
            Window& window = simulation.windows[i];
            if (first != npos) {
                const Window both = window_for(i, (std::min)(first, window.first), (std::max)(end, window.end));
                window = both.end - both.first <= widest_window ? both : window_for(i, first, end);
                has_moved = true;
            }
            total += window.end - window.first;
        }
        return has_moved ? total : 0;
    }

    /// Runs the simulation until `accepts` takes a run, or the groups have had all the data that they read.
    ///
    /// Where no small windows will do, a run on zeros comes first, since it is quick. Its faults may be false, so
    /// unless the fault `is_known`, they only decide whether the slow run on all the data is worth its time.
    bool search(int seconds, bool is_known, FunctionRef<bool()> accepts) {
        constexpr int slow = 8;
        guess_windows();
        for (int round = 0; round < 3; ++round) {
            if (!run(seconds)) return false;
            if (accepts()) return true;
            const std::size_t needed = cover_misses();
            if (needed == 0) return false;
            if (needed > most_for_races || simulation.output.is_out_of_time) break;
        }
        gap_ = "its groups read all over very large buffers; try a smaller input";
        if (total_bytes() > most_as_text) return false;
        const auto run_on_all = [&](bool on_zeros, int limit) {
            for (std::size_t i = 0; i < simulation.windows.size(); ++i) {
                Window& window = simulation.windows[i] = window_for(i, 0, launch_.regions[i]->bytes);
                window.is_blank = window.is_blank || (on_zeros && window.end - window.first > small_region);
            }
            return run(limit);
        };
        if (total_bytes() <= most_for_races) return run_on_all(false, seconds) && accepts();
        simulation.checks.races = false;
        if (!run_on_all(true, seconds)) return false;
        if (accepts() == is_known) return is_known;
        return run_on_all(false, (std::max)(slow, seconds)) && accepts();
    }

    /// Runs it and sets `gap_`, after trying other stand-ins where Oclgrind fails. False if it cannot help.
    bool run(int seconds) {
        std::string first_error;
        while (is_available()) {
            const bool has_started = simulation.run(program_, seconds);
            const OclgrindOutput& output = simulation.output;
            gap_ = output.is_out_of_time ? "Oclgrind has run out of time; try a smaller input"
                   : output.has_finished ? ""
                                         : "Oclgrind has stopped early";
            const std::size_t fatal = output.log.find("OCLGRIND FATAL ERROR");
            if (output.is_out_of_time || (has_started && fatal == npos)) return true;
            std::string_view error = output.log;
            error.remove_prefix(fatal != npos                ? error.find('\n', fatal) + 1
                                : contains(error, "error: ") ? error.find("error: ") + 7
                                                             : 0);
            error = trimmed(error);
            if (first_error.empty() || has_started)
                first_error = join({"Oclgrind cannot run the kernel: ", valid_utf8(take_until(error, '\n'))});
            if (simulation.adapt_to_failure()) continue;
            // The search for unwritten values knows fewer instructions than the rest of Oclgrind.
            if (has_started && std::exchange(simulation.checks.unwritten, false)) continue;
            (has_started ? gap_ : obstacle_) = first_error;
            return has_started;
        }
        return false;
    }

    /// Gives the survey the first fault of each kind in the last run, and returns whether there are any. After a read
    /// that has missed its window, the work-items go on with a false value, so nothing later counts. After one outside
    /// the data only races do, which Oclgrind reports late.
    bool take_faults() {
        surveyed.faults.clear();
        surveyed.printed = simulation.output.printed;
        bool has_false_values = false;
        for (const OclgrindReport& report : simulation.reports) {
            if (report.is_global_read() && report.fault == Simulated::none) break;
            if (report.fault != Simulated::none && surveyed.find(report.fault) == nullptr &&
                (!has_false_values || report.fault == Simulated::race))
                surveyed.faults.push_back(report).places = places_of(report);
            has_false_values = has_false_values || report.is_global_read();
        }
        return !surveyed.faults.empty();
    }

    /// Whether the kernel may have gone astray only because a stand-in has guessed a value, or has made a sub-group
    /// wait for the others.
    bool may_stem_from_stand_ins(int seconds) {
        const Recipe& recipe = kernel_.program->recipe;
        if (surveyed.find(Simulated::divergence) != nullptr && recipe.mentions("sub_group_barrier")) return true;
        if (!may_need_guesses(recipe)) return false;
        // How often unset values steer the kernel before the fault, which is all that can have caused it; npos if that
        // is not known.
        const auto count_steering = [&](bool marks_guesses) {
            simulation.checks.unwritten = true;
            simulation.checks.guesses = marks_guesses;
            const bool has_run = run(seconds) && simulation.checks.unwritten;
            simulation.checks.guesses = false;
            std::size_t count = 0;
            for (const OclgrindReport& report : simulation.reports) {
                if (report.kind != Kind::unwritten && report.fault != Simulated::none) break;
                count += report.steers ? 1U : 0U;
            }
            return has_run ? count : npos;
        };
        const std::size_t with_guesses = count_steering(true);
        if (with_guesses == 0 || with_guesses == npos) return with_guesses == npos;
        const std::size_t without = count_steering(false);
        return without == npos || with_guesses > without;
    }

    /// If a race goes away once all barriers order local memory, none is missing, but one has the wrong flag.
    void look_for_weak_barriers(int seconds) {
        simulation.checks.local_fences = true;
        const bool has_run = kernel_.program->recipe.mentions("barrier") && run(seconds) && gap_.empty();
        simulation.checks.local_fences = false;
        if (!has_run) return;
        List<std::size_t> lines;
        for (const OclgrindReport& report : simulation.reports) {
            if (report.kind == Kind::race && report.space == Space::local_memory) return surveyed.weak_barriers.clear();
            if (Signal{report.address} != Signal::barrier_without_local_fence || lines.contains(report.actors[0].line))
                continue;
            lines.push_back(report.actors[0].line);
            surveyed.weak_barriers += simulation.place_of(report.actors[0], true);
        }
    }

    std::string places_of(const OclgrindReport& report) const {
        const bool is_divergence = report.kind == Kind::divergence;
        const std::string first = simulation.place_of(report.actors[0], is_divergence);
        OclgrindReport::Actor other = report.actors[1];
        if (is_divergence) other.group = report.actors[0].group;
        return first + (other.line == 0 && !other.is_item ? "" : simulation.place_of(other, false));
    }

    const KernelState& kernel_;
    const RecordedLaunch& launch_;
    std::string program_;
    std::string obstacle_;               // Why Oclgrind cannot help with this launch; empty while it may.
    std::string gap_;                    // Why the last run has not shown all that it could; empty if it has.
    std::size_t limited_region_ = npos;  // The one of which only `limit_` may be shown.
    Interval limit_{};
};

}  // namespace detail
CLWRAP_IMPL_END
