#pragma once

#include <algorithm>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <utility>

#include "clwrap/impl/tuning/local_sizes.hpp"

CLWRAP_COMMAND_BEGIN
namespace detail {

/// Looks for the fastest local size of one kernel for one range on one device, from the times of the program's own
/// launches. It follows a range whose size keeps changing a little.
///
/// A trial is four timed launches in a row, of which the third takes a candidate, and the others the best so far.
/// Trials are paid for from a budget, which grows by a small share of the time that the kernel takes and a larger share
/// of what has been saved. Until the first trial, the host's clock stands in for the kernel's time.
///
/// The local sizes here are wanted ones; see TunedRange. Zeros stand for the fixed rule.
class ShapeSearch final : public Counted {
public:
    explicit ShapeSearch(const TunedRange& range) : range_(range) { set_best(first_ = first_choice()); }

    const TunedRange& range() const noexcept { return range_; }
    const Triple& best() const noexcept { return best_; }
    const Shape& shape() const noexcept { return shape_; }
    bool is_settled() const noexcept { return settled_; }
    /// It has followed the range to its size, and that has had few launches.
    bool is_changing() const noexcept { return is_changing_; }
    /// Whether trials have shown anything that is worth storing.
    bool has_learnt() const noexcept { return !(best_ == first_) || (settled_ && (restored_ || trials_ != 0)); }

    /// Takes what another search has found, if the kernel can run in it.
    void restore(const Triple& wanted, bool settled) noexcept {
        if (wanted.product() > range_.most) return;
        settled_ = settled;
        restored_ = true;
        set_best(wanted);
    }

    /// Moves on to a near size, unless the present one has been launched often or the two take turns. `repeated` is the
    /// number of launches that count_launches() has yet to get.
    bool follow(const Triple& size, std::uint32_t repeated = 0) noexcept {
        if (launches_ + repeated - moved_at_ > few_launches || size == previous_size_ || !range_.is_near(size))
            return false;
        previous_size_ = std::exchange(range_.size, size);
        moved_at_ = launches_ + repeated;
        is_changing_ = true;
        const Triple old_first = std::exchange(first_, first_choice());
        set_best(best_ == old_first ? first_ : best_);
        return true;
    }

    void count_launches(std::uint64_t count) noexcept { launches_ += count; }

    /// The plan for the next launch. `commands` is the number that its queue has had.
    Planner::Plan next(std::uint64_t commands, bool may_time) {
        if (++launches_ == 1) {
            started_ = std::chrono::steady_clock::now();
            commands_at_start_ = commands;
        }
        if (is_changing_ && launches_ - moved_at_ > few_launches) {
            is_changing_ = false;
            set_best(best_);
        }
        if (may_time && !settled_ && launches_ >= next_look_) {
            const double wait = look(commands);
            if (wait <= 0 && !settled_) {
                const Shape shape = is_candidates_turn() ? shape_of(untried_.front()) : shape_;
                samples_[sample_count_] = {{}, {}, items(), 1 + shape.tails(range_.size)};
                sampled_at_ = launches_;
                return {shape, true, 0};
            }
            next_look_ = launches_ + 1 + static_cast<std::uint64_t>(std::clamp(wait - 1, 0.0, 1e9));
        }
        const std::uint64_t repeats = settled_ ? UINT32_MAX : next_look_ - (std::min)(next_look_, launches_ + 1);
        return {shape_, false, avoids_compiles() ? 0 : static_cast<std::uint32_t>(repeats)};
    }

    void timed(const EventRef& first, const EventRef& last) {
        samples_[sample_count_].first = first;
        samples_[sample_count_++].last = last;
    }

