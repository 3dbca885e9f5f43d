#pragma once

#include <cstddef>

#include "clwrap/impl/memory/buffer.hpp"

CLWRAP_NAMESPACE_BEGIN
namespace detail {

struct PoolState final : Counted {
    static constexpr const char* kind = "BufferPool";
    Ref<ContextState> context;
    Ref<BlockPool> blocks;
};

}  // namespace detail

/// Keeps the memory of buffers that have gone, and hands it out again once no command on any queue needs it.
///
/// When the device runs out of memory, all pools of the context are emptied and the command is tried again.
class BufferPool : public detail::Shared<detail::PoolState> {
public:
    /// An empty object, to assign to later.
    BufferPool() noexcept = default;
    /// A pool that keeps at most `limit` idle bytes. Buffers in use do not count.
    BufferPool(const Context& context, std::size_t limit)
        : BufferPool(context, new detail::BlockPool(detail::Internals::state(context), limit)) {}
    /// The context's own pool, which serves `in`, `out` and `inout`; see ContextOptions::pool_limit().
    static BufferPool of(const Context& context) {
        return {context, &detail::Internals::state(context).attachment<detail::BlockPool>(detail::ContextState::pool)};
    }

    /// `count` uninitialised elements. If the buffer is asked for its native(), its memory is not reused, because
    /// commands that clwrap cannot see may then need it.
    template <class T>
    Buffer<T> allocate(std::size_t count) const {
        return try_allocate<T>(count).value();
    }
    /// allocate() without throwing.
    template <class T>
    Result<Buffer<T>> try_allocate(std::size_t count) const {
        return detail::attempt<Buffer<T>, detail::MemoryView>([&](auto& view) {
            return detail::allocate(*state().context,
                                    {count, sizeof(T), CL_MEM_READ_WRITE, nullptr, state().blocks.get()}, view);
        });
    }
    /// Gives all idle memory back to the driver.
    void clear() const { state().blocks->clear(); }
    /// What the pool holds, and how often it could help.
    PoolStatistics statistics() const { return state().blocks->statistics(); }

private:
    BufferPool(const Context& context, detail::BlockPool* blocks) : Shared(new detail::PoolState) {
        state_->blocks = blocks;
        state_->context = &detail::Internals::state(context);
    }
};

CLWRAP_NAMESPACE_END
