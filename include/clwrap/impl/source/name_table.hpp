#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "clwrap/impl/base/text.hpp"

CLWRAP_NAMESPACE_BEGIN
namespace detail {

/// A hash table from names to numbers, which start at 0. It spares every user the compiling of std::unordered_map.
class NameTable {
public:
    /// The reference holds until the next name is added.
    std::size_t& operator[](std::string_view name) {
        if (2 * names_.size() >= buckets_.size()) grow();
        std::size_t& bucket = buckets_[find_bucket(name)];
        if (bucket == 0) {
            names_.emplace_back(std::string(name));
            values_.push_back(0);
            bucket = names_.size();
        }
        return values_[bucket - 1];
    }

    std::size_t get(std::string_view name) const noexcept {
        const std::size_t bucket = buckets_.empty() ? 0 : buckets_[find_bucket(name)];
        return bucket == 0 ? 0 : values_[bucket - 1];
    }

    bool empty() const noexcept { return names_.empty(); }

private:
    std::size_t find_bucket(std::string_view name) const noexcept {
        std::size_t at = static_cast<std::size_t>(checksum(name) >> 16) & (buckets_.size() - 1);
        while (buckets_[at] != 0 && !equal(names_[buckets_[at] - 1], name)) at = (at + 1) & (buckets_.size() - 1);
        return at;
    }

    void grow() {
        buckets_ = std::vector<std::size_t>(buckets_.empty() ? 16 : 2 * buckets_.size());
        for (std::size_t i = 0; i < names_.size(); ++i) buckets_[find_bucket(names_[i])] = i + 1;
    }

    std::vector<std::size_t> buckets_;  // 1 + an index into the two below; 0 if free.
    std::vector<std::string> names_;
    std::vector<std::size_t> values_;
};

}  // namespace detail
CLWRAP_NAMESPACE_END
