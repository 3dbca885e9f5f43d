#pragma once

#include <string>
#include <string_view>

#include "clwrap/impl/base/counted.hpp"
#include "clwrap/impl/source/scanner.hpp"

CLWRAP_IMPL_BEGIN
namespace detail {

/// One file or text, decoded and scanned once however often it is included.
struct SourceFile final : Counted {
    enum class Place { disk, header, embedded };

    static constexpr std::string_view once_prefix = "CLWRAP_ONCE_";

    std::size_t index = 0;
    Place place = Place::disk;
    std::string name;          // In diagnostics.
    std::string directory;     // Where its own includes are looked for first; ends in a slash unless empty.
    std::size_t found_at = 0;  // The place in the search path, from 1, at which it was last found.
    std::string text;
    std::string bundle;   // See SourcePart.
    std::string problem;  // Why it cannot be compiled.
    Scan scan;

    /// Line `number`, from 1; empty past the end.
    std::string_view line(std::size_t number) const noexcept {
        std::string_view rest = text;
        for (; number > 1 && !rest.empty(); --number) take_until(rest, '\n');
        return take_until(rest, '\n');
    }

    /// In the pasted text, `#pragma once` becomes an include guard with this name.
    std::string once_macro() const { return join({once_prefix, index}); }
    bool has_pragma_once() const noexcept {
        bool found = false;
        for (const Directive& directive : scan.directives) found = found || directive.kind == Directive::Kind::once;
        return found;
    }
    /// The macro that keeps the file from being included twice; empty if that is not certain.
    std::string include_guard() const {
        for (const Directive& directive : scan.directives) {
            if (directive.kind == Directive::Kind::once) return once_macro();
            if (directive.kind == Directive::Kind::open || directive.kind == Directive::Kind::include) break;
        }
        return scan.include_guard;
    }
};

}  // namespace detail
CLWRAP_IMPL_END
