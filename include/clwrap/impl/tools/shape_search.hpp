#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

#include "clwrap/impl/kernel/shape.hpp"

CLWRAP_IMPL_BEGIN
namespace detail {

/// Looks for the fastest shape of one kernel for one range on one device, from the times of the program's own launches.
///
/// A trial is three launches in a row: two in the best shape so far, and one in a candidate. Candidates are one step
/// from a shape that did well. Trials are paid for from a budget, which grows by a small share of the time that the
/// kernel takes and a larger share of what has been saved.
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
    bool has_learnt() const noexcept { return !(best_ == first_) || (settled_ && (restored_ || tried_.size() > 1)); }

    /// Takes what an earlier run has found, if the kernel can run in it.
    void restore(const Shape& shape, bool settled) noexcept {
        for (std::size_t axis = 0; axis < 3; ++axis) {
            const std::size_t length = shape.local.at[axis];
            if (length == 0 || length > subject.size.at[axis] || length > device_.max_items[axis]) return;
            if (subject.size.at[axis] % length != 0 &&
                (shape.kind != Shape::Kind::groups_and_tails || !subject.may_split))
                return;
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
        if (!settled_ && samples_wanted_ != 0 && sample_count_ == samples_wanted_) {
            if (status_of(samples_[sample_count_ - 1].last->handle.get()) > CL_COMPLETE) {
                // Asking costs a little, so a host that runs far ahead of the device asks less and less often.
                return {best_, false,
                        static_cast<std::uint32_t>((std::min<std::uint64_t>)((launches_ - sampled_at_) / 2, 1024))};
            }
            judge_samples();
        }
        if (settled_) return {best_};
        if (samples_wanted_ == 0) {
            const double launches_to_wait =
                best_time_ == 0 ? first_timed_launch - static_cast<double>(launches_) : launches_until_affordable();
            if (launches_to_wait > 0)
                return {best_, false, static_cast<std::uint32_t>((std::min)(launches_to_wait, 1e9))};
            samples_wanted_ = best_time_ == 0 ? 1 : 3;
        }
        sampled_at_ = launches_;
        return {sample_count_ == 2 ? untried_.front().shape : best_, true, samples_wanted_ == 1 ? 1U : 0U};
    }

    void timed(const EventRef& first, const EventRef& last) { samples_[sample_count_++] = {first, last}; }

    /// The driver has refused a shape, so the kernel is left to it.
    void give_up() noexcept {
        best_ = {};
        settle();
    }

private:
    // Times are in nanoseconds.
    static constexpr double first_timed_launch = 9;  // A kernel that is launched less often pays for no event.
    static constexpr double launch_cost = 5e3;       // For the host; a shorter kernel gains nothing.
    static constexpr double trial_cost = 1e4;        // For its events.
    static constexpr double compile_cost = 2.5e8;    // See Quirks::compiles_each_local_size.
    static constexpr double share_of_used = 0.04, share_of_saved = 0.3;

    struct Candidate {
        Triple wanted;  // Powers of two.
        Shape shape;    // The nearest to that which covers the range.
    };

    struct Sample {
        EventRef first, last;
    };

    double fixed_cost() const noexcept {
        return trial_cost + (device_.quirks.compiles_each_local_size ? compile_cost : 0);
    }
    double income() const noexcept { return share_of_used * best_time_ + share_of_saved * saved_; }

    void collect_income() noexcept {
        budget_ += income() * static_cast<double>(launches_ - paid_launches_);
        paid_launches_ = launches_;
    }

    /// How many launches must pass until the budget covers what the next trial might lose.
    double launches_until_affordable() noexcept {
        collect_income();
        const double risk = device_.type == DeviceType::cpu ? 2 : trials_ == 0 ? 0.4 : 1.5;
        return (fixed_cost() + risk * best_time_ - budget_) / income();
    }

    void settle() noexcept {
        settled_ = true;
        for (Sample& sample : samples_) sample = {};
    }

    /// The time of a sample, which has ended; 0 if the driver gives none.
    double time_of(const Sample& sample, const Shape& shape) const noexcept {
        Timestamps times;
        if (times.read(sample.first->handle.get(), sample.last->handle.get()) != CL_SUCCESS || times.duration() == 0)
            return 0;
        const double launches = shape.kind == Shape::Kind::groups_and_tails ? 1.0 + subject.dimensions : 1.0;
        return (std::max)(static_cast<double>(times.duration()), launches * launch_cost);
    }

    void judge_samples() {
        const bool was_trial = std::exchange(samples_wanted_, 0) == 3;
        sample_count_ = 0;
        const double first = time_of(samples_[0], best_);
        if (was_trial) {
            const double usual = (std::min)(first, time_of(samples_[1], best_));
            const double tried = time_of(samples_[2], untried_.front().shape);
            // On another queue, an earlier sample may not have ended. The trial is then made again.
            if (usual != 0 && tried != 0) judge_trial(usual, tried);
        } else {
            best_time_ = first;
            tried_.push_back(best_);
            propose_first();
        }
        for (Sample& sample : samples_) sample = {};
        // A win may have been luck, or lighter work, so the first shape gets one more chance.
        if (untried_.empty() && !(best_ == first_) && !std::exchange(checked_first_, true) && saved_ < best_time_)
            untried_.push_back({{{0, 0, 0}}, first_});
        if (untried_.empty() || best_time_ < 1.5 * launch_cost) settle();
    }

    void judge_trial(double usual, double tried) {
        const Candidate candidate = untried_.front();
        untried_.erase(untried_.begin());
        collect_income();
        budget_ -= fixed_cost() + (std::max)(0.0, tried - usual);
        // A CPU is shared with other programs, so its times vary more.
        const double margin = device_.type == DeviceType::cpu ? 0.85 : 0.96;
        const bool wins = tried < margin * usual && tried < best_time_;
        const bool was_first = ++trials_ == 1;
        best_time_ = wins ? tried : usual;
        if (wins) {
            saved_ = candidate.shape == first_ ? 0 : saved_ + usual - tried;
            best_ = candidate.shape;
            untried_.clear();
        }
        if (!candidate.wanted.has_zero() && (wins || was_first))
            propose_neighbours(candidate.wanted, wins || tried < 1.2 * usual);
    }

    /// A square does tolerably whichever dimension the kernel's memory runs along, so it is the safe start.
    void propose_first() {
        const std::size_t line = device_.type == DeviceType::cpu ? 256 : 64;
        const Triple start = subject.dimensions == 1   ? Triple{{line, 1, 1}}
                             : subject.dimensions == 2 ? Triple{{16, 16, 1}}
                                                       : Triple{{16, 4, 4}};
        const Triple wanted = best_ == first_ ? start : best_.local;
        propose(wanted);
        if (untried_.empty()) propose_neighbours(wanted, true);
    }

    /// Those one step from `centre`. Narrower and smaller groups can be many times as slow, so they follow only a
    /// `promising` one.
    void propose_neighbours(const Triple& centre, bool promising) {
        const std::size_t factor = subject.dimensions == 1 ? 2 : 4;
        const auto step = [&](std::size_t shrunk, std::size_t grown) {
            Triple wanted = centre;
            if (shrunk < 3) wanted.at[shrunk] /= factor;
            if (grown < 3) wanted.at[grown] *= factor;
            if (!wanted.has_zero() && (promising || (shrunk != 0 && grown < 3))) propose(wanted);
        };
        for (std::size_t shrunk = 0; shrunk < subject.dimensions; ++shrunk) {
            for (std::size_t grown = 0; grown < subject.dimensions; ++grown) {
                if (grown != shrunk) step(shrunk, grown);
            }
        }
        const auto longest = static_cast<std::size_t>(std::max_element(centre.at, centre.at + 3) - centre.at);
        step(longest, npos);
        step(npos, longest);
    }

    /// Adds the shape for `wanted`, unless there is none or it has been proposed.
    void propose(const Triple& wanted) {
        if (wanted.product() > most_) return;
        Shape whole{Shape::Kind::groups}, split{Shape::Kind::groups_and_tails};
        std::size_t room = 1;  // What the earlier dimensions have left unused goes to the later ones.
        for (std::size_t axis = 0; axis < 3; ++axis) {
            const std::size_t longest = (std::min)(subject.size.at[axis], device_.max_items[axis]);
            room *= wanted.at[axis];
            std::size_t length = (std::min)(room / whole.local.product(), longest);
            while (subject.size.at[axis] % length != 0) --length;
            whole.local.at[axis] = length;
            split.local.at[axis] = (std::min)(room / split.local.product(), longest);
        }
        const bool fits =
            2 * whole.local.product() > split.local.product() && 2 * whole.local.at[0] > split.local.at[0];
        if (!fits && !subject.may_split && 4 * whole.local.product() < split.local.product()) return;
        const Shape& shape = fits || !subject.may_split ? whole : split;
        if (std::find(tried_.begin(), tried_.end(), shape) != tried_.end()) return;
        tried_.push_back(shape);
        untried_.push_back({wanted, shape});
    }

    const DeviceState& device_;
    const std::size_t most_;
    const Shape first_;
    Shape best_;
    List<Shape> tried_;  // Or still to be tried.
    std::vector<Candidate> untried_;
    Sample samples_[3];
    std::size_t sample_count_ = 0, samples_wanted_ = 0, trials_ = 0;
    std::uint64_t launches_ = 0, paid_launches_ = 0, sampled_at_ = 0;
    double best_time_ = 0, saved_ = 0, budget_ = 0;  // `saved_` is for each launch.
    bool settled_ = false, restored_ = false, checked_first_ = false;
};

}  // namespace detail
CLWRAP_IMPL_END
