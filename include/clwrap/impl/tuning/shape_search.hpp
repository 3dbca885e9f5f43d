#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>

#include "clwrap/impl/kernel/shape.hpp"

CLWRAP_IMPL_BEGIN
namespace detail {

/// Looks for the fastest shape of one kernel for one range on one device, from the times of the program's own launches.
///
/// One timed launch shows whether the kernel is long enough to gain anything. Trials follow. A trial is three launches
/// in a row: two in the best shape so far, and one in a candidate, which is one step from a shape that did well. Trials
/// are paid for from a budget, which grows by a small share of the time that the kernel takes and a larger share of
/// what has been saved.
class ShapeSearch final : public Counted {
public:
    /// What a search is for.
    struct Subject {
        std::size_t device;
        cl_uint dimensions;
        Triple size;
        bool may_split;

        bool operator==(const Subject& other) const noexcept {
            return size == other.size && device == other.device && dimensions == other.dimensions &&
                   may_split == other.may_split;
        }
    };

    /// `most` is the kernel's largest group.
    ShapeSearch(const Subject& searched, const DeviceState& device, std::size_t most)
        : subject(searched),
          device_(device),
          most_(most),
          first_(searched.may_split ? shape_by_rule(searched.size, most, device) : Shape()),
          best_(first_) {}

    const Subject subject;

    const Shape& best() const noexcept { return best_; }
    bool is_settled() const noexcept { return settled_; }
    /// Whether trials have shown anything that is worth storing.
    bool has_learnt() const noexcept { return !(best_ == first_) || (settled_ && (restored_ || trials_ != 0)); }

    /// Takes what an earlier run has found, if the kernel can run in it.
    void restore(const Shape& shape, bool settled) noexcept {
        const bool may_leave_tails = shape.kind == Shape::Kind::groups_and_tails && subject.may_split;
        for (std::size_t axis = 0; axis < 3; ++axis) {
            const std::size_t length = shape.local.at[axis];
            if (length == 0 || length > longest_along(axis)) return;
            if (subject.size.at[axis] % length != 0 && !may_leave_tails) return;
        }
        if (shape.local.product() > most_) return;
        best_ = shape;
        settled_ = settled;
        restored_ = true;
    }

    void count_launches(std::uint64_t count) noexcept { launches_ += count; }

    /// The plan for the next launch.
    Planner::Plan next() {
        ++launches_;
        if (samples_wanted_ != 0 && sample_count_ == samples_wanted_) {
            // Asking costs a little, so a host that runs far ahead of the device asks less and less often.
            if (status_of(samples_[sample_count_ - 1].last->handle.get()) > CL_COMPLETE)
                return untimed((std::min)(static_cast<double>(launches_ - sampled_at_) / 2, 1024.0));
            judge_samples();
        }
        if (settled_) return {best_};
        if (samples_wanted_ == 0) {
            const double launches_to_wait =
                best_time_ == 0 ? first_timed_launch - static_cast<double>(launches_) : launches_until_affordable();
            if (launches_to_wait > 0) return untimed((std::max)(launches_to_wait - 1, 0.0));
            samples_wanted_ = best_time_ == 0 ? 1 : 3;
        }
        sampled_at_ = launches_;
        return {is_candidates_turn() ? untried_.front().shape : best_, true, 0};
    }

    void timed(const EventRef& first, const EventRef& last) { samples_[sample_count_++] = {first, last}; }

    /// The driver has not taken the last plan's shape. If that was the best one, the kernel is left to the driver.
    void refused() noexcept {
        if (is_candidates_turn()) {
            budget_ -= trial_cost();
            untried_.erase(untried_.begin());
        } else {
            best_ = {};
            untried_.clear();
        }
        settled_ = untried_.empty();
        drop_samples();
    }

private:
    // Times are in nanoseconds.
    static constexpr double first_timed_launch = 11;  // An event would slow ten short launches by more than a tenth.
    static constexpr double event_cost = 11e3;        // To make and to read, on NVIDIA's driver.
    static constexpr double launch_cost = 5e3;        // For the host. No launch counts as shorter.
    static constexpr double shortest_tuned = 13e3;    // Below this the times are mostly those of the events themselves.
    static constexpr double timing_noise = 1e3;
    static constexpr double compile_cost = 2e8;  // See Quirks::compiles_each_local_size.
    static constexpr double share_of_used = 0.03, share_of_saved = 0.3;