    /// The driver has not taken the last plan's shape. If that was the best one, the search gives up.
    void refused() noexcept {
        if (is_candidates_turn()) {
            budget_ -= trial_cost();
            untried_.erase(untried_.begin());
        } else {
            shape_ = shape_ == range_.by_rule() ? Shape() : range_.by_rule();
            best_ = fixed_rule;
            untried_.clear();
        }
        settled_ = untried_.empty();
        drop_samples();
    }

private:
    static constexpr Triple fixed_rule{{0, 0, 0}};
    static constexpr std::uint64_t few_launches = 4;
    static constexpr std::uint64_t first_timed_launch = 11;  // No trial can pay for itself in a run of ten.
    static constexpr std::size_t trial_launches = 4;
    // Times are in nanoseconds.
    static constexpr double launch_cost = 5e3;  // For the host. No launch counts as shorter.
    static constexpr double timing_noise = 1e3;
    static constexpr double timing_cost = 8e3, timing_cost_on_second_queue = 50e3;  // See add_timed_steps().
    static constexpr double compile_cost = 2e8;  // See Quirks::compiles_each_local_size.
    static constexpr double share_of_used = 0.02, share_of_saved = 0.3;

    struct Sample {
        EventRef first, last;
        double items = 0;
        std::size_t parts = 0;
    };

    const Quirks& quirks() const noexcept { return range_.device->quirks; }
    double items() const noexcept { return static_cast<double>(range_.size.product()); }
    bool is_measured() const noexcept { return best_time_ != 0; }
    /// Below 13 us the times are mostly those of the events. A changing range must also afford tails at most sizes.
    double shortest_tuned() const noexcept { return is_changing_ ? 50e3 : 13e3; }
    bool is_too_short() const noexcept { return is_measured() && first_time_ * items() < shortest_tuned(); }
    bool avoids_compiles() const noexcept {
        return is_changing_ && range_.may_split && quirks().compiles_each_local_size;
    }
    /// Only the kernel's real time may pay for a compile, so where there is one the first trial has no candidate.
    bool has_candidate() const noexcept { return is_measured() || !quirks().compiles_each_local_size; }
    bool is_candidates_turn() const noexcept { return sample_count_ == 2 && has_candidate(); }

    // Shapes.

    Triple first_choice() const noexcept {
        const bool is_row = range_.dimensions == 1;
        if (!quirks().chooses_groups_along_rows || (is_row && !range_.facts->may_loop)) return fixed_rule;
        const Triple guess = range_.guess(range_.facts->dimensions_along_memory);
        return is_row && guess.at[0] == TunedRange::full_group ? fixed_rule : guess;
    }

    Shape shape_of(Triple wanted) const noexcept {
        if (avoids_compiles()) {
            // Groups that divide each size would each be compiled. A small range is not worth a second launch.
            if (wanted.has_zero()) {
                wanted = {{1, 1, 1}};
                if (range_.size.product() > groups_worth_a_launch(*range_.device))
                    wanted.at[range_.size.at[0] >= 64 ? 0 : 1] = 64;
            }
            for (std::size_t axis = 0; axis < 3; ++axis) {
                if (wanted.at[axis] > range_.longest_along(axis)) wanted.at[axis] = 1;
            }
            if (wanted.product() <= range_.most) return {Shape::Kind::groups_and_tails, wanted};
        }
        if (wanted.has_zero() || wanted.product() > range_.most) return range_.by_rule();
        return range_.fit(wanted, !(wanted == first_) && !is_too_short());
    }

    void set_best(const Triple& wanted) noexcept { shape_ = shape_of(best_ = wanted); }

    // When to try.

