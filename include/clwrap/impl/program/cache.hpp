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
        const Variable asked("CLWRAP_CACHE");
        is_on_ = asked.is_set() ? !asked.is_off() : settings.cache;
        if (is_on_)
            directory_ = settings.cache_directory.empty() && asked.is_other() ? asked.text : settings.cache_directory;
    }

    bool is_on() const noexcept { return is_on_; }
    /// Whether load() has found the program under today's key.
    bool had_entry() const noexcept { return had_entry_; }
    /// Empty for the default one.
    const std::string& directory() const noexcept { return directory_; }

    /// Says in the debug log why the program is not stored.
    void decline(std::string_view reason) const {
        if (is_on_) context_.log.write(LogLevel::debug, {"not cached, because ", reason});
    }

    /// A program with its handle, report, signatures and types; null on a miss. `first_pass` was made from `parts`.
    Ref<BuiltProgram> load(const SourceParts& parts, const PastedSource& first_pass) {
        // Release 1.0 did not look into a computed include, so what it stored may now seem to have hidden inputs.
        const bool may_be_stored =
            first_pass.hidden_input.empty() || (first_pass.has_computed_include && text_hidden_by(flags_).empty());
        if (!is_on_ || !may_be_stored) return {};
        store_.emplace(directory_, "binary", binary_format_version);
        if (!store_->usable())
            context_.log.write(LogLevel::warning, {"not cached, because '", store_->folder(),
                                                   "' cannot be made, or is not private to this user"});
        key_ = key_of(first_pass.pasted.text(), binary_format_version);
        std::string payload;
        had_entry_ = store_->load(key_, payload);
        if (had_entry_) return build(payload, store_->path_of(key_));
        if (Ref<BuiltProgram> program = migrate(parts, first_pass)) return program;
        context_.log.write(LogLevel::debug, {"cache miss: ", store_->path_of(key_)});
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
            } else if (!program.recipe.whole_binaries_of(context_, program.handle.get(), binaries)) {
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
    std::string key_of(std::string_view text, int version) const {
        std::string key;
        put_devices(key, context_);
        if (version >= 2) put_extensions(key, context_);
        put_fields(key, {flags_, settings_.check_arguments ? 1 : 0, text});
        return key;
    }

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

    /// Finds what an earlier release stored for this program, and stores it under today's key. The source is pasted
    /// again only if that release made another text of it. The old entry stays, for programs that still use it.
    Ref<BuiltProgram> migrate(const SourceParts& parts, const PastedSource& first_pass) const {
        for (const PastingRules rules : {PastingRules::release_1_1, PastingRules::release_1_0}) {
            const int version = rules == PastingRules::release_1_0 ? 1 : 2;
            const bool same_text = first_pass.same_since <= rules;
            if (same_text && version == binary_format_version) continue;
            const Store old(directory_, "binary", version);
            const std::string key = same_text ? key_of(first_pass.pasted.text(), version)
                                              : key_of(paste_as(rules, parts, settings_).pasted.text(), version);
            std::string payload;
            if (!old.load(key, payload) || (version == 1 && !has_same_extensions(key, payload))) continue;
            Ref<BuiltProgram> program = build(payload, old.path_of(key));
            if (!program) continue;
            // Release 1.0 kept only 16 bits of a struct's size on some drivers, so save() must probe again.
            for (const ProbedType& type : program->types)
                program->probed = program->probed && (version != 1 || type.element.scalar != Scalar::structure);
            program->check_arguments = settings_.check_arguments;
            program->recipe.units.push_back({first_pass.pasted.text(), flags_});
            program->recipe.ask_for_variables(context_, program->handle.get());
            save(*program);
            return program;
        }
        return {};
    }

    /// The key of version 1 lacks the extensions. So those under which an entry is first found are stored beside it,
    /// and under any others it is passed over.
    bool has_same_extensions(std::string_view key, std::string_view payload) const {
        const Store uses(directory_, "extensions", 1);
        std::string entry, extensions, earlier;
        put_fields(entry, {hexadecimal(checksum(key), 16), hexadecimal(checksum(payload), 16)});
        put_extensions(extensions, context_);
        if (uses.load(entry, earlier)) return earlier == extensions;
        uses.save(entry, extensions, UINT64_MAX);
        return true;
    }

    ContextState& context_;
    const BuildSettings& settings_;
    const std::string flags_;
    bool is_on_ = false, had_entry_ = false;
    std::string directory_;
    std::optional<Store> store_;  // Empty unless the program can be stored.
    std::string key_;
};

/// Copies the shapes that were learnt for `program` when its text was `earlier_text`, unless it has its own.
inline void migrate_learnt_shapes(const BuiltProgram& program, const std::string& earlier_text) {
    const std::optional<Store> store = program.learning_store();
    const Ref<BuiltProgram> earlier = new BuiltProgram;
    earlier->devices = program.devices;
    earlier->recipe.units.push_back({earlier_text, program.recipe.units.front().flags});
    const std::string old_identity = earlier->identity(), identity = program.identity();
    for (std::size_t i = 0; store && i < program.kernels.size(); ++i) {
        std::string old_key, key, payload;
        put_fields(old_key, {old_identity, program.kernels[i].signature.name});
        put_fields(key, {identity, program.kernels[i].signature.name});
        if (!store->load(key, payload) && store->load(old_key, payload)) store->save(key, payload, program.cache_limit);
    }
}

}  // namespace detail
CLWRAP_IMPL_END
