#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <utility>

#include "clwrap/impl/base/list.hpp"
#include "clwrap/impl/base/text.hpp"

CLWRAP_IMPL_BEGIN
namespace detail {

/// A hash table from names to positions in a List. It stands in for std::map, which takes far longer to compile.
class NameIndex {
public:
    /// The position of `name`, or npos.
    std::size_t find(std::string_view name) const noexcept { return slots_[slot_of(name)].position; }

    void set(std::string_view name, std::size_t position) {
        if (2 * used_ >= slots_.size()) {
            List<Slot> old(4 * slots_.size());
            slots_.swap(old);
            for (Slot& slot : old) {
                if (slot.position != npos) slots_[slot_of(slot.name)] = std::move(slot);
            }
        }
        Slot& slot = slots_[slot_of(name)];
        if (slot.position == npos) ++used_;
        slot = {std::string(name), position};
    }

private:
    struct Slot {
        std::string name;
        std::size_t position = npos;  // npos in a free slot.
    };

    std::size_t slot_of(std::string_view name) const noexcept {
        auto at = static_cast<std::size_t>(checksum(name) % slots_.size());
        while (slots_[at].position != npos && slots_[at].name != name) at = (at + 1) % slots_.size();
        return at;
    }

    List<Slot> slots_ = List<Slot>(7);
    std::size_t used_ = 0;
};

}  // namespace detail
CLWRAP_IMPL_END