    struct Candidate {
        Triple wanted;  // Zeros if the search is not to step on from it.
        Shape shape;    // The nearest to `wanted` that covers the range.
    };

    struct Sample {
        EventRef first, last;
    };

    bool on_cpu() const noexcept { return device_.type == DeviceType::cpu; }
    bool is_candidates_turn() const noexcept { return sample_count_ == 2; }
    std::size_t longest_along(std::size_t axis) const noexcept {
        return (std::min)(subject.size.at[axis], device_.max_items[axis]);
    }
    double parts_in(const Shape& shape) const noexcept { return 1.0 + static_cast<double>(shape.tails(subject.size)); }

    Planner::Plan untimed(double repeats) const {
        return {best_, false, static_cast<std::uint32_t>((std::min)(repeats, 1e9))};
    }

    // The budget.

    /// What the next trial costs, however fast its candidate is.
    double trial_cost() const noexcept {
        return event_cost * (2 * parts_in(best_) + parts_in(untried_.front().shape)) +
               (device_.quirks.compiles_each_local_size ? compile_cost : 0);
    }

    /// For each launch.
    double income() const noexcept {
        return share_of_used * best_time_ + share_of_saved * (std::max)(first_time_ - best_time_, 0.0);
    }

    void collect_income() noexcept {
        budget_ += income() * static_cast<double>(launches_ - paid_launches_);
        paid_launches_ = launches_;
    }

    /// How many launches must pass until the budget covers what the next trial is likely to lose at worst.
    double launches_until_affordable() noexcept {
        collect_income();
        const double launches_at_risk = trials_ != 0 ? 2 : 0.4;  // The first candidate is a safe one.
        return (trial_cost() + launches_at_risk * best_time_ - budget_) / income();
    }

    // Judging.

    void drop_samples() noexcept {
        for (Sample& sample : samples_) sample = {};
        sample_count_ = samples_wanted_ = 0;
    }

    /// 0 if the driver gives none.
    double time_of(const Sample& sample, const Shape& shape) const noexcept {
        Timestamps times;
        if (times.read(device_, sample.first->handle.get(), sample.last->handle.get()) != CL_SUCCESS ||
            times.duration() == 0)
            return 0;
        return (std::max)(static_cast<double>(times.duration()), parts_in(shape) * launch_cost);
    }

    void judge_samples() {
        const bool was_trial = samples_wanted_ == 3;
        const double usual = was_trial ? (std::min)(time_of(samples_[0], best_), time_of(samples_[1], best_))
                                       : time_of(samples_[0], best_);
        const double tried = was_trial ? time_of(samples_[2], untried_.front().shape) : 0;
        drop_samples();
        if (was_trial) {
            collect_income();
            budget_ -= trial_cost();
            // On another queue, an earlier sample may not have ended. The trial is then made again.
            if (usual != 0 && tried != 0) judge_trial(usual, tried);
        } else {
            best_time_ = first_time_ = usual;
            budget_ -= event_cost * parts_in(best_);
            proposed_.push_back(best_);
            if (usual != 0) propose_first();
        }
        if (first_time_ < shortest_tuned && best_ == first_) untried_.clear();
        // A win may have been luck, or a launch with less work. So the first shape gets another trial at the end, or
        // at once if the winner has turned out slower than that was.
        if (win_is_unconfirmed_ && (untried_.empty() || best_time_ > first_time_)) {
            untried_.insert(untried_.begin(), {{{0, 0, 0}}, first_});
            win_is_unconfirmed_ = false;
        }
        settled_ = untried_.empty();
    }

