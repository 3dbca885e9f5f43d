#pragma once

#include <cstddef>
#include <string_view>
#include <utility>

#include "clwrap/access.hpp"
#include "clwrap/detail/host_memory.hpp"
#include "clwrap/detail/ref.hpp"
#include "clwrap/detail/states.hpp"
#include "clwrap/fwd.hpp"
#include "clwrap/info.hpp"

CLWRAP_NAMESPACE_BEGIN

namespace detail {

/// For a debugger to call, as cmake/clwrap_gdb.py does: Buffer::read() of `bytes` bytes from the view's byte `first`
/// on. Returns null, or why it failed, which is good until the next call.
const char* read_for_debugger(MemoryView* view, std::size_t first, std::size_t bytes, void* host) noexcept;

/// Keeps compiler and linker from dropping read_for_debugger(), which no code calls. What makes a buffer calls this, so
/// a file that only launches kernels still compiles no transfers.
inline void keep_read_for_debugger() noexcept { [[maybe_unused]] const volatile auto kept = &read_for_debugger; }

/// A Buffer without its element type. `element` is the size of one, and counts and offsets are in elements.
class BufferBase : public Shared<MemoryView>, public InfoQueries<BufferBase> {
public:
    BufferBase() noexcept = default;

protected:
    explicit BufferBase(Ref<MemoryView> view) noexcept : Shared(std::move(view)) {}

    static MemoryFlags flags_of(Access access) noexcept;
    static Failure try_make(const Context& context, std::size_t count, std::size_t element, MemoryFlags flags,
                            Ref<MemoryView>& view);
    static Ref<MemoryView> make(const Context& context, std::size_t count, std::size_t element, MemoryFlags flags);
    static Ref<MemoryView> make_copy(const Context& context, const void* host, std::size_t count, std::size_t element,
                                     MemoryFlags flags);
    static Ref<MemoryView> make_filled(const Context& context, std::size_t count, const void* value,
                                       std::size_t element, MemoryFlags flags);
    static Ref<MemoryView> make_on_host(const Context& context, HostBytes host, std::size_t element, Access access);
    static Ref<MemoryView> wrap(cl_mem native, bool adopt, std::size_t element);

    cl_mem expose() const;
    void set_name(std::string_view text) const;
    InfoSource info_source() const;
    std::size_t byte_count() const;
    std::size_t byte_offset() const;
    Context owner() const;

    void move(Direction direction, const void* host, std::size_t offset, std::size_t count, std::size_t element,
              const Order& order) const;
    Transfer start_move(Direction direction, FunctionRef<HostBytes()> take, std::size_t offset, std::size_t count,
                        std::size_t element, const Order& order) const;
    void move_block(Direction direction, HostBlockSource host, const Block& part, std::size_t element,
                    const Order& order) const;
    Transfer start_block(Direction direction, HostBlockSource host, const Block& part, std::size_t element,
                         const Order& order) const;

    Event fill_elements(const void* value, std::size_t offset, std::size_t count, std::size_t element,
                        const Order& order) const;
    Event copy_elements(const BufferBase& target, std::size_t offset, std::size_t element, const Order& order) const;
    Event copy_part(const BufferBase& target, const Block& from, const Block& to, std::size_t element,
                    const Order& order) const;
    Event migrate_with(cl_mem_migration_flags flags, const Order& order) const;

    Ref<MemoryView> view_part(std::size_t offset, std::size_t count, std::size_t element) const;
    Ref<MemoryView> view_as(std::size_t element) const;
    Ref<MappingState> map_elements(std::size_t alignment, MapMode mode, const Order& order) const;

private:
    friend class InfoQueries<BufferBase>;
    static constexpr cl_uint first_query = CL_MEM_TYPE, last_query = 0x110F;
};

}  // namespace detail

CLWRAP_NAMESPACE_END
