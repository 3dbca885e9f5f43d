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
    using Sequence = Rehearsal::Sequence;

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
            const NumberSet differing = rehearsal_.run(variation).without(unsteady_);
            const Fault stray = stray_write(variation.in_sequence(Sequence::forwards));
            if (!stray && differing.empty()) continue;
            const Fault fault =
                stray ? cause_of(stray) : explain(variation.filling, variation.parts, race_in(differing));
            if (fault.kind == Fault::Kind::stray_read || fault.kind == Fault::Kind::stray_write) return fault;
            if (!mild) mild = fault;
        }
        if (mild || !rehearsal_.has_parts()) return mild;
        const NumberSet differing = rehearsal_.run(Variation().in_sequence(Sequence::first_part_only));
        return differing.empty() ? mild : race_in(differing);
    }

    /// Whether the results depend on the varied bytes of one region.
    bool reads_varied(std::size_t region) {
        for (std::size_t filling = 1; filling < filling_count && unsteady_.empty(); ++filling) {
            if (changes_results({filling, Variation::varied, region})) return true;
        }
        return false;
    }

    /// A byte that `variation` changes: of the results, unless those vary by themselves, or else of the padding.
    Rehearsal::Spot changed_result(const Variation& variation) {
        const NumberSet differing = rehearsal_.run(variation).without(unsteady_);
        return spot_of(differing.empty() ? stray_write(variation) : race_in(differing));
    }

    /// The byte that a stray write or a race has changed.
    Rehearsal::Spot spot_of(const Fault& fault) const {
        const auto byte = static_cast<std::int64_t>(fault.byte);
        if (fault.kind != Fault::Kind::stray_write) return {fault.region, byte, 1};
        return {
            fault.region,
            fault.is_before ? -byte : static_cast<std::int64_t>(rehearsal_.copies[fault.region]->region.bytes) + byte,
            1};
    }

private:
    /// The small values come first. The first that changes a result ends the search, so a large one is seldom an index.
    List<Variation> variations(bool is_thorough) const {
        List<Variation> all{Variation{1, Variation::everything}};
        // One part at a time: a comparison that gives 1 does not show in an output that is filled with ones too.
        for (std::size_t filling = one_filling; is_thorough && filling <= edge_filling; ++filling) {
            all.push_back({filling, Variation::padding});
            for (std::size_t i = 0; i < rehearsal_.copies.size() && filling != edge_filling; ++i) {
                if (rehearsal_.copies[i]->has_varied()) all.push_back({filling, Variation::varied, i});
            }
        }
        all.push_back(Variation{large_filling, Variation::everything}.in_sequence(Sequence::backwards));
        all.push_back({large_filling + 1, Variation::everything});
        // A large index, as in `if (!seen[e[i]])`, may matter only while the padding that it leads to holds zeros.
        for (std::size_t i = 0; is_thorough && i < rehearsal_.copies.size() && rehearsal_.copies.size() > 1; ++i) {
            const Scalar scalar = rehearsal_.copies[i]->region.element.scalar;
            if (is_integer(scalar) && size_of(scalar) > 1) all.push_back({large_filling, Variation::all_memory, i});
        }
        return all;
    }

    /// A write outside that only some filling brings about may be at an index that was read from that filling. Then the
    /// read is the fault.
    Fault cause_of(const Fault& write) {
        const Variation& shown = write.variation;
        const unsigned own_part = write.is_before ? Variation::before : Variation::after;
        const auto strays = [&](const Variation& variation) {
            rehearsal_.run(variation);
            return static_cast<bool>(stray_write(variation));
        };
        if (strays({shown.filling, own_part, write.region})) return write;
        Fault read = find_part(shown.parts, [&](unsigned part, std::size_t region) {
            return strays({shown.filling, part, region});
        });
        read.variation.filling = shown.filling;
        if (read) return read;
        // A zero that is written shows only in padding that is filled too.
        read = find_part(shown.parts, [&](unsigned part, std::size_t region) {
            return (part != own_part || region != write.region) && strays(shown) &&
                   !strays(Variation{shown.filling, part, region}.inverse());
        });
        read.variation = shown;
        return read ? read : write;
    }

    Fault stray_write(const Variation& variation) const {
        for (std::size_t i = 0; i < rehearsal_.copies.size(); ++i) {
            const WorkingCopy& copy = *rehearsal_.copies[i];
            if (copy.stray_before != npos) return {Fault::Kind::stray_write, i, true, copy.stray_before, variation};
            if (copy.stray_after != npos) return {Fault::Kind::stray_write, i, false, copy.stray_after, variation};
        }
        return {};
    }

    Fault race_in(const NumberSet& differing) const {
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
            return rehearsal_.run(Variation{filling, part, region}.inverse()).empty();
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
        NumberSet suspects(0, rehearsal_.copies.size());
        for (int round = 0; round < rounds; ++round) {
            suspects = suspects.without(unsteady_).within(rehearsal_.run(variation));
            if (suspects.empty()) return false;
            unsteady_ = unsteady_.with(rehearsal_.run({}));
        }
        return !suspects.without(unsteady_).empty();
    }

    Rehearsal& rehearsal_;
    NumberSet unsteady_;  // The regions whose results have differed between equal runs.
};

}  // namespace detail
CLWRAP_IMPL_END
