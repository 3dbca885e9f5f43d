#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "clwrap/impl/program/binary_record.hpp"

CLWRAP_IMPL_BEGIN
namespace detail {

constexpr int binary_format_version = 2;

/// The disk cache's part in one build. Whatever goes wrong here, the build goes on without it.
class BinaryCache {
public:
    /// `flags` are the compiler's options.
    BinaryCache(ContextState& context, const BuildSettings& settings, std::string flags)
        : context_(context), settings_(settings), flags_(std::move(flags)) {
        const std::string asked(environment("CLWRAP_CACHE"));
        is_on_ = asked.empty() ? settings.cache : environment_switch("CLWRAP_CACHE");
        if (is_on_)
            directory_ = !settings.cache_directory.empty() || has_word("1 on true yes", lowered(asked))
                             ? settings.cache_directory
                             : asked;
    }

    bool is_on() const noexcept { return is_on_; }
    /// Empty for the default one.
    const std::string& directory() const noexcept { return directory_; }

    /// Says in the debug log why the program is not stored.
    void decline(std::string_view reason) const {
        if (is_on_) context_.log.write(LogLevel::debug, {"not cached, because ", reason});
    }

    /// A program with its handle, report, signatures and types; null on a miss. `first_pass` was made from `parts`.
    Ref<BuiltProgram> load(const SourceParts& parts, const PastedSource& first_pass) {
        if (!is_on_) return {};
        std::string payload;
        if (first_pass.hidden_input.empty()) {
            store_.emplace(directory_, "binary", binary_format_version);
            if (!store_->usable())
                context_.log.write(LogLevel::warning, {"not cached, because '", store_->folder(),
                                                       "' cannot be made, or is not private to this user"});
            put_devices(key_, context_);
            put_extensions(key_, context_);
            put_fields(key_, {flags_, settings_.check_arguments ? 1 : 0, first_pass.pasted.text()});
            if (store_->load(key_, payload)) return build(payload, store_->path_of(key_));
        }
        // Release 1.0 pasted less in places, and so may have stored what now seems to have hidden inputs.
        if (first_pass.hidden_input.empty() || first_pass.has_computed_include) {
            if (Ref<BuiltProgram> program = load_format_1(released_text(parts, settings_))) return program;
        }
        if (store_) context_.log.write(LogLevel::debug, {"cache miss: ", store_->path_of(key_)});
        return {};
    }

    /// Stores the program that load() did not find.
    void save(BuiltProgram& program) const {
        if (!store_ || !store_->usable()) return;
        const char* problem = "it exceeds the limit, or cannot be written";
        bool saved = false;
        ignore_exceptions([&] {
            program.describe_all();
            List<std::string> binaries;
            // A probe may have failed by chance, and a stored failure would turn checks off for good.
            if (program.check_arguments && !program.probe(context_)) {
                problem = "its types could not be probed";
            } else if (!read_whole_binaries(context_, program.handle.get(), binaries)) {
                problem = "the driver gives no binary";
            } else {
                saved = store_->save(key_, encode_program(program, binaries), settings_.cache_limit);
            }
        });
        if (saved) return context_.log.write(LogLevel::debug, {"cached as ", store_->path_of(key_)});
        context_.log.write(LogLevel::warning,
                           {"could not be cached as ", store_->path_of(key_), ", because ", problem});
    }

private:
    Ref<BuiltProgram> build(std::string_view payload, std::string_view path) const {
        List<std::string_view> binaries;
        Ref<BuiltProgram> program = new BuiltProgram;
        if (!decode_program(payload, *program, binaries) || binaries.size() != context_.devices.size()) {
            context_.log.write(LogLevel::debug, {"cache miss: ", path});
            return {};
        }
        DriverBuild built = build_binaries(context_, binaries, flags_);
        context_.log.write(LogLevel::debug,
                           {built.code == CL_SUCCESS ? "cache hit: " : "the driver rejected the cache entry ", path});
        program->handle = std::move(built.program);
        return built.code == CL_SUCCESS ? program : Ref<BuiltProgram>();
    }

    /// The key of format 1 lacks the extensions. So those under which an entry is first used are stored beside it, and
    /// under any others it is passed over. The entry itself stays as it is, for release 1.0.
    Ref<BuiltProgram> load_format_1(std::string_view text) const {
        const Store store(directory_, "binary", 1);
        std::string key, payload;
        put_devices(key, context_);
        put_fields(key, {flags_, settings_.check_arguments ? 1 : 0, text});
        if (!store.load(key, payload)) return {};

        const Store uses(directory_, "extensions", 1);
        std::string entry, extensions, earlier;
        put_fields(entry, {hexadecimal(checksum(key), 16), hexadecimal(checksum(payload), 16)});
        put_extensions(extensions, context_);
        const bool used_before = uses.load(entry, earlier);
        if (used_before && earlier != extensions) {
            context_.log.write(LogLevel::debug,
                               {"passing over ", store.path_of(key), ", which was used with other extensions"});
            return {};
        }
        Ref<BuiltProgram> program = build(payload, store.path_of(key));
        if (program && !used_before) uses.save(entry, extensions, UINT64_MAX);
        return program;
    }

    ContextState& context_;
    const BuildSettings& settings_;
    const std::string flags_;
    bool is_on_ = false;
    std::string directory_;
    std::optional<Store> store_;  // Empty unless the program can be stored.
    std::string key_;
};

}  // namespace detail
CLWRAP_IMPL_END
