#pragma once

#include <string>

#include "clwrap/impl/program/prebuilt.hpp"
#include "clwrap/impl/runtime/context.hpp"

CLWRAP_NAMESPACE_BEGIN

/// Source that is compiled but not linked, for Program::link().
class CompiledSource : public detail::Shared<detail::ProgramState> {
public:
    /// An empty object, to assign to later.
    CompiledSource() noexcept = default;
    /// Compiles `source` for all devices of `context`. Throws BuildError.
    CompiledSource(const Context& context, const Source& source, const BuildOptions& options = {}) {
        detail::throw_if(compile(context, source, options, state_));
    }
    /// The constructor without throwing.
    static Result<CompiledSource> try_compile(const Context& context, const Source& source,
                                              const BuildOptions& options = {}) {
        return detail::attempt<CompiledSource, detail::ProgramState>(
            [&](auto& made) { return compile(context, source, options, made); });
    }
    /// Wraps a compiled object or library, and adds a reference.
    static CompiledSource retain(cl_program native) {
        return CompiledSource(detail::wrap_program(detail::retained(native), true));
    }
    /// As retain(), but takes over the caller's reference.
    static CompiledSource adopt(cl_program native) {
        return CompiledSource(detail::wrap_program(detail::adopted(native), true));
    }
    /// The OpenCL handle.
    cl_program native() const { return state().handle.get(); }
    /// The compiler's log, for every device that has one.
    std::string log() const { return state().report->log; }

private:
    friend struct detail::Internals;
    explicit CompiledSource(detail::Ref<detail::ProgramState> state) noexcept : Shared(std::move(state)) {}

    static detail::Failure compile(const Context& context, const Source& source, const BuildOptions& options,
                                   detail::Ref<detail::ProgramState>& made) {
        using detail::Internals;
        return detail::SourceBuild(Internals::state(context), Internals::state(source), Internals::state(options), true)
            .run(made);
    }
};

CLWRAP_NAMESPACE_END
