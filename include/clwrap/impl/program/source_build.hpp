#pragma once

#include <string>
#include <utility>
#include <vector>

#include "clwrap/impl/program/built_programs.hpp"
#include "clwrap/impl/program/cache.hpp"
#include "clwrap/impl/program/program_state.hpp"

CLWRAP_IMPL_BEGIN
namespace detail {

/// One program from source. It comes from the disk cache, from the context's earlier builds, or from the compiler, in
/// as many passes as its includes need.
class SourceBuild {
public:
    SourceBuild(const Context& context, const Source& source, const BuildOptions& options, bool compile_only)
        : context_(Internals::state(context)),
          parts_(Internals::state(source)),
          settings_(Internals::state(options)),
          compile_only_(compile_only) {}

    Failure run(Ref<ProgramState>& made) {
        if (!files_.missing.empty()) return source_failure(join({"source files cannot be read:", files_.missing}));
        if (!settings_.specializations.empty())
            return make_argument_error(CL_INVALID_VALUE, {"specialize() is for SPIR-V; for source text use define()"});
        if (Failure failed = add_language()) return failed;
        if (Failure failed = paste()) return failed;
        const char* how = " from the cache";
        if (!load_from_cache()) {
            how = reuse() ? " from an earlier build" : "";
            if (Failure failed = program_ ? Failure() : compile()) return failed;
            const std::string obstacle = obstacle_to_caching();
            if (cache_.is_on && obstacle.empty()) cache_.save(*program_);
            if (cache_.is_on && !obstacle.empty())
                context_.log.write(LogLevel::debug, {"not cached, because ", obstacle});
        }
        made = finish_build(context_, program_, files_.title, how, start_);
        return {};
    }

private:
    static constexpr int max_passes = 256;

    Failure add_language() {
        if (settings_.language_version == 0) return {};
        const std::string version = fixed_point(static_cast<std::uint64_t>(settings_.language_version / 10), 1);
        for (std::size_t i = 0; i < context_.devices.size(); ++i) {
            if (!compiles_language(context_.device(i), settings_.language_version))
                return make_error(unsupported(context_.device(i), {"OpenCL C ", version}));
        }
        append_item(flags_, " ", {"-cl-std=CL", version});
        return {};
    }

    Failure paste() {
        source_ = Paster::paste(files_, reached_);
        if (source_.hidden_input.empty()) source_.hidden_input = text_hidden_by(settings_.flags);
        return source_.problem.empty() ? Failure() : source_failure(source_.problem);
    }

    bool may_be_shared() const noexcept { return !compile_only_ && source_.hidden_input.empty(); }

    /// Empty if there is none.
    std::string obstacle_to_caching() const {
        if (!may_be_shared()) return compile_only_ ? "it is compiled apart, to be linked" : source_.hidden_input;
        // The key is the text of the first pass, and does not cover what later ones added.
        return reached_.empty() ? "" : "only the compiler could tell which files it includes";
    }

    /// The text of the latest pass under earlier `rules`. The files are read again only if that differs.
    std::string text_by(PastingRules rules) const {
        return source_.same_since <= rules ? source_.pasted.text()
                                           : pasted_as(rules, parts_, settings_, reached_).pasted.text();
    }

    /// What an earlier release stored is stored again under today's key. Its entry stays, for programs that still use
    /// it.
    bool load_from_cache() {
        // Release 1.0 did not look into a computed include, so what it stored may now seem to have hidden inputs.
        const bool may_be_old = !compile_only_ && source_.has_computed_include && text_hidden_by(flags_).empty();
        if (!cache_.is_on || !(may_be_shared() || may_be_old)) return false;
        program_ = cache_.load(source_.pasted.text(), flags_, BinaryCache::current_version);
        const bool is_current = static_cast<bool>(program_);
        if (!program_ && source_.same_since == PastingRules::current)
            program_ = cache_.load(text_by(PastingRules::release_1_1), flags_, 2);
        if (!program_) program_ = cache_.load(text_by(PastingRules::release_1_0), flags_, 1);
        if (!program_) return false;
        complete_program();
        if (!is_current) cache_.save(*program_);
        if (!is_current) copy_earlier_shapes();
        return true;
    }

    /// Takes an earlier build of the same text, or a copy of it where two users must not share one.
    bool reuse() {
        if (!may_be_shared()) return false;
        std::string key;
        put_fields(key, {files_.title, flags_, settings_.check_arguments ? 1 : 0, cache_.is_on ? 1 : 0,
                         cache_.directory, settings_.cache_limit, checksum(source_.pasted.text())});
        reuse_key_ = checksum(key);
        const Ref<BuiltProgram> earlier = context_.built_programs->find(reuse_key_);
        if (!earlier) return false;
        // The files that only later passes included may have changed since.
        const std::string& sites = earlier->reached_sites;
        const Recipe::Unit& unit = earlier->recipe.units.front();
        if (unit.flags != flags_ ||
            unit.text != (sites.empty() ? source_.pasted.text() : Paster::paste(files_, sites).pasted.text()))
            return false;
        context_.built_programs->note_use(earlier);
        program_ =
            earlier->recipe.variables == Recipe::Variables::none ? earlier : earlier->copy_from_binaries(context_);
        if (!program_) return false;
        reached_ = sites;
        if (program_.get() != earlier.get()) complete_program();
        return true;
    }