    /// Judges a trial that has ended. Returns how many launches are to pass untimed, from this one on.
    double look(std::uint64_t commands) {
        if (sample_count_ == trial_launches) {
            for (const Sample& sample : samples_) {
                // Asking costs a little, so a host that runs far ahead of the device asks less and less often.
                if (status_of(sample.last->handle.get()) > CL_COMPLETE)
                    return std::clamp(static_cast<double>(launches_ - sampled_at_) - 6, 1.0, 1024.0);
            }
            judge_trial();
        }
        if (sample_count_ != 0 || settled_) return 0;
        if (is_too_short()) return 1024;  // The range may grow.
        if (is_measured()) return launches_until_affordable();

        // The time since the first launch is at least that of the launches which the host has waited for. Without a
        // wait nothing can be learnt. Other commands have had their part of that time.
        const auto launches = static_cast<double>(launches_);
        const double elapsed =
            std::chrono::duration<double, std::nano>(std::chrono::steady_clock::now() - started_).count();
        if (elapsed < shortest_tuned() * launches) return (std::min)(launches, 1024.0);
        const double all_commands = static_cast<double>(commands) - static_cast<double>(commands_at_start_);
        const double income = share_of_used * elapsed / (std::max)(all_commands, launches);
        const double wait = (std::min)(trial_cost() / income - launches, launches);
        if (wait <= 0 && proposed_.empty()) propose_first();
        return wait;
    }

    /// What the next trial costs, however fast its candidate is.
    double trial_cost() const noexcept {
        return static_cast<double>(trial_launches * (1 + shape_.tails(range_.size))) *
                   (quirks().can_switch_timestamps ? timing_cost : timing_cost_on_second_queue) +
               (quirks().compiles_each_local_size && is_measured() ? compile_cost : 0);
    }

    /// Until the budget covers the next trial, and half a launch that its candidate may lose.
    double launches_until_affordable() noexcept {
        const double saved = (std::max)(first_time_ - best_time_, 0.0);
        const double income = (share_of_used * best_time_ + share_of_saved * saved) * items();
        budget_ += income * static_cast<double>(launches_ - std::exchange(paid_launches_, launches_));
        return (trial_cost() + best_time_ * items() / 2 - budget_) / income;
    }

    // Judging.

    void drop_samples() noexcept {
        for (Sample& sample : samples_) sample = {};
        sample_count_ = 0;
    }

    /// For each work-item; 0 if the driver gives none.
    double time_of(const Sample& sample) const noexcept {
        Timestamps times;
        if (times.read(*range_.device, sample.first->handle.get(), sample.last->handle.get()) != CL_SUCCESS ||
            times.duration() == 0)
            return 0;
        return (std::max)(static_cast<double>(times.duration()), static_cast<double>(sample.parts) * launch_cost) /
               sample.items;
    }

    CLWRAP_DETAIL_IMPL void judge_trial() {
        const double a = time_of(samples_[0]), b = time_of(samples_[1]), c = time_of(samples_[3]);
        const double shortest = (std::min)((std::min)(a, b), c), tried = time_of(samples_[2]);
        const double median = (std::max)((std::min)(a, b), (std::min)((std::max)(a, b), c));
        const bool had_candidate = has_candidate();
        budget_ -= trial_cost() + (std::max)(tried - median, 0.0) * items();
        drop_samples();
        if (shortest == 0 || tried == 0) {
            untried_.clear();
        } else {
            if (best_ == first_ || !is_measured()) first_time_ = median;
            best_time_ = median;
            if (had_candidate) judge_candidate(tried, shortest);
        }
        settled_ = untried_.empty();
    }

    CLWRAP_DETAIL_IMPL void judge_candidate(double tried, double shortest) {
        const Triple candidate = untried_.front(), previous = best_;
        untried_.erase(untried_.begin());
        ++trials_;
        // A CPU is shared with other programs, so its times vary more. So do those of a kernel whose work varies.
        const double least_gain = range_.device->type == DeviceType::cpu ? 0.15 : 0.04;
        const double margin = (std::max)(least_gain * shortest, timing_noise / items()) + best_time_ - shortest;
        // What the program would have without a search needs no margin, unless the next size may suit it less.
        const bool goes_back = candidate == first_ || candidate == fixed_rule;
        if (candidate == first_) first_time_ = tried;
        const bool wins =
            goes_back && !is_changing_ ? tried < best_time_ : tried < shortest - margin && !is_too_short();
        if (wins) {
            best_time_ = tried;
            set_best(candidate);
            win_is_unconfirmed_ = !goes_back;
        }
        if (wins && !goes_back) {
            for (; !untried_.empty(); untried_.pop_back()) proposed_.pop_back();
            if (tried < 0.8 * shortest && !previous.has_zero()) propose_same_step(previous);
            propose_neighbours(best_);
        }
        // A guess may have been wrong. A win may have been luck, or a launch with less work.
        if (!wins && trials_ == 1 && best_ == first_ && !(shape_ == range_.by_rule())) {
            untried_.insert(untried_.begin(), fixed_rule);
        } else if (win_is_unconfirmed_ && (best_time_ > first_time_ || (wins && untried_.empty()))) {
            win_is_unconfirmed_ = false;
            untried_.insert(untried_.begin(), first_);
        }
    }

