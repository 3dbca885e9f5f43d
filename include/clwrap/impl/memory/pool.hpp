#pragma once

#include <cstddef>

#include "clwrap/impl/memory/allocate.hpp"

CLWRAP_IMPL_BEGIN

namespace detail {

struct PoolState final : Counted {
    static constexpr const char* kind = "BufferPool";
    PoolState(ContextState& owner, const Ref<IdleBuffers>& buffers) noexcept : context(&owner), idle(buffers) {}
    ~PoolState() {
        if (!context->is_in_forked_child() && idle.get() != context->memory->own_pool.get()) idle->close();
    }

    Ref<ContextState> context;
    Ref<IdleBuffers> idle;
};

}  // namespace detail

CLWRAP_API BufferPool::BufferPool(const Context& context, std::size_t limit)
    : Shared(new detail::PoolState(detail::Internals::state(context), new detail::IdleBuffers(limit))) {
    state_->context->memory->add_pool(state_->idle);
}

CLWRAP_API BufferPool BufferPool::of(const Context& context) {
    BufferPool pool;
    pool.state_ =
        new detail::PoolState(detail::Internals::state(context), detail::Internals::state(context).memory->own_pool);
    return pool;
}

CLWRAP_API void BufferPool::clear() const { state().idle->clear(); }

CLWRAP_API PoolStatistics BufferPool::statistics() const { return state().idle->statistics(); }

CLWRAP_API detail::Failure BufferPool::take(std::size_t count, std::size_t element,
                                            detail::Ref<detail::MemoryView>& view) const {
    return detail::allocate(*state().context, {count, element, CL_MEM_READ_WRITE, nullptr, state().idle.get()}, view);
}

CLWRAP_IMPL_END
