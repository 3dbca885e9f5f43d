#pragma once

#include <cstddef>
#include <cstdint>

#include "clwrap/impl/tools/checker/rehearsal.hpp"

CLWRAP_IMPL_BEGIN
namespace detail {

/// Tells what a launch's results depend on, by comparing runs of a Rehearsal.
class Examination {
public:
    using Variation = Rehearsal::Variation;

    /// What the runs have shown, beyond the bytes that were written.
    struct Fault {
        enum class Kind { none, stray_write, stray_read, reads_varied, race };

        Kind kind = Kind::none;
        std::size_t region = 0;
        bool is_before = false;  // Of a stray access: the side.
        std::size_t byte = 0;    // Of a stray write, its distance; of a race, the first that differs.
        Variation variation{};   // One in which a stray access or a read shows.

        explicit operator bool() const noexcept { return kind != Kind::none; }
    };

    explicit Examination(Rehearsal& rehearsal) noexcept : rehearsal_(rehearsal) {}

    /// The gravest fault: the search goes on after a race or unwritten memory, which must not hide a stray access.
    /// With `is_thorough` it also tries the fillings that show tests for equality, which about doubles its runs.
    Fault find_fault(bool is_thorough) {
        Fault mild;
        if (const Fault stray = stray_write({})) return stray;
        for (Variation variation : variations(is_thorough)) {
            if (mild) variation.parts &= Variation::padding;
            if (variation.parts == 0) continue;
            const ByteSet differing = rehearsal_.run(variation).without(unsteady_);
            if (const Fault stray = stray_write({variation.filling, variation.parts, variation.region})) return stray;
            if (differing.empty()) continue;
            const Fault fault = explain(variation.filling, variation.parts, race_in(differing));
            if (fault.kind == Fault::Kind::stray_read) return fault;
            if (!mild) mild = fault;
        }
        if (mild || !rehearsal_.has_parts()) return mild;
        const ByteSet differing = rehearsal_.run({0, 0, npos, Rehearsal::Order::first_part_only});
        return differing.empty() ? mild : race_in(differing);
    }

    /// Whether the results depend on the varied bytes of one region.
    bool reads_varied(std::size_t region) {
        for (std::size_t filling = 1; filling < filling_count && unsteady_.empty(); ++filling) {
            if (changes_results({filling, Variation::varied, region})) return true;
        }
        return false;
    }

    /// A byte of the results that `variation` changes, and that does not vary by itself.
    Rehearsal::Spot changed_result(const Variation& variation) {
        const ByteSet differing = rehearsal_.run(variation).without(unsteady_);
        if (differing.empty()) return {0, 0, 1};
        const Fault first = race_in(differing);
        return {first.region, static_cast<std::int64_t>(first.byte), 1};
    }

private:
    List<Variation> variations(bool is_thorough) const {
        List<Variation> all;
        for (std::size_t filling = 1; filling < filling_count; ++filling) {
            all.push_back({filling, Variation::everything, npos,
                           filling == 2 ? Rehearsal::Order::backwards : Rehearsal::Order::forwards});
        }
        if (!is_thorough) return all;
        // One part at a time: a comparison that gives 1 does not show in an output that is filled with ones too.
        for (const std::size_t filling : {one_filling, minus_one_filling}) {
            all.push_back({filling, Variation::padding});
            for (std::size_t i = 0; i < rehearsal_.copies.size(); ++i) {
                if (rehearsal_.copies[i]->has_varied()) all.push_back({filling, Variation::varied, i});
            }
        }
        all.push_back({edge_filling, Variation::padding});
        return all;
    }

    Fault stray_write(const Variation& variation) const {
        for (std::size_t i = 0; i < rehearsal_.copies.size(); ++i) {
            const WorkingCopy& copy = *rehearsal_.copies[i];
            if (copy.stray_before != npos) return {Fault::Kind::stray_write, i, true, copy.stray_before, variation};
            if (copy.stray_after != npos) return {Fault::Kind::stray_write, i, false, copy.stray_after, variation};
        }
        return {};
    }

    Fault race_in(const ByteSet& differing) const {
        const std::size_t region = differing.runs().front().first;
        return {Fault::Kind::race, region, false, rehearsal_.copies[region]->first_difference};
    }

    /// Finds the one of `parts` whose `filling` has changed the results. If there is none, it is `race`.
    Fault explain(std::size_t filling, unsigned parts, const Fault& race) {
        Fault fault = find_part(parts, [&](unsigned part, std::size_t region) {
            return changes_results({filling, part, region});
        });
        fault.variation.filling = filling;
        if (fault) return fault;
        if (!unsteady_.empty() || !changes_results({filling, parts & Variation::all_memory})) return race;
        // Fillings may matter only together, as in `a[n] * b[n]`. Then the results come back without one of them.
        fault = find_part(parts, [&](unsigned part, std::size_t region) {
            return rehearsal_.run({filling, part, region, Rehearsal::Order::forwards, true}).empty();
        });
        fault.variation = {filling, Variation::everything};
        return fault;
    }

    Fault find_part(unsigned parts, FunctionRef<bool(unsigned part, std::size_t region)> matters) {
        for (const unsigned part : {Variation::after, Variation::before, Variation::varied}) {
            const bool is_stray = part != Variation::varied;
            for (std::size_t i = 0; i < rehearsal_.copies.size() && (parts & part) != 0; ++i) {
                if ((is_stray || rehearsal_.copies[i]->has_varied()) && matters(part, i))
                    return {is_stray ? Fault::Kind::stray_read : Fault::Kind::reads_varied,
                            i,
                            part == Variation::before,
                            0,
                            {0, part, i}};
            }
        }
        return {};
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
