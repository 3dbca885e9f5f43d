#pragma once

#if __cplusplus < 201703L && (!defined(_MSVC_LANG) || _MSVC_LANG < 201703L)
#error "clwrap needs C++17 or later; compile with -std=c++17"
#endif

/// The release of clwrap, as major * 10000 + minor * 100 + patch.
#define CLWRAP_VERSION 10300

#if defined(__cpp_exceptions) || defined(_CPPUNWIND)
#define CLWRAP_DETAIL_EXCEPTIONS 1
#else
#define CLWRAP_DETAIL_EXCEPTIONS 0
#endif

#if defined(CLWRAP_IMPLEMENTATION) && !defined(CLWRAP_COMPILED)
#define CLWRAP_COMPILED
#endif

// CLWRAP_API marks the definition of a function that a public header declares.
#ifdef CLWRAP_COMPILED
#define CLWRAP_API
#else
#define CLWRAP_API inline
#endif

// The release and each setting are part of the name of the inline namespace, such as `v1_3_linked`. So two releases in
// one process share no symbol, and files that pass objects to each other under different settings fail to link. Each
// step below adds one setting to the name so far.
#define CLWRAP_DETAIL_PASTE(name, suffix) name##suffix
#define CLWRAP_DETAIL_APPEND(name, suffix) CLWRAP_DETAIL_PASTE(name, suffix)
#ifdef CLWRAP_DYNAMIC_LOAD
#define CLWRAP_DETAIL_ABI_1 v1_3_dynamic
#else
#define CLWRAP_DETAIL_ABI_1 v1_3_linked
#endif
#if CLWRAP_DETAIL_EXCEPTIONS
#define CLWRAP_DETAIL_ABI_2 CLWRAP_DETAIL_ABI_1
#else
#define CLWRAP_DETAIL_ABI_2 CLWRAP_DETAIL_APPEND(CLWRAP_DETAIL_ABI_1, _aborting)
#endif
#ifdef CLWRAP_COMPILED
#define CLWRAP_DETAIL_ABI_3 CLWRAP_DETAIL_APPEND(CLWRAP_DETAIL_ABI_2, _compiled)
#else
#define CLWRAP_DETAIL_ABI_3 CLWRAP_DETAIL_ABI_2
#endif
#ifdef CLWRAP_NO_TOOLS
#define CLWRAP_DETAIL_ABI CLWRAP_DETAIL_APPEND(CLWRAP_DETAIL_ABI_3, _no_tools)
#else
#define CLWRAP_DETAIL_ABI CLWRAP_DETAIL_ABI_3
#endif

/// All of clwrap. Nothing in `clwrap::detail` is public.
namespace clwrap {
#ifdef __GNUC__
// A function's symbol leaves out its return type. The tag puts this namespace's name there all the same.
inline namespace CLWRAP_DETAIL_ABI __attribute__((abi_tag)) {}
#endif
}  // namespace clwrap

#define CLWRAP_NAMESPACE_BEGIN \
    namespace clwrap {         \
    inline namespace CLWRAP_DETAIL_ABI {
#define CLWRAP_NAMESPACE_END \
    }                        \
    }

// To optimise all of the implementation would more than double the time to compile it, and most of it runs once, or
// beside a driver call that takes far longer. So each file has one of three pairs of macros round its code:
//
//   CLWRAP_NAMESPACE  is optimised as the user's code is: the interface, a repeated launch, each character of a source.
//   CLWRAP_COMMAND    is optimised where clwrap is compiled once: what other launches and transfers go through.
//   CLWRAP_IMPL       is not optimised.
//
// CLWRAP_DETAIL_COMMAND and CLWRAP_DETAIL_IMPL do the same for one function. CLWRAP_OPTIMIZE_ALL makes all three like
// the first.
#if !defined(__GNUC__) || defined(__NVCC__) || !defined(__OPTIMIZE__) || defined(CLWRAP_OPTIMIZE_ALL)
#define CLWRAP_DETAIL_IMPL
#define CLWRAP_IMPL_BEGIN CLWRAP_NAMESPACE_BEGIN
#define CLWRAP_IMPL_END CLWRAP_NAMESPACE_END
// clang-format off
#elif defined(__clang__)
#define CLWRAP_DETAIL_IMPL __attribute__((optnone))
// `clang optimize on` would also end an `optimize off` of the user's, so each function gets the attribute instead.
// It overrides CLWRAP_DETAIL_INLINE, and some regions have no function; Clang would warn of both.
#define CLWRAP_IMPL_BEGIN                                            \
    CLWRAP_NAMESPACE_BEGIN                                           \
    _Pragma("clang diagnostic push")                                 \
    _Pragma("clang diagnostic ignored \"-Wignored-attributes\"")     \
    _Pragma("clang diagnostic ignored \"-Wpragma-clang-attribute\"") \
    _Pragma("clang attribute push(__attribute__((optnone)), apply_to = function)")
