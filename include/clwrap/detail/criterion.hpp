#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "clwrap/detail/config.hpp"
#include "clwrap/fwd.hpp"

CLWRAP_NAMESPACE_BEGIN
namespace detail {

/// One demand of a Selector on a device.
struct Criterion {
    enum class Kind {
        type,
        text,
        vendor,
        name,
        uuid,
        pci_address,
        platform,
        extension,
        compute_units,
        memory,
        fp64,
        predicate,
        index,
        local_rank,
        otherwise
    };

    Kind kind;
    std::uint64_t number = 0;
    std::string text{};
    std::function<bool(const Device&)> predicate{};
};

/// Alternatives, each a run of criteria, separated by `Kind::otherwise`.
using Criteria = std::vector<Criterion>;

}  // namespace detail
CLWRAP_NAMESPACE_END
