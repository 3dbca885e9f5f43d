#pragma once

#include <chrono>
#include <cstdint>
#include <iosfwd>
#include <string>
#include <vector>

#include "clwrap/impl/base/text.hpp"

CLWRAP_NAMESPACE_BEGIN

/// What a row of a profile counts.
enum class Activity {
    kernel,    ///< Launches of one kernel.
    transfer,  ///< One kind of transfer, such as "write" or "fill".
    build,     ///< Builds of one program, timed on the host.
};

/// The total of one kernel, one kind of transfer or one program's builds.
struct ProfileRow {
    Activity activity;               ///< What the row counts.
    std::string name;                ///< The kernel, the kind of transfer, or the program's first source.
    std::uint64_t count;             ///< How often it ran.
    std::chrono::nanoseconds total;  ///< The time of all runs.
    std::uint64_t bytes;             ///< The bytes moved; 0 for kernels and builds.

    /// The time of one run.
    std::chrono::nanoseconds mean() const noexcept {
        return count == 0 ? total : total / static_cast<std::int64_t>(count);
    }
    /// Bytes moved, in units of 10^9 a second.
    double gigabytes_per_second() const noexcept {
        return total.count() > 0 ? static_cast<double>(bytes) / static_cast<double>(total.count()) : 0;
    }
};

/// Where a context's time went.
struct Profile {
    std::vector<ProfileRow> rows;  ///< Kernels and transfers, the longest first, and then builds.

    /// The part of all kernel and transfer time that `row` took, from 0 to 1; 0 for a build.
    double share(const ProfileRow& row) const noexcept {
        std::int64_t all = 0;
        for (const ProfileRow& other : rows) all += other.activity == Activity::build ? 0 : other.total.count();
        return row.activity == Activity::build || all == 0
                   ? 0
                   : static_cast<double>(row.total.count()) / static_cast<double>(all);
    }

    /// The rows as a table.
    std::string table() const {
        std::string out;
        add_line(out, {"count", "total ms", "mean us", "share", "GB/s"}, "what");
        for (const ProfileRow& row : rows) {
            const bool build = row.activity == Activity::build;
            add_line(out,
                     {row.count, detail::fixed_point(static_cast<std::uint64_t>(row.total.count() / 1000), 3),
                      detail::fixed_point(static_cast<std::uint64_t>(row.mean().count() / 100), 1),
                      build ? "" : detail::join({detail::fixed_point(rounded(share(row) * 1000), 1), "%"}),
                      row.bytes == 0 ? "" : detail::fixed_point(rounded(row.gigabytes_per_second() * 100), 2)},
                     detail::join({build                              ? "build "
                                   : row.activity == Activity::kernel ? "kernel "
                                                                      : "",
                                   row.name}));
        }
        return out;
    }

    /// Prints table().
    template <class Traits>
    friend std::basic_ostream<char, Traits>& operator<<(std::basic_ostream<char, Traits>& out, const Profile& profile) {
        return out << profile.table();
    }

private:
    static std::uint64_t rounded(double value) noexcept { return (static_cast<std::uint64_t>(value * 2) + 1) / 2; }

    static void add_line(std::string& out, detail::Pieces cells, std::string_view name) {
        constexpr std::size_t width = 11;
        for (const detail::Piece& cell : cells) {
            const std::string text = detail::join({cell});
            out.append(text.size() < width ? width - text.size() : 1, ' ').append(text);
        }
        detail::append(out, {"  ", name, "\n"});
    }
};

namespace detail {

/// Adds one run to its row, and keeps the rows in order.
inline void add_to_profile(Profile& profile, Activity activity, std::string_view name,
                                       std::int64_t nanoseconds, std::uint64_t bytes) {
    std::vector<ProfileRow>& rows = profile.rows;
    std::size_t i = 0;
    while (i < rows.size() && (rows[i].activity != activity || !equal(rows[i].name, name))) ++i;
    if (i == rows.size()) rows.push_back({activity, std::string(name), 0, {}, 0});
    rows[i].count += 1;
    rows[i].total += std::chrono::nanoseconds(nanoseconds);
    rows[i].bytes += bytes;
    for (; i > 0; --i) {
        const bool build = rows[i].activity == Activity::build;
        const bool after_build = rows[i - 1].activity == Activity::build;
        if (build == after_build ? rows[i].total <= rows[i - 1].total : build) break;
        std::swap(rows[i], rows[i - 1]);
    }
}

}  // namespace detail
CLWRAP_NAMESPACE_END
