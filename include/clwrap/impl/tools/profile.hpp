#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <utility>

#include "clwrap/impl/base/list.hpp"
#include "clwrap/impl/base/text.hpp"
#include "clwrap/profile.hpp"

CLWRAP_IMPL_BEGIN

namespace detail {

inline void add_table_line(std::string& out, Pieces cells, std::string_view name) {
    constexpr std::size_t width = 11;
    for (const Piece& cell : cells) {
        const std::string text = join({cell});
        out.append(text.size() < width ? width - text.size() : 1, ' ').append(text);
    }
    append(out, {"  ", name, "\n"});
}

/// The order that Profile::rows promises: builds last, and otherwise the longest first.
inline bool comes_before(const ProfileRow& row, const ProfileRow& other) noexcept {
    const bool is_build = row.activity == Activity::build;
    if (is_build != (other.activity == Activity::build)) return !is_build;
    return row.total > other.total;
}

/// Adds one run to its row, and keeps the rows in order.
inline void add_to_profile(List<ProfileRow>& rows, Activity activity, std::string_view name, std::int64_t nanoseconds,
                           std::uint64_t bytes, std::string_view local_size = {}) {
    std::size_t i = 0;
    while (i < rows.size() && (rows[i].activity != activity || rows[i].name != name)) ++i;
    if (i == rows.size()) rows.push_back({activity, std::string(name), 0, {}, 0});
    rows[i].count += 1;
    rows[i].total += std::chrono::nanoseconds(nanoseconds);
    rows[i].bytes += bytes;
    rows[i].local_size = local_size;
    for (; i > 0 && comes_before(rows[i], rows[i - 1]); --i) std::swap(rows[i], rows[i - 1]);
}

}  // namespace detail

CLWRAP_API std::chrono::nanoseconds ProfileRow::mean() const noexcept {
    return count == 0 ? total : total / static_cast<std::int64_t>(count);
}

CLWRAP_API double ProfileRow::gigabytes_per_second() const noexcept {
    return total.count() > 0 ? static_cast<double>(bytes) / static_cast<double>(total.count()) : 0;
}

CLWRAP_API double Profile::share(const ProfileRow& row) const noexcept {
    std::int64_t all = 0;
    for (const ProfileRow& other : rows) all += other.activity == Activity::build ? 0 : other.total.count();
    return row.activity == Activity::build || all == 0
               ? 0
               : static_cast<double>(row.total.count()) / static_cast<double>(all);
}

CLWRAP_API std::string Profile::table() const {
    std::string out;
    detail::add_table_line(out, {"count", "total ms", "mean us", "share", "GB/s"}, "what");
    for (const ProfileRow& row : rows) {
        const bool build = row.activity == Activity::build;
        const auto rounded = [](double value) { return (static_cast<std::uint64_t>(value * 2) + 1) / 2; };
        const bool has_groups = !row.local_size.empty() && row.local_size != "automatic";
        detail::add_table_line(
            out,
            {row.count, detail::fixed_point(static_cast<std::uint64_t>(row.total.count() / 1000), 3),
             detail::fixed_point(static_cast<std::uint64_t>(row.mean().count() / 100), 1),
             build ? "" : detail::join({detail::fixed_point(rounded(share(row) * 1000), 1), "%"}),
             row.bytes == 0 ? "" : detail::fixed_point(rounded(row.gigabytes_per_second() * 100), 2)},
            detail::join({build                              ? "build "
                          : row.activity == Activity::kernel ? "kernel "
                                                             : "",
                          row.name, has_groups ? ", in groups of " : "", has_groups ? row.local_size : ""}));
    }
    return out;
}

CLWRAP_IMPL_END
