#pragma once

#include <map>

#include "support/support.hpp"

/// Checks that the timeline in `file` has `count` events, and that no two on one track overlap.
inline void check_tracks_have_no_overlap(const fs::path& file, std::size_t count) {
    // Times are microseconds with three decimals, so without the point they are nanoseconds.
    const auto number_after = [](const std::string& line, const std::string& key) {
        const std::size_t start = line.find(key) + key.size();
        std::string digits = line.substr(start, line.find(',', start) - start);
        digits.erase(std::remove(digits.begin(), digits.end(), '.'), digits.end());
        return std::stoll(digits);
    };
    std::map<long long, std::multimap<long long, long long>> tracks;
    std::istringstream lines(read_file(file));
    INFO(lines.str());
    std::size_t found = 0;
    for (std::string line; std::getline(lines, line);) {
        if (!holds(line, R"("ph":"X")")) continue;
        tracks[number_after(line, "\"tid\":")].emplace(number_after(line, "\"ts\":"), number_after(line, "\"dur\":"));
        ++found;
    }
    CHECK(found == count);
    for (const auto& track : tracks) {
        long long free_from = 0;
        for (const auto& [start, duration] : track.second) {
            CHECK(start >= free_from);
            free_from = start + duration;
        }
    }
}
