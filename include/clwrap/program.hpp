#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

#include "clwrap/detail/build_settings.hpp"
#include "clwrap/kernel.hpp"
#include "clwrap/source.hpp"

CLWRAP_NAMESPACE_BEGIN

namespace detail {
struct BuildReport;
struct ProgramState;
}  // namespace detail

/// How serious a Diagnostic is.
enum class Severity {
    note,     ///< It explains another.
    warning,  ///< The build goes on.
    error,    ///< The build fails.
};

/// One message of the compiler, at the user's own file and line.
struct Diagnostic {
    std::string file;                     ///< The path or name that the source was given; `<source>` without one.
    std::size_t line = 0;                 ///< From 1.
    std::size_t column = 0;               ///< From 1, in bytes; 0 if the compiler gave none.
    Severity severity = Severity::error;  ///< How serious it is.
    std::string message;                  ///< What the compiler says.

    /// The form that editors follow: `file:line:column: error: message`.
    std::string to_string() const;
};

/// A program could not be read, compiled or linked. `what()` shows each message with its line of source.
class CLWRAP_DETAIL_VISIBLE BuildError : public Error {
public:
    /// The compiler's log, for every device that has one.
    const std::string& log() const noexcept;
    /// The messages that have a location.
    const std::vector<Diagnostic>& diagnostics() const noexcept;

private:
    friend struct detail::Internals;
    BuildError(cl_int code, const std::string& message, detail::BuildReport* report);

    detail::Ref<detail::BuildReport> report_;
};

/// How to build a Program.
class BuildOptions {
public:
    /// Defines `name` as 1. Defining a name again replaces its value. Throws ArgumentError for a bad name.
    BuildOptions& define(std::string_view name);
    /// Defines `name` as `value`. A number arrives exactly and with its type; text is code, and must be one line.
    template <class T>
    BuildOptions& define(std::string_view name, const T& value) {
        if constexpr (std::is_enum_v<T>) {
            return define(name, static_cast<std::underlying_type_t<T>>(value));
        } else if constexpr (std::is_integral_v<T>) {
            using Wide = std::conditional_t<std::is_signed_v<T>, std::int64_t, std::uint64_t>;
            return define_integer(name, static_cast<std::uint64_t>(static_cast<Wide>(value)), std::is_signed_v<T>,
                                  sizeof(T));
        } else if constexpr (std::is_floating_point_v<T>) {
            return define_floating(name, static_cast<double>(value), std::is_same_v<T, float>);
        } else if constexpr (std::is_pointer_v<T>) {
            return define_c_string(name, value);
        } else {
            return define_code(name, value);
        }
    }
    /// Looks for includes in `directory`, after the including file's own folder and the headers in memory.
    BuildOptions& include_dir(const std::filesystem::path& directory);
    /// Makes `#include "name"` find `code`.
    BuildOptions& header(std::string_view name, std::string_view code);
    /// Adds compiler options, such as `-cl-mad-enable`. `-D`, `-U` and `-I` work on every driver, also with quotes.
    BuildOptions& flag(std::string_view options);
    /// Compiles this version of OpenCL C, and not 1.x. The build throws UnsupportedError if a device lacks it.
    BuildOptions& language_version(int major_part, int minor_part);
    /// Sets a specialisation constant of a SPIR-V program. `T` must have the constant's size.
    template <class T>
    BuildOptions& specialize(cl_uint id, T value) {
        static_assert(std::is_arithmetic_v<T> && sizeof(T) <= 8,
                      "clwrap: a specialisation constant is a number or a bool");
        return specialize_bytes(id, &value, sizeof(T));
    }
    /// With `false`, launches check only the number of arguments, and convert none.
    BuildOptions& check_arguments(bool enable) noexcept;
    /// Keeps the built program in a private folder within `directory`, by default the user's cache folder, and uses
    /// it next time. The least recently used entries go when all exceed `limit` bytes. `CLWRAP_CACHE=0` overrides it.
    BuildOptions& cache(const std::filesystem::path& directory = {}, std::uint64_t limit = detail::default_cache_limit);

private:
    friend struct detail::Internals;
    const detail::BuildSettings& state() const noexcept { return settings_; }

    BuildOptions& define_integer(std::string_view name, std::uint64_t bits, bool is_signed, std::size_t size);
    BuildOptions& define_floating(std::string_view name, double value, bool single);
    BuildOptions& define_c_string(std::string_view name, const char* code);
    BuildOptions& define_code(std::string_view name, std::string_view code);
    BuildOptions& specialize_bytes(cl_uint id, const void* value, std::size_t size);

