#pragma once

#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "clwrap/impl/program/build_options.hpp"
#include "clwrap/impl/program/prebuilt.hpp"
#include "clwrap/impl/program/source.hpp"
#include "clwrap/impl/program/source_build.hpp"

CLWRAP_IMPL_BEGIN

CLWRAP_API CompiledSource::CompiledSource(detail::Ref<detail::ProgramState> state) noexcept
    : Shared(std::move(state)) {}

CLWRAP_API CompiledSource::CompiledSource(const Context& context, const Source& source, const BuildOptions& options) {
    detail::throw_if(detail::SourceBuild(context, source, options, true).run(state_));
}

CLWRAP_API Result<CompiledSource> CompiledSource::try_compile(const Context& context, const Source& source,
                                                              const BuildOptions& options) {
    return detail::attempt<CompiledSource, detail::ProgramState>(
        [&](auto& made) { return detail::SourceBuild(context, source, options, true).run(made); });
}

CLWRAP_API CompiledSource CompiledSource::retain(cl_program native) {
    return CompiledSource(detail::wrap_program(detail::retained(native), true));
}
CLWRAP_API CompiledSource CompiledSource::adopt(cl_program native) {
    return CompiledSource(detail::wrap_program(detail::adopted(native), true));
}
CLWRAP_API cl_program CompiledSource::native() const { return state().built->handle.get(); }
CLWRAP_API std::string CompiledSource::log() const { return state().built->report->log; }

CLWRAP_API Program::Program(detail::Ref<detail::ProgramState> state) noexcept : Shared(std::move(state)) {}

CLWRAP_API Program::Program(const Context& context, const Source& source, const BuildOptions& options) {
    detail::throw_if(detail::SourceBuild(context, source, options, false).run(state_));
}

CLWRAP_API Result<Program> Program::try_build(const Context& context, const Source& source,
                                              const BuildOptions& options) {
    return detail::attempt<Program, detail::ProgramState>(
        [&](auto& made) { return detail::SourceBuild(context, source, options, false).run(made); });
}

CLWRAP_API Program Program::from_binaries(const Context& context, const std::vector<Binary>& binaries,
                                          const BuildOptions& options) {
    return try_from_binaries(context, binaries, options).value();
}

CLWRAP_API Result<Program> Program::try_from_binaries(const Context& context, const std::vector<Binary>& binaries,
                                                      const BuildOptions& options) {
    using detail::Internals;
    return detail::attempt<Program, detail::ProgramState>([&](auto& made) {
        return detail::build_from_binaries(Internals::state(context), binaries, Internals::state(options), made);
    });
}

CLWRAP_API Result<Program> Program::try_from_spirv_bytes(const Context& context, const void* bytes, std::size_t size,
                                                         const BuildOptions& options) {
    using detail::Internals;
    return detail::attempt<Program, detail::ProgramState>([&](auto& made) {
        return detail::build_from_spirv(Internals::state(context), {static_cast<const char*>(bytes), size},
                                        Internals::state(options), made);
    });
}

CLWRAP_API Program Program::link(const std::vector<CompiledSource>& objects, const BuildOptions& options) {
    return try_link(objects, options).value();
}

CLWRAP_API Result<Program> Program::try_link(const std::vector<CompiledSource>& objects, const BuildOptions& options) {
    return detail::attempt<Program, detail::ProgramState>(
        [&](auto& made) { return detail::link_program(objects, detail::Internals::state(options), made); });
}

CLWRAP_API Program Program::retain(cl_program native) {
    return Program(detail::wrap_program(detail::retained(native), false));
}
CLWRAP_API Program Program::adopt(cl_program native) {
    return Program(detail::wrap_program(detail::adopted(native), false));
}

CLWRAP_API cl_program Program::native() const {
    state().built->exposed = true;
    return handle();
}

CLWRAP_API cl_program Program::handle() const { return state().built->handle.get(); }
CLWRAP_API Kernel Program::kernel(std::string_view name) const {
    const std::size_t index = state().built->find_kernel(name);
    if (index == detail::npos)
        detail::throw_argument_error(CL_INVALID_KERNEL_NAME,
                                     {"the program has no kernel '", name, "'; ", state().list_names(name)});
    return detail::Internals::make<Kernel>(state().kernel_at(index));
}

CLWRAP_API Kernel Program::kernel() const {
    if (state().built->kernels.size() != 1)
        detail::throw_argument_error(
            CL_INVALID_KERNEL_NAME,
            {"kernel() without a name needs a program with exactly one kernel; ", state().list_names("")});
    return detail::Internals::make<Kernel>(state().kernel_at(0));
}

CLWRAP_API std::vector<std::string> Program::kernel_names() const {
    std::vector<std::string> names(state().built->kernels.size());
    for (std::size_t i = 0; i < names.size(); ++i) names[i] = state().built->kernels[i].signature.name;
    return names;
}

CLWRAP_API std::string Program::log() const { return state().built->report->log; }
CLWRAP_API std::vector<Diagnostic> Program::diagnostics() const { return state().built->report->diagnostics; }

CLWRAP_API std::vector<Binary> Program::binaries() const {
    detail::List<std::string> bytes;
    detail::check(state().built->recipe.binaries_of(*state().context, handle(), bytes), "reading a program's binaries");
    std::vector<Binary> all(bytes.size());
    for (std::size_t i = 0; i < all.size(); ++i) all[i].assign(bytes[i].begin(), bytes[i].end());
    return all;
}

CLWRAP_API Context Program::context() const { return detail::Internals::make<Context>(state().context); }

CLWRAP_IMPL_END
