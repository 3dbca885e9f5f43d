#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>

#include "clwrap/impl/kernel/submit_launch.hpp"
#include "clwrap/impl/program/built_program.hpp"
#include "clwrap/impl/tools/checker/built_in_calls.hpp"
#include "clwrap/impl/tools/checker/number_set.hpp"

CLWRAP_IMPL_BEGIN
namespace detail {

/// What the checker knows of one buffer or image.
struct MemoryNotes final : ObserverNotes {
    struct Mapped {
        ByteSet bytes;
        bool writes;
    };

    std::uint64_t id = 0;
    ByteSet unwritten;
    List<Mapped> mappings;
};

/// What the checker knows of one program.
struct ProgramNotes final : ObserverNotes {
    /// A build of it with some text in front.
    struct Variant {
        std::string prefix;
        bool is_silent;
        Handle<cl_program> program;  // Null if it could not be built.
    };

    List<Variant> variants;             // The last few.
    std::optional<bool> has_variables;  // Once the compiler has been asked.
};

/// What the checker knows of one kernel.
struct KernelNotes final : ObserverNotes {
    BuiltInCalls calls;
    std::string identity;       // The same for all objects of this kernel.
    std::string decimal_comma;  // See decimal_comma_in().
    bool needs_record = false;  // It has assertions or writes images, and so reports to an AssertionRecord.
    // See KernelVariants.
    Handle<cl_kernel> rehearsed;
    std::string prefix;         // What the text of its program starts with.
    std::string record_prefix;  // That of the AssertionRecord which it was made for.
};

/// Commands, by their numbers in a CommandHistory.
using CommandSet = NumberSet;

/// The commands that have ended when an event has.
struct EventNotes final : ObserverNotes {
    CommandSet commands;
};

/// Something that the checker has to say about a command.
struct Finding {
    enum class Kind {
        error,    // It stops the command.
        warning,  // It is told once for each `key`, or under check_strict() it stops the command.
        limit,    // What the checker cannot do. It is told once for each `key`.
        note,     // For the debug log.
    };

    Kind kind;
    std::string key, message;
    std::string details{};  // Further lines.
    cl_int code = CL_INVALID_OPERATION;
};
using Findings = List<Finding>;

/// The first finding of a kind, or null.
inline const Finding* first_of(const Findings& findings, Finding::Kind kind) noexcept {
    for (const Finding& finding : findings) {
        if (finding.kind == kind) return &finding;
    }
    return nullptr;
}

inline bool has_error(const Findings& findings) noexcept { return first_of(findings, Finding::Kind::error) != nullptr; }

inline KernelNotes& notes_of(const KernelState& kernel) noexcept { return static_cast<KernelNotes&>(*kernel.notes); }

inline ProgramNotes& notes_of(BuiltProgram& program) {
    if (!program.notes) program.notes = new ProgramNotes;
    return static_cast<ProgramNotes&>(*program.notes);
}

/// " ('halo')" for memory that the user has named; else empty.
inline std::string name_suffix(const MemoryUse& use) {
    const std::string name = use.memory != nullptr ? described(use, "") : "";
    return name.empty() ? name : join({" (", name, ")"});
}

/// "the read", or the name that the user has given to another library's commands.
inline std::string title_of(const Operation& operation) {
    return join({operation.kind == Operation::Kind::native ? "" : "the ", operation.name});
}

/// How a message about parameter `index` starts, or with npos one about the whole launch.
inline std::string subject_of(const KernelLaunch& launch, std::size_t index) {
    if (index == npos) return join({launch.kernel.signature.to_string(), ":"});
    return join({launch.kernel.subject(index), name_suffix(use_of(launch.arguments[index]))});
}

inline std::string key_of(const KernelState& kernel, std::size_t index, const char* kind) {
    return join({notes_of(kernel).identity, " ", index, " ", kind});
}

/// Adds a warning of some `kind` about parameter `index`, or with npos about the whole launch.
inline void warn(Findings& findings, const KernelLaunch& launch, std::size_t index, const char* kind, Pieces message) {
    findings.push_back({Finding::Kind::warning, key_of(launch.kernel, index, kind),
                        join({subject_of(launch, index), " ", join(message)})});
}

/// Adds a finding that says what the checker cannot do for a launch.
inline void note_limit(Findings& findings, const KernelLaunch& launch, const char* kind, Pieces message) {
    warn(findings, launch, npos, kind, message);
    findings.back().kind = Finding::Kind::limit;
}

}  // namespace detail
CLWRAP_IMPL_END