    // Proposing.

    /// Where the subscripts have shown nothing, a square comes first: it does tolerably along any dimension.
    CLWRAP_DETAIL_IMPL void propose_first() {
        const unsigned along_memory = range_.facts->dimensions_along_memory;
        const Triple guess = range_.guess(along_memory);
        proposed_.push_back(shape_);
        if (best_ == first_ && along_memory == 1 && range_.dimensions > 1)
            propose(range_.dimensions == 2 ? Triple{{16, 16, 1}} : Triple{{16, 4, 4}});
        if (best_ == first_) propose(guess);
        propose_neighbours(best_.has_zero() ? guess : best_);
        settled_ = untried_.empty();
    }

    /// The step that led from `previous` to the best, once more.
    CLWRAP_DETAIL_IMPL void propose_same_step(const Triple& previous) {
        Triple wanted = best_;
        for (std::size_t axis = 0; axis < 3; ++axis)
            wanted.at[axis] = best_.at[axis] * best_.at[axis] / previous.at[axis];
        propose(wanted);
    }

    /// One dimension is halved, another is doubled, or both. Such a step at most doubles a kernel's time.
    CLWRAP_DETAIL_IMPL void propose_neighbours(const Triple& centre) {
        const auto step = [&](std::size_t halved, std::size_t doubled) {
            Triple wanted = centre;
            if (halved != npos) wanted.at[halved] /= 2;
            if (doubled != npos) wanted.at[doubled] *= 2;
            propose(wanted);
        };
        for (std::size_t halved = 0; halved < range_.dimensions; ++halved) {
            for (std::size_t doubled = 0; doubled < range_.dimensions; ++doubled) {
                if (doubled != halved) step(halved, doubled);
            }
        }
        for (std::size_t axis = 0; axis < range_.dimensions; ++axis) {
            step(npos, axis);
            step(axis, npos);
        }
    }

    /// Adds `wanted`, unless the kernel cannot run in it or its shape has been proposed.
    CLWRAP_DETAIL_IMPL void propose(const Triple& wanted) {
        if (wanted.has_zero() || wanted.product() > range_.most) return;
        const Shape shape = shape_of(wanted);
        if (proposed_.contains(shape)) return;
        proposed_.push_back(shape);
        untried_.push_back(wanted);
    }

    TunedRange range_;
    Triple first_{}, best_{};
    Shape shape_;  // Of `best_`, for the present size.

    Triple previous_size_{};
    std::uint64_t moved_at_ = 0;
    bool is_changing_ = false;

    List<Shape> proposed_;  // Those of `untried_` come last.
    List<Triple> untried_;  // The next one comes first.
    Sample samples_[trial_launches];
    std::size_t sample_count_ = 0, trials_ = 0;

    std::chrono::steady_clock::time_point started_;
    std::uint64_t commands_at_start_ = 0;
    std::uint64_t launches_ = 0, paid_launches_ = 0, sampled_at_ = 0, next_look_ = first_timed_launch;
    double first_time_ = 0, best_time_ = 0;  // For each work-item.
    double budget_ = 0;
    bool settled_ = false, restored_ = false, win_is_unconfirmed_ = false;
};

}  // namespace detail
CLWRAP_COMMAND_END
