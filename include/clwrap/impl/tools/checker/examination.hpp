#pragma once

#include <cstddef>

#include "clwrap/impl/tools/checker/rehearsal.hpp"

CLWRAP_IMPL_BEGIN
namespace detail {

/// What the runs of a Rehearsal have shown, beyond the bytes that were written.
struct Fault {
    enum class Kind { none, stray_write, read, race };

    Kind kind = Kind::none;
    Spot spot{};                               // The byte that has changed. Of a read, only the region is known.
    Variation variation{};                     // One in which a stray write or a read shows.
    Variation::Part part = Variation::varied;  // That which is read.

    explicit operator bool() const noexcept { return kind != Kind::none; }
    bool is_stray() const noexcept { return kind == Kind::stray_write || part != Variation::varied; }
};

/// Tells what a launch's results depend on, by comparing runs of a Rehearsal.
class Examination {
public:
    explicit Examination(Rehearsal& rehearsal) noexcept : rehearsal_(rehearsal) {}

    /// The gravest fault: the search goes on after a race or unwritten memory, which must not hide a stray access.
    /// With `is_thorough` it also tries the fillings that show tests for equality, which about doubles its runs.
    Fault find_fault(bool is_thorough) {
        if (rehearsal_.stray) return {Fault::Kind::stray_write, rehearsal_.stray};
        Fault mild;
        for (Variation variation : variations(is_thorough)) {
            if (mild) variation.parts &= Variation::padding;
            if (variation.parts == 0) continue;
            const Spot changed = changed_result(variation);
            if (!changed) continue;
            variation.sequence = Variation::forwards;
            const Fault fault = rehearsal_.stray ? explain_stray(variation) : explain_change(variation, changed);
            if (fault.is_stray()) return fault;
            if (!mild) mild = fault;
        }
        if (mild || !rehearsal_.has_parts()) return mild;
        const NumberSet differing = rehearsal_.run({0, 0, npos, Variation::first_part_only});
        return differing.empty() ? mild : Fault{Fault::Kind::race, first_difference(differing)};
    }

    /// Whether the results depend on the varied bytes of one region.
    bool reads_varied(std::size_t region) {
        for (std::size_t filling = 1; filling < filling_count && unsteady_.empty(); ++filling) {
            if (changes_results({filling, Variation::varied, region})) return true;
        }
        return false;
    }

    /// A byte that `variation` changes: of the results, unless those vary by themselves, or else of the padding.
    Spot changed_result(const Variation& variation) {
        const NumberSet differing = rehearsal_.run(variation).without(unsteady_);
        return differing.empty() ? rehearsal_.stray : first_difference(differing);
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
        all.push_back({large_filling, Variation::everything, npos, Variation::backwards});
        all.push_back({large_filling + 1, Variation::everything});
        // A large index, as in `if (!seen[e[i]])`, may matter only while the padding that it leads to holds zeros.
        for (std::size_t i = 0; is_thorough && i < rehearsal_.copies.size() && rehearsal_.copies.size() > 1; ++i) {
            const Scalar scalar = rehearsal_.copies[i]->region.element.scalar;
            if (is_integer(scalar) && size_of(scalar) > 1) all.push_back({large_filling, Variation::all_memory, i});
        }
        return all;
    }

    Spot first_difference(const NumberSet& differing) const {
        return rehearsal_.copies[differing.runs().front().first]->difference;
    }

    /// A write outside that only some filling brings about may be at an index that was read from that filling. Then the
    /// read is the fault.
    Fault explain_stray(const Variation& shown) {
        const Fault write{Fault::Kind::stray_write, rehearsal_.stray, shown};
        const Variation own{shown.filling, write.spot.offset < 0 ? Variation::before : Variation::after,
                            write.spot.region};
        if (strays(own)) return write;
        Fault read = find_part(shown, [&](const Variation& part) { return strays(part); });
        if (read) return read;
        // A zero that is written shows only in padding that is filled too.
        read = find_part(shown, [&](const Variation& part) {
            return (part.parts != own.parts || part.region != own.region) && strays(shown) && !strays(part.inverse());
        });
        read.variation = shown;
        return read ? read : write;
    }

    /// Finds the part whose filling has `changed` a result. If there is none, it is a race.
    Fault explain_change(const Variation& shown, const Spot& changed) {
        Fault read = find_part(shown, [&](const Variation& part) { return changes_results(part); });
        if (read) return read;
        if (!unsteady_.empty() || !changes_results({shown.filling, shown.parts & Variation::all_memory}))
            return {Fault::Kind::race, changed};
        // Fillings may matter only together, as in `a[n] * b[n]`. Then the results come back without one of them.
        read = find_part(shown, [&](const Variation& part) { return rehearsal_.run(part.inverse()).empty(); });
        read.variation = {shown.filling, Variation::everything};
        return read;
    }

    /// Tries the parts of `shown` one by one, in each region, and returns a read of the first that `matters`.
    Fault find_part(const Variation& shown, FunctionRef<bool(const Variation&)> matters) {
        for (const Variation::Part part : {Variation::after, Variation::before, Variation::varied}) {
            for (std::size_t i = 0; i < rehearsal_.copies.size() && (shown.parts & part) != 0; ++i) {
                const Variation alone{shown.filling, part, i};
                if ((part != Variation::varied || rehearsal_.copies[i]->has_varied()) && matters(alone))
                    return {Fault::Kind::read, {i}, alone, part};
            }
        }
        return {};
    }

    bool strays(const Variation& variation) {
        rehearsal_.run(variation);
        return static_cast<bool>(rehearsal_.stray);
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