#define CLWRAP_IMPL_END _Pragma("clang attribute pop") _Pragma("clang diagnostic pop") CLWRAP_NAMESPACE_END
#else
#ifdef CLWRAP_NO_TOOLS
// Leaving out the tools asks for a small program. Against O0, it is a quarter smaller and compiles a tenth slower.
#define CLWRAP_DETAIL_LOWEST_LEVEL "Og,no-inline,no-tree-ccp,no-tree-fre,no-tree-copy-prop,no-forward-propagate,no-cprop-registers,no-guess-branch-probability,no-dse"
#else
#define CLWRAP_DETAIL_LOWEST_LEVEL "O0"
#endif
#define CLWRAP_DETAIL_PRAGMA(text) _Pragma(#text)
// The pragma comes last, since GCC 16 drops what follows it in a macro.
#define CLWRAP_DETAIL_BEGIN_AT(level) CLWRAP_NAMESPACE_BEGIN _Pragma("GCC push_options") CLWRAP_DETAIL_PRAGMA(GCC optimize(level))
#define CLWRAP_DETAIL_IMPL __attribute__((optimize(CLWRAP_DETAIL_LOWEST_LEVEL)))
#define CLWRAP_IMPL_BEGIN CLWRAP_DETAIL_BEGIN_AT(CLWRAP_DETAIL_LOWEST_LEVEL)
#define CLWRAP_IMPL_END CLWRAP_NAMESPACE_END _Pragma("GCC pop_options")
#endif

#ifndef CLWRAP_COMPILED
#define CLWRAP_DETAIL_COMMAND CLWRAP_DETAIL_IMPL
#define CLWRAP_COMMAND_BEGIN CLWRAP_IMPL_BEGIN
#define CLWRAP_COMMAND_END CLWRAP_IMPL_END
#elif defined(CLWRAP_DETAIL_BEGIN_AT)
// Higher levels take far longer to compile, and save a command 2% of its instructions.
#define CLWRAP_DETAIL_COMMAND __attribute__((optimize("O1")))
#define CLWRAP_COMMAND_BEGIN CLWRAP_DETAIL_BEGIN_AT("O1")
#define CLWRAP_COMMAND_END CLWRAP_IMPL_END
#else
#define CLWRAP_DETAIL_COMMAND
#define CLWRAP_COMMAND_BEGIN CLWRAP_NAMESPACE_BEGIN
#define CLWRAP_COMMAND_END CLWRAP_NAMESPACE_END
#endif
// clang-format on

// Marks a few helpers that are used in hundreds of places, where copies of them would take long to compile.
#if defined(__GNUC__)
#define CLWRAP_DETAIL_NOINLINE __attribute__((noinline))
#else
#define CLWRAP_DETAIL_NOINLINE
#endif

// Marks the one-line members of the most used templates. Code that is not optimised inlines nothing else, so each of
// their hundreds of instances would be compiled as a function of its own, and called.
#if defined(__GNUC__)
#define CLWRAP_DETAIL_INLINE __attribute__((always_inline))
#else
#define CLWRAP_DETAIL_INLINE
#endif

// Marks the exception classes, which one shared library must be able to catch from another under hidden visibility.
#if defined(__GNUC__) && !defined(_WIN32)
#define CLWRAP_DETAIL_VISIBLE __attribute__((visibility("default")))
#else
#define CLWRAP_DETAIL_VISIBLE
#endif