    detail::BuildSettings settings_;
};

/// A driver's own form of a built program, for one device.
using Binary = std::vector<unsigned char>;

/// Source that is compiled but not linked, for Program::link().
class CompiledSource : public detail::Shared<detail::ProgramState> {
public:
    /// An empty object, to assign to later.
    CompiledSource() noexcept = default;
    /// Compiles `source` for all devices of `context`. Throws BuildError.
    CompiledSource(const Context& context, const Source& source, const BuildOptions& options = {});
    /// The constructor without throwing.
    static Result<CompiledSource> try_compile(const Context& context, const Source& source,
                                              const BuildOptions& options = {});
    /// Wraps a compiled object or library, and adds a reference.
    static CompiledSource retain(cl_program native);
    /// As retain(), but takes over the caller's reference.
    static CompiledSource adopt(cl_program native);
    /// The OpenCL handle.
    cl_program native() const;
    /// The compiler's log, for every device that has one.
    std::string log() const;

private:
    friend struct detail::Internals;
    explicit CompiledSource(detail::Ref<detail::ProgramState> state) noexcept;
};

/// Kernels that are built for all devices of a context.
class Program : public detail::Shared<detail::ProgramState>, public InfoQueries<Program> {
public:
    /// An empty object, to assign to later.
    Program() noexcept = default;
    /// Builds `source`, which may be plain text. Throws BuildError. A context remembers its latest builds, so the same
    /// text with the same options is not compiled again.
    Program(const Context& context, const Source& source, const BuildOptions& options = {});
    /// The constructor without throwing.
    static Result<Program> try_build(const Context& context, const Source& source, const BuildOptions& options = {});

    /// Builds what binaries() gave, one for each device. Throws BuildError if the driver rejects them. A driver may
    /// crash on a damaged binary, and may give no signatures; BuildOptions::cache() has neither problem.
    static Program from_binaries(const Context& context, const std::vector<Binary>& binaries,
                                 const BuildOptions& options = {});
    /// from_binaries() without throwing.
    static Result<Program> try_from_binaries(const Context& context, const std::vector<Binary>& binaries,
                                             const BuildOptions& options = {});
    /// Builds a SPIR-V module, given as a host range of bytes or words. Throws UnsupportedError or BuildError.
    template <class Range>
    static Program from_spirv(const Context& context, const Range& module, const BuildOptions& options = {}) {
        return try_from_spirv(context, module, options).value();
    }
    /// from_spirv() without throwing.
    template <class Range>
    static Result<Program> try_from_spirv(const Context& context, const Range& module,
                                          const BuildOptions& options = {}) {
        return try_from_spirv_bytes(context, std::data(module), std::size(module) * sizeof(*std::data(module)),
                                    options);
    }
    /// Links compiled sources. The flags of `options` go to the linker, apart from those that only a compiler takes.
    /// Throws BuildError.
    static Program link(const std::vector<CompiledSource>& objects, const BuildOptions& options = {});
    /// link() without throwing.
    static Result<Program> try_link(const std::vector<CompiledSource>& objects, const BuildOptions& options = {});

    /// Wraps a program that is built already, and adds a reference.
    static Program retain(cl_program native);
    /// As retain(), but takes over the caller's reference.
    static Program adopt(cl_program native);
    /// The OpenCL handle. Programs that were made earlier from the same text may share it; later ones do not.
    cl_program native() const;

    /// The kernel called `name`. Throws ArgumentError, which lists those that exist, the nearest first.
    Kernel kernel(std::string_view name) const;
    /// The only kernel. Throws ArgumentError unless there is exactly one.
    Kernel kernel() const;
    /// The names of all kernels.
    std::vector<std::string> kernel_names() const;
    /// The compiler's log, with the user's own file names and lines, for every device that has one.
    std::string log() const;
    /// The compiler's warnings and notes.
    std::vector<Diagnostic> diagnostics() const;
    /// One binary for each device of the context, in its order.
    std::vector<Binary> binaries() const;
    /// The context that it belongs to.
    Context context() const;

private:
    friend struct detail::Internals;
    friend class InfoQueries<Program>;
    static constexpr cl_uint first_query = CL_PROGRAM_REFERENCE_COUNT, last_query = 0x117F;
    detail::InfoSource info_source() const { return handle(); }

    explicit Program(detail::Ref<detail::ProgramState> state) noexcept;

    static Result<Program> try_from_spirv_bytes(const Context& context, const void* bytes, std::size_t size,
                                                const BuildOptions& options);
    /// native(), for a use that leaves the program as it is.
    cl_program handle() const;
};

CLWRAP_NAMESPACE_END
