#pragma once

#include <cstddef>

#include "clwrap/buffer.hpp"

CLWRAP_NAMESPACE_BEGIN

/// What a BufferPool holds, and how well it has served.
struct PoolStatistics {
    std::size_t idle_bytes = 0;  ///< Bytes kept for reuse.
    std::size_t hits = 0;        ///< Requests served from them.
    std::size_t misses = 0;      ///< Requests that went to the driver.
};

/// Keeps the memory of buffers that have gone, and hands it out again once no command on any queue needs it.
///
/// When the device runs out of memory, all pools of the context are emptied and the command is tried again.
class BufferPool : public detail::Shared<detail::PoolState> {
public:
    /// An empty object, to assign to later.
    BufferPool() noexcept = default;
    /// A pool that keeps at most `limit` idle bytes. Buffers in use do not count.
    BufferPool(const Context& context, std::size_t limit);
    /// The context's own pool, which serves marked ranges and temporaries; see ContextOptions::pool_limit().
    static BufferPool of(const Context& context);

    /// `count` uninitialised elements. If the buffer is asked for its native(), its memory is not reused, because
    /// commands that clwrap cannot see may then need it.
    template <class T>
    Buffer<T> allocate(std::size_t count) const {
        return try_allocate<T>(count).value();
    }
    /// allocate() without throwing.
    template <class T>
    Result<Buffer<T>> try_allocate(std::size_t count) const {
        detail::check_element<T>();
        return detail::attempt<Buffer<T>, detail::MemoryView>([&](auto& view) { return take(count, sizeof(T), view); });
    }
    /// Gives all idle memory back to the driver.
    void clear() const;
    /// What the pool holds, and how often it could help.
    PoolStatistics statistics() const;

private:
    detail::Failure take(std::size_t count, std::size_t element, detail::Ref<detail::MemoryView>& view) const;
};

CLWRAP_NAMESPACE_END
