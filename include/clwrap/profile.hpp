#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <iosfwd>
#include <string>
#include <vector>

#include "clwrap/detail/config.hpp"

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
    std::string local_size{};        ///< Of a kernel's last launch, such as "16 x 16", "256 and a tail" or "automatic".

    /// The time of one run.
    std::chrono::nanoseconds mean() const noexcept;
    /// Bytes moved, in units of 10^9 a second.
    double gigabytes_per_second() const noexcept;
};

/// Where a context's time went.
struct Profile {
    std::vector<ProfileRow> rows;  ///< Kernels and transfers, the longest first, and then builds.

    /// The part of all kernel and transfer time that `row` took, from 0 to 1; 0 for a build.
    double share(const ProfileRow& row) const noexcept;

    /// The rows as a table.
    std::string table() const;

    /// Prints table().
    template <class Traits>
    friend std::basic_ostream<char, Traits>& operator<<(std::basic_ostream<char, Traits>& out, const Profile& profile) {
        return out << profile.table();
    }
};

CLWRAP_NAMESPACE_END
