#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <cstring>

#include "clwrap/detail/config.hpp"

// Declared here because <windows.h> and <link.h> would give every user their macros.
#if defined(_WIN32)
struct _SECURITY_ATTRIBUTES;
extern "C" {
__declspec(dllimport) unsigned long __stdcall GetCurrentProcessId();
__declspec(dllimport) void* __stdcall CreateFileMappingA(void*, _SECURITY_ATTRIBUTES*, unsigned long, unsigned long,
                                                         unsigned long, const char*);
#ifdef _WIN64
__declspec(dllimport) void* __stdcall MapViewOfFile(void*, unsigned long, unsigned long, unsigned long,
                                                    unsigned long long);
#else
__declspec(dllimport) void* __stdcall MapViewOfFile(void*, unsigned long, unsigned long, unsigned long, unsigned long);
#endif
}
#elif defined(__ELF__)
struct dl_phdr_info;
extern "C" int dl_iterate_phdr(int (*)(dl_phdr_info*, std::size_t, void*), void*);
#else
// Apple's loader merges a visible inline variable across the executable and all its libraries.
__attribute__((visibility("default"))) inline std::atomic<void*> clwrap_process_state_1{nullptr};
#endif

CLWRAP_IMPL_BEGIN
namespace detail {

struct ContextMaker;

/// What exists once in a process, however many of its shared libraries hold a copy of clwrap. Copies of other releases
/// and compilers read it too, so a change to it, or to ContextMaker, needs a new number in the name or the note below.
struct ProcessState {
    std::atomic<bool> driver_has_ended{false};
    std::atomic<bool> is_forked_child{false};
    std::atomic<const ContextMaker*> newest_maker{nullptr};
};

using ProcessStateSlot = std::atomic<void*>;

/// Stores `state` in an empty slot. Otherwise `state` becomes what the slot holds.
inline void agree_with(ProcessStateSlot& slot, ProcessState*& state) noexcept {
    void* held = nullptr;
    if (!slot.compare_exchange_strong(held, state)) state = static_cast<ProcessState*>(held);
}

// agree_with_all_libraries() makes `state` the first that any copy of clwrap in the process has proposed.

#if defined(_WIN32)

inline void agree_with_all_libraries(ProcessState*& state) noexcept {
    // Named memory without a file. It starts as zeros, and goes with the process.
    constexpr unsigned long page_read_write = 4, map_write = 2;
    char name[48];
    std::snprintf(name, sizeof name, "clwrap-1-process-%lu", GetCurrentProcessId());
    void* const no_file = reinterpret_cast<void*>(std::intptr_t{-1});
    void* const memory = CreateFileMappingA(no_file, nullptr, page_read_write, 0, sizeof(ProcessStateSlot), name);
    if (void* const slot = MapViewOfFile(memory, map_write, 0, 0, 0))
        agree_with(*static_cast<ProcessStateSlot*>(slot), state);
}

#elif defined(__ELF__)

// An executable exports no symbol to its plug-ins, but the loader shows everyone its notes. So each executable and
// library has a note that points to a slot of its own. All slots are filled, in the order of loading, so that the state
// is still found after any library has been unloaded.

/// The ELF program header, whose flags lie elsewhere in 32 bits.
struct ElfSegment {
    std::uint32_t type;
#if UINTPTR_MAX > UINT32_MAX
    std::uint32_t flags;
    std::uintptr_t offset, address, physical_address, file_size, size, alignment;
#else
    std::uintptr_t offset, address, physical_address, file_size, size, flags, alignment;
#endif
};

/// The start of a `dl_phdr_info`.
struct ElfLibrary {
    std::uintptr_t base;
    const char* name;
    const ElfSegment* segments;
    std::uint16_t segment_count;
};

inline void agree_with_notes(std::uintptr_t first, std::uintptr_t end, ProcessState*& state) noexcept {
    // NOLINTBEGIN(performance-no-int-to-ptr): the loader gives addresses as numbers
    struct {
        std::uint32_t name_size, value_size, type;
        char name[8];
        std::int32_t distance_to_slot;
    } note{};
    const auto padded = [](std::uintptr_t size) { return (size + 3) / 4 * 4; };
    for (std::uintptr_t at = first; at + sizeof note <= end;
         at += 12 + padded(note.name_size) + padded(note.value_size)) {
        std::memcpy(&note, reinterpret_cast<const void*>(at), sizeof note);
        if (note.name_size != 7 || note.type != 1 || std::memcmp(note.name, "clwrap", 7) != 0) continue;
        const std::uintptr_t slot = at + 20 + static_cast<std::uintptr_t>(std::intptr_t{note.distance_to_slot});
        agree_with(*reinterpret_cast<ProcessStateSlot*>(slot), state);
    }
    // NOLINTEND(performance-no-int-to-ptr)
}

inline void agree_with_all_libraries(ProcessState*& state) noexcept {
    __asm__ volatile(R"(
        .pushsection .bss.clwrap_slot, "aw", %%nobits
        .balign 8
    1:  .zero 8
        .popsection
        .pushsection .note.clwrap, "a", %%note
        .balign 4
        .long 7, 4, 1
        .asciz "clwrap"
        .balign 4
        .long 1b - .
        .popsection)" ::);
    const auto visit = [](dl_phdr_info* info, std::size_t /*size*/, void* agreed) {
        constexpr std::uint32_t notes = 4;
        ElfLibrary library{};
        std::memcpy(&library, info, sizeof library);
        for (std::size_t i = 0; i < library.segment_count; ++i) {
            const ElfSegment& segment = library.segments[i];
            const std::uintptr_t first = library.base + segment.address;
            if (segment.type == notes && segment.alignment <= 4)
                agree_with_notes(first, first + segment.size, *static_cast<ProcessState**>(agreed));
        }
        return 0;
    };
    dl_iterate_phdr(visit, &state);
}

#else

inline void agree_with_all_libraries(ProcessState*& state) noexcept { agree_with(clwrap_process_state_1, state); }

#endif

inline ProcessState* find_process_state() noexcept {
    auto* const proposed = new ProcessState;  // NOLINT(bugprone-unhandled-exception-at-new): nothing could go on
    ProcessState* agreed = proposed;
    agree_with_all_libraries(agreed);
    if (agreed != proposed) delete proposed;
    return agreed;
}

}  // namespace detail
CLWRAP_IMPL_END

CLWRAP_NAMESPACE_BEGIN
namespace detail {

/// Never freed, since static objects use it until the process ends.
CLWRAP_DETAIL_NOINLINE inline ProcessState& process_state() noexcept {
    static ProcessState* const state = find_process_state();
    return *state;
}

/// Set in the child of a `fork`, and at exit for a driver with Quirks::unusable_at_exit. From then on nothing is waited
/// for or released.
inline std::atomic<bool>& driver_has_ended() noexcept { return process_state().driver_has_ended; }

}  // namespace detail
CLWRAP_NAMESPACE_END
