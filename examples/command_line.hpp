#pragma once

#include <charconv>
#include <cstring>
#include <stdexcept>
#include <string>

/// The command line's argument at `index` as a number from 1 to `most`, or `otherwise` if the line is shorter.
inline unsigned number_argument(int argc, char** argv, int index, unsigned otherwise, unsigned most) {
    if (index >= argc) return otherwise;
    const char* const end = argv[index] + std::strlen(argv[index]);
    unsigned number = 0;
    if (std::from_chars(argv[index], end, number).ptr != end || number < 1 || number > most)
        throw std::invalid_argument(std::string("'") + argv[index] + "' is not a number from 1 to " +
                                    std::to_string(most));
    return number;
}