    Failure compile() {
        if (!source_.hidden_input.empty()) show_driver_the_folders();
        bool with_signatures = true;
        for (int pass = 1; pass <= max_passes; ++pass) {
            DriverBuild build = build_text(context_, source_.pasted.text(),
                                           join({flags_, with_signatures ? argument_info_flag : ""}), compile_only_);
            if (build.code == CL_SUCCESS) {
                program_ = new BuiltProgram(context_, std::move(build), source_);
                complete_program();
                if (!compile_only_ && !with_signatures) program_->recover_signatures(context_);
                if (may_be_shared()) context_.built_programs->note_use(program_);
                copy_earlier_shapes();
                return {};
            }
            if (note_reached_sites(build)) {
                context_.log.write(
                    LogLevel::debug,
                    {"building ", files_.title, " again, now that the compiler has shown which includes it reaches"});
                if (Failure failed = paste()) return failed;
            } else if (with_signatures && build.may_have_failed_for_argument_info(context_)) {
                with_signatures = false;
            } else {
                return build_failure(context_, build, source_,
                                     {compile_only_ ? "compiling " : "building ", files_.title}, flags_);
            }
        }
        return source_failure(join({"the includes of ", files_.title, " need more than clwrap's limit of ", max_passes,
                                    " passes through the compiler"}));
    }

    /// For what the compiler looks up itself, such as `-include` or a `__has_include` in a macro. A path with a space
    /// cannot be passed.
    void show_driver_the_folders() {
        const auto show = [&](const std::string& folder) {
            if (!folder.empty() && folder.find_first_of(" \t\n\"'\\") == npos)
                append_item(flags_, " ", {"-I ", folder});
        };
        for (const SourceFile* root : files_.roots) {
            if (root->place == SourceFile::Place::disk) show(root->directory);
        }
        for (const std::string& folder : settings_.include_dirs) show(folder);
    }

    /// Notes the questions that the compiler ran into; see questions.hpp. Returns whether there was a new one.
    bool note_reached_sites(const DriverBuild& build) {
        const std::size_t before = reached_.size();
        for (std::size_t i = 0; i < context_.devices.size(); ++i) {
            std::vector<Diagnostic> diagnostics;
            parse_log(build.log(context_.device(i)), {}, diagnostics);
            bool first = true;
            for (const Diagnostic& diagnostic : diagnostics) {
                const std::size_t at = diagnostic.message.find(question_prefix);
                if (at == npos) continue;
                std::string_view rest = std::string_view(diagnostic.message).substr(at + question_prefix.size());
                const std::string_view site = take_until(rest, ' ');
                // After the first question macros may lack their true values, which only sites with a "!" depend on.
                if ((first || !contains(site, "!")) && report_of(site, reached_).empty())
                    append(reached_, {site, " ", rest, "\n"});
                first = false;
            }
        }
        return reached_.size() != before;
    }

    /// Tells a program that is new how it was made.
    void complete_program() const {
        BuiltProgram& program = *program_;
        if (program.recipe.units.empty()) program.recipe.units.push_back({source_.pasted.text(), flags_});
        if (!compile_only_) program.inspect(context_);
        program.check_arguments = settings_.check_arguments;
        program.devices = join({device_fields(context_), extension_fields(context_)});
        program.has_hidden_inputs = !obstacle_to_caching().empty();
        program.reuse_key = reuse_key_;
        program.reached_sites = reached_;
        if (cache_.is_on && may_be_shared()) program.learning_store.emplace(cache_.directory, "launches", 1);
        program.cache_limit = settings_.cache_limit;
    }

    /// Release 1.1 was the first to store shapes. If it made another text, a kernel without its own gets those.
    void copy_earlier_shapes() const {
        const std::optional<Store>& store = program_->learning_store;
        if (!store || files_.own_assert_header == nullptr) return;
        const std::string old_text = text_by(PastingRules::release_1_1);
        const std::string old_identity = program_->identity(&old_text), identity = program_->identity();
        for (const KernelEntry& entry : program_->kernels) {
            std::string old_key, key, payload;
            put_fields(old_key, {old_identity, entry.signature.name});
            put_fields(key, {identity, entry.signature.name});
            if (!store->load(key, payload) && store->load(old_key, payload))
                store->save(key, payload, settings_.cache_limit);
        }
    }

    const std::int64_t start_ = host_time();
    ContextState& context_;
    const SourceParts& parts_;
    const BuildSettings& settings_;
    const bool compile_only_;
    SourceFiles files_{parts_, settings_};
    const BinaryCache cache_{context_, settings_};
    std::string flags_ = settings_.flags;  // What the driver gets, apart from the option for signatures.
    std::string reached_;                  // See report_of().
    PastedSource source_;                  // Of the latest pass.
    std::uint64_t reuse_key_ = 0;
    Ref<BuiltProgram> program_;
};

}  // namespace detail
CLWRAP_IMPL_END
