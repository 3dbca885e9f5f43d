#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "clwrap/impl/kernel/kernel.hpp"
#include "clwrap/impl/program/compiled_source.hpp"

CLWRAP_NAMESPACE_BEGIN

/// A driver's own form of a built program, for one device.
using Binary = std::vector<unsigned char>;

/// Kernels that are built for all devices of a context.
class Program : public detail::Shared<detail::ProgramState> {
public:
    /// An empty object, to assign to later.
    Program() noexcept = default;
    /// Builds `source`, which may be plain text. Throws BuildError.
    Program(const Context& context, const Source& source, const BuildOptions& options = {}) {
        detail::throw_if(build(context, source, options, state_));
    }
    /// The constructor without throwing.
    static Result<Program> try_build(const Context& context, const Source& source, const BuildOptions& options = {}) {
        return attempt([&](auto& made) { return build(context, source, options, made); });
    }

    /// Builds what binaries() gave, one for each device. Throws BuildError if the driver rejects them. A driver may
    /// crash on a damaged binary, and may give no signatures; BuildOptions::cache() has neither problem.
    static Program from_binaries(const Context& context, const std::vector<Binary>& binaries,
                                 const BuildOptions& options = {}) {
        return try_from_binaries(context, binaries, options).value();
    }
    /// from_binaries() without throwing.
    static Result<Program> try_from_binaries(const Context& context, const std::vector<Binary>& binaries,
                                             const BuildOptions& options = {}) {
        return attempt([&](auto& made) {
            return detail::build_from_binaries(Internals::state(context), binaries, Internals::state(options), made);
        });
    }
    /// Builds a SPIR-V module, given as a host range of bytes or words. Throws UnsupportedError or BuildError.
    template <class Range>
    static Program from_spirv(const Context& context, const Range& module, const BuildOptions& options = {}) {
        return try_from_spirv(context, module, options).value();
    }
    /// from_spirv() without throwing.
    template <class Range>
    static Result<Program> try_from_spirv(const Context& context, const Range& module,
                                          const BuildOptions& options = {}) {
        const std::string_view bytes(reinterpret_cast<const char*>(std::data(module)),
                                     std::size(module) * sizeof(*std::data(module)));
        return attempt([&](auto& made) {
            return detail::build_from_spirv(Internals::state(context), bytes, Internals::state(options), made);
        });
    }
    /// Links compiled sources. The flags of `options` go to the linker. Throws BuildError.
    static Program link(const std::vector<CompiledSource>& objects, const BuildOptions& options = {}) {
        return try_link(objects, options).value();
    }
    /// link() without throwing.
    static Result<Program> try_link(const std::vector<CompiledSource>& objects, const BuildOptions& options = {}) {
        return attempt([&](auto& made) {
            std::vector<const detail::ProgramState*> states;
            states.reserve(objects.size());
            for (const CompiledSource& object : objects) states.push_back(&Internals::state(object));
            return detail::link_program(states, Internals::state(options), made);
        });
    }

    /// Wraps a program that is built already, and adds a reference.
    static Program retain(cl_program native) { return Program(detail::wrap_program(detail::retained(native), false)); }
    /// As retain(), but takes over the caller's reference.
    static Program adopt(cl_program native) { return Program(detail::wrap_program(detail::adopted(native), false)); }
    /// The OpenCL handle.
    cl_program native() const { return state().handle.get(); }

    /// The kernel called `name`. Throws ArgumentError, which lists those that exist, the nearest first.
    Kernel kernel(std::string_view name) const { return Internals::make<Kernel>(state().kernel(name)); }
    /// The only kernel. Throws ArgumentError unless there is exactly one.
    Kernel kernel() const { return Internals::make<Kernel>(state().only_kernel()); }
    /// The names of all kernels.
    std::vector<std::string> kernel_names() const {
        std::vector<std::string> names(state().kernel_count());
        for (std::size_t i = 0; i < names.size(); ++i) names[i] = state().entry(i).signature.name;
        return names;
    }
    /// The compiler's log, with the user's own file names and lines, for every device that has one.
    std::string log() const { return state().report->log; }
    /// The compiler's warnings and notes.
    std::vector<Diagnostic> diagnostics() const { return state().report->diagnostics; }
    /// One binary for each device of the context, in its order.
    std::vector<Binary> binaries() const {
        std::vector<std::string> bytes;
        detail::check(detail::read_binaries(*state().context, native(), bytes), "reading a program's binaries");
        std::vector<Binary> all(bytes.size());
        for (std::size_t i = 0; i < all.size(); ++i) all[i].assign(bytes[i].begin(), bytes[i].end());
        return all;
    }
    /// The context that it belongs to.
    Context context() const { return Internals::make<Context>(state().context); }
    /// Any `CL_PROGRAM_...` value of clGetProgramInfo; see Device::info().
    template <class T>
    T info(cl_program_info what) const {
        return detail::query<T>(native(), what);
    }

private:
    friend struct detail::Internals;
    using Internals = detail::Internals;

    explicit Program(detail::Ref<detail::ProgramState> state) noexcept : Shared(std::move(state)) {}

    template <class Make>
    static Result<Program> attempt(Make&& make) {
        return detail::attempt<Program, detail::ProgramState>(make);
    }
    static detail::Failure build(const Context& context, const Source& source, const BuildOptions& options,
                                 detail::Ref<detail::ProgramState>& made) {
        return detail::SourceBuild(Internals::state(context), Internals::state(source), Internals::state(options),
                                   false)
            .run(made);
    }
};

CLWRAP_NAMESPACE_END