    void judge_trial(double usual, double tried) {
        const Candidate candidate = untried_.front();
        untried_.erase(untried_.begin());
        budget_ -= (std::max)(tried - usual, 0.0);
        if (best_ == first_) first_time_ = usual;
        if (candidate.shape == first_) first_time_ = tried;
        // A CPU is shared with other programs, so its times vary more.
        const double margin = (std::max)((on_cpu() ? 0.15 : 0.04) * usual, timing_noise);
        // The first shape needs no margin: it is what the program would have without tuning.
        const bool wins = tried < (candidate.shape == first_ ? usual : usual - margin);
        const bool was_first_trial = ++trials_ == 1;
        best_time_ = wins ? tried : usual;
        if (wins) {
            best_ = candidate.shape;
            win_is_unconfirmed_ = !(best_ == first_);
            untried_.clear();
        }
        if (!candidate.wanted.has_zero() && (wins || was_first_trial))
            propose_neighbours(candidate.wanted, tried < 1.2 * usual);
    }

    // Proposing.

    /// A square does tolerably whichever dimension the kernel's memory runs along, so it is the safe start.
    void propose_first() {
        Triple wanted = subject.dimensions == 1   ? Triple{{on_cpu() ? 256U : 128U, 1, 1}}
                        : subject.dimensions == 2 ? Triple{{16, 16, 1}}
                                                  : Triple{{16, 4, 4}};
        while (wanted.product() > most_ && most_ != 0) *std::max_element(wanted.at, wanted.at + 3) /= 2;
        if (!(best_ == first_)) wanted = best_.local;
        propose(wanted);
        if (untried_.empty()) propose_neighbours(wanted, true);
    }

    /// Those one step from `centre`: a dimension shrinks to a quarter, another grows fourfold, or both. Narrower and
    /// smaller groups can be many times as slow, so they follow only a `promising` one.
    void propose_neighbours(const Triple& centre, bool promising) {
        const auto step = [&](std::size_t shrunk, std::size_t grown) {
            Triple wanted = centre;
            std::size_t factor = 4;
            if (shrunk != npos) wanted.at[shrunk] /= (factor = (std::min)(factor, centre.at[shrunk]));
            if (grown != npos) wanted.at[grown] *= factor;
            if (factor > 1 && (promising || (shrunk != 0 && grown != npos))) propose(wanted);
        };
        for (std::size_t shrunk = 0; shrunk < subject.dimensions; ++shrunk) {
            for (std::size_t grown = 0; grown < subject.dimensions; ++grown) {
                if (grown != shrunk) step(shrunk, grown);
            }
        }
        for (std::size_t axis = 0; axis < subject.dimensions; ++axis) {
            step(npos, axis);
            step(axis, npos);
        }
    }

    /// Adds the shape for `wanted`, unless there is none or it has been proposed. That is groups which divide the range
    /// if they come near it, and else a split.
    void propose(const Triple& wanted) {
        if (wanted.product() > most_) return;
        Shape whole{Shape::Kind::groups}, split{Shape::Kind::groups_and_tails};
        std::size_t room = 1;  // What the earlier dimensions have left unused goes to the later ones.
        for (std::size_t axis = 0; axis < 3; ++axis) {
            room *= wanted.at[axis];
            std::size_t length = (std::min)(room / whole.local.product(), longest_along(axis));
            while (subject.size.at[axis] % length != 0) --length;
            whole.local.at[axis] = length;
            split.local.at[axis] = (std::min)(room / split.local.product(), longest_along(axis));
        }
        const bool is_near =
            2 * whole.local.product() > split.local.product() && 2 * whole.local.at[0] > split.local.at[0];
        if (!subject.may_split && 4 * whole.local.product() < split.local.product()) return;
        const Shape& shape = is_near || !subject.may_split ? whole : split;
        if (proposed_.contains(shape)) return;
        proposed_.push_back(shape);
        untried_.push_back({wanted, shape});
    }

    const DeviceState& device_;
    const std::size_t most_;
    const Shape first_;  // By the fixed rule.
    Shape best_;
    List<Shape> proposed_;
    List<Candidate> untried_;  // The next one comes first.
    Sample samples_[3];
    std::size_t sample_count_ = 0, samples_wanted_ = 0, trials_ = 0;
    std::uint64_t launches_ = 0, paid_launches_ = 0, sampled_at_ = 0;
    double first_time_ = 0, best_time_ = 0, budget_ = 0;
    bool settled_ = false, restored_ = false, win_is_unconfirmed_ = false;
};

}  // namespace detail
CLWRAP_IMPL_END
