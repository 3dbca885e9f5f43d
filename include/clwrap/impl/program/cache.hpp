#pragma once

#include <string>
#include <string_view>
#include <utility>

#include "clwrap/impl/program/binary_record.hpp"

CLWRAP_IMPL_BEGIN
namespace detail {

/// The disk cache's part in one build. Whatever goes wrong here, the build goes on without it.
class BinaryCache {
public:
    static constexpr int current_version = 2;

    bool is_on;
    std::string directory;  // Empty for the default one.

    BinaryCache(ContextState& context, const BuildSettings& settings) : context_(context), settings_(settings) {
        const Variable asked("CLWRAP_CACHE");
        is_on = asked.is_set() ? !asked.is_off() : settings.cache;
        if (is_on)
            directory = settings.cache_directory.empty() && asked.is_other() ? asked.text : settings.cache_directory;
    }

    /// A program with its handle, report, signatures and types; null on a miss. `version` is that of the format.
    Ref<BuiltProgram> load(std::string_view text, const std::string& flags, int version) const {
        const Store store(directory, "binary", version);
        const std::string key = key_of(text, flags, version), path = store.path_of(key);
        std::string payload;
        List<std::string> binaries;
        Ref<BuiltProgram> program = new BuiltProgram;
        if (!store.load(key, payload) || (version == 1 && !has_same_extensions(key, payload)) ||
            !decode_program(payload, *program, binaries) || binaries.size() != context_.devices.size()) {
            if (version == current_version) context_.log.write(LogLevel::debug, {"cache miss: ", path});
            return {};
        }
        DriverBuild built = build_binaries(context_, binaries, flags);
        context_.log.write(LogLevel::debug,
                           {built.code == CL_SUCCESS ? "cache hit: " : "the driver rejected the cache entry ", path});
        program->handle = std::move(built.program);
        // Release 1.0 kept only 16 bits of a struct's size on some drivers, so those are probed again.
        for (const ProbedType& type : program->types) {
            if (version == 1 && type.element.scalar == Scalar::structure) program->probed = false;
        }
        return built.code == CL_SUCCESS ? program : Ref<BuiltProgram>();
    }

    void save(BuiltProgram& program) const {
        const Store store(directory, "binary", current_version);
        const std::string key = key_of(program.recipe.units[0].text, program.recipe.units[0].flags, current_version);
        const char* problem = "it exceeds the limit, or cannot be written";
        ignore_exceptions([&] {
            List<std::string> binaries;
            program.describe_all();
            if (!store.usable()) {
                problem = "its folder cannot be made, or is not private to this user";
            } else if (program.check_arguments && !program.probe(context_)) {
                // A probe may have failed by chance, and a stored failure would turn checks off for good.
                problem = "its types could not be probed";
            } else if (!program.recipe.whole_binaries_of(context_, program.handle.get(), binaries)) {
                problem = "the driver gives no binary";
            } else if (store.save(key, encode_program(program, binaries), settings_.cache_limit)) {
                problem = nullptr;
            }
        });
        if (problem == nullptr) return context_.log.write(LogLevel::debug, {"cached as ", store.path_of(key)});
        context_.log.write(LogLevel::warning, {"could not be cached as ", store.path_of(key), ", because ", problem});
    }

private:
    std::string key_of(std::string_view text, std::string_view flags, int version) const {
        std::string key = device_fields(context_);
        if (version >= 2) key += extension_fields(context_);
        put_fields(key, {flags, settings_.check_arguments ? 1 : 0, text});
        return key;
    }

    /// The key of version 1 lacks the extensions. So those under which an entry is first found are stored beside it,
    /// and under any others it is passed over.
    bool has_same_extensions(std::string_view key, std::string_view payload) const {
        const Store uses(directory, "extensions", 1);
        std::string entry, earlier;
        put_fields(entry, {hexadecimal(checksum(key), 16), hexadecimal(checksum(payload), 16)});
        if (uses.load(entry, earlier)) return earlier == extension_fields(context_);
        uses.save(entry, extension_fields(context_), UINT64_MAX);
        return true;
    }

    ContextState& context_;
    const BuildSettings& settings_;
};

}  // namespace detail
CLWRAP_IMPL_END
