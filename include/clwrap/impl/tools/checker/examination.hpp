#pragma once

#include <cstddef>

#include "clwrap/impl/tools/checker/rehearsal.hpp"

CLWRAP_IMPL_BEGIN
namespace detail {

/// Tells what a launch's results depend on, by comparing runs of a Rehearsal.
class Examination {
public:
    using Variation = Rehearsal::Variation;

    /// What the runs have shown, beyond the bytes that were written.
    struct Finding {
        enum class Kind { none, stray_write, stray_read, reads_varied, race };

        Kind kind = Kind::none;
        std::size_t region = 0;
        bool is_before = false;  // Of a stray access: the side.
        std::size_t byte = 0;    // Of a stray write, its distance; of a race, the first that differs.
    };

    explicit Examination(Rehearsal& rehearsal) noexcept : rehearsal_(rehearsal) {}

    Finding find_fault() {
        Finding finding = stray_write();
        for (std::size_t filling = 1; filling < filling_count && finding.kind == Finding::Kind::none; ++filling) {
            const auto order = filling == 2 ? Rehearsal::Order::backwards : Rehearsal::Order::forwards;
            const ByteSet differing = rehearsal_.run({filling, Variation::everything, npos, order});
            finding = stray_write();
            if (finding.kind == Finding::Kind::none && !differing.empty()) return explain(filling, race_in(differing));
        }
        if (finding.kind != Finding::Kind::none || !rehearsal_.has_parts()) return finding;
        const ByteSet differing = rehearsal_.run({0, 0, npos, Rehearsal::Order::first_part_only});
        return differing.empty() ? finding : race_in(differing);
    }

    /// Whether the results depend on the varied bytes of one region.
    bool reads_varied(std::size_t region) {
        for (std::size_t filling = 1; filling < filling_count && unsteady_.empty(); ++filling) {
            if (changes_results({filling, Variation::varied, region})) return true;
        }
        return false;
    }

private:
    Finding stray_write() const {
        for (std::size_t i = 0; i < rehearsal_.copies.size(); ++i) {
            const WorkingCopy& copy = *rehearsal_.copies[i];
            if (copy.stray_before != npos) return {Finding::Kind::stray_write, i, true, copy.stray_before};
            if (copy.stray_after != npos) return {Finding::Kind::stray_write, i, false, copy.stray_after};
        }
        return {};
    }

    Finding race_in(const ByteSet& differing) const {
        const std::size_t region = differing.runs().front().first;
        return {Finding::Kind::race, region, false, rehearsal_.copies[region]->first_difference};
    }

    /// Finds the one part whose `filling` has changed the results. If there is none, it is `race`.
    Finding explain(std::size_t filling, const Finding& race) {
        const std::size_t regions = rehearsal_.copies.size();
        for (std::size_t i = 0; i < regions; ++i) {
            if (changes_results({filling, Variation::before, i})) return {Finding::Kind::stray_read, i, true};
            if (changes_results({filling, Variation::after, i})) return {Finding::Kind::stray_read, i, false};
        }
        for (std::size_t i = 0; i < regions; ++i) {
            if (rehearsal_.copies[i]->has_varied() && changes_results({filling, Variation::varied, i}))
                return {Finding::Kind::reads_varied, i};
        }
        // Several fillings may matter only together, which names no argument and is no race.
        return unsteady_.empty() && changes_results({filling, Variation::all_memory}) ? Finding() : race;
    }

    /// Whether some result differs in every run with `variation`, and in no run without. Results that vary by
    /// themselves, as with atomics, pass a round with a chance of at most one in four.
    bool changes_results(const Variation& variation) {
        constexpr int rounds = 12;
        ByteSet suspects(0, rehearsal_.copies.size());
        for (int round = 0; round < rounds; ++round) {
            suspects = suspects.without(unsteady_).within(rehearsal_.run(variation));
            if (suspects.empty()) return false;
            unsteady_ = unsteady_.with(rehearsal_.run({}));
        }
        return !suspects.without(unsteady_).empty();
    }

    Rehearsal& rehearsal_;
    ByteSet unsteady_;  // The regions whose results have differed between equal runs.
};

}  // namespace detail
CLWRAP_IMPL_END
