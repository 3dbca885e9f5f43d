#pragma once

#include <string>
#include <utility>
#include <vector>

#include "clwrap/impl/program/built_programs.hpp"
#include "clwrap/impl/program/cache.hpp"
#include "clwrap/impl/program/program_state.hpp"

CLWRAP_IMPL_BEGIN
namespace detail {

/// The options that the driver gets, apart from the one for signatures.
inline Failure driver_flags(const ContextState& context, const BuildSettings& settings, std::string& flags) {
    flags = settings.flags;
    if (settings.language_version == 0) return {};
    const std::string version = fixed_point(static_cast<std::uint64_t>(settings.language_version / 10), 1);
    for (std::size_t i = 0; i < context.devices.size(); ++i) {
        if (!compiles_language(context.device(i), settings.language_version))
            return make_error(unsupported(context.device(i), {"OpenCL C ", version}));
    }
    append_item(flags, " ", {"-cl-std=CL", version});
    return {};
}

/// Notes the questions that the compiler ran into; see questions.hpp. Returns whether there was a new one.
inline bool collect_reached_sites(const ContextState& context, const DriverBuild& build, ReachedSites& reached) {
    bool learnt = false;
    for (std::size_t i = 0; i < context.devices.size(); ++i) {
        std::vector<Diagnostic> diagnostics;
        parse_log(build.log(context.device(i)), {}, diagnostics);
        bool first = true;
        for (const Diagnostic& diagnostic : diagnostics) {
            const std::size_t at = diagnostic.message.find(question_prefix);
            if (at == npos) continue;
            std::string_view rest = std::string_view(diagnostic.message).substr(at + question_prefix.size());
            const std::string_view site = take_until(rest, ' ');
            // After the first question macros may lack their true values, which only sites with a "!" depend on.
            if ((first || !contains(site, "!")) && reached.find(site) == nullptr) {
                reached.add(site, trimmed(rest));
                learnt = true;
            }
            first = false;
        }
    }
    return learnt;
}

/// One program from source. It comes from the disk cache, from the context's earlier builds, or from the compiler, in
/// as many passes as its includes need.
class SourceBuild {
public:
    SourceBuild(ContextState& context, const SourceParts& parts, const BuildSettings& settings, bool compile_only)
        : context_(context), parts_(parts), settings_(settings), compile_only_(compile_only), files_(parts, settings) {}

    Failure run(Ref<ProgramState>& made) {
        if (!files_.missing().empty()) return source_failure(join({"source files cannot be read:", files_.missing()}));
        if (!settings_.specializations.empty())
            return make_argument_error(CL_INVALID_VALUE, {"specialize() is for SPIR-V; for source text use define()"});
        if (Failure failed = driver_flags(context_, settings_, flags_)) return failed;
        BinaryCache cache(context_, settings_, flags_);
        if (Failure failed = paste()) return failed;

        Ref<BuiltProgram> program = compile_only_ ? Ref<BuiltProgram>() : cache.load(parts_, source_);
        if (program) {
            record_settings(*program, cache);
            if (!cache.had_entry()) find_earlier_shapes(*program);
            made = finish_build(context_, program, files_.title(), " from the cache", start_);
            return {};
        }
        const std::uint64_t key = memory_key(cache);
        if (!source_.hidden_input.empty()) show_driver_the_folders();
        if (!compile_only_ && source_.hidden_input.empty()) program = reuse(key, cache);
        const bool reused = static_cast<bool>(program);
        if (!reused) {
            if (Failure failed = compile(program, cache)) return failed;
            if (!compile_only_ && source_.hidden_input.empty()) context_.built_programs->add({key, reached_, program});
            find_earlier_shapes(*program);
        }
        const std::string obstacle = obstacle_to_caching();
        if (obstacle.empty()) cache.save(*program);
        if (!obstacle.empty()) cache.decline(obstacle);
        made = finish_build(context_, program, files_.title(), reused ? " from an earlier build" : "", start_);
        return {};
    }

private:
    static constexpr int max_passes = 256;

    Failure paste() {
        source_ = Paster::paste(files_, reached_);
        if (source_.hidden_input.empty()) source_.hidden_input = hidden_by_options_;
        return source_.problem.empty() ? Failure() : source_failure(source_.problem);
    }

    /// Empty if there is none.
    std::string obstacle_to_caching() const {
        if (compile_only_) return "it is compiled apart, to be linked";
        if (!source_.hidden_input.empty()) return source_.hidden_input;
        // The key is the text of the first pass, and does not cover what later ones added.
        return reached_.empty() ? "" : "only the compiler could tell which files it includes";
    }

    /// For what the compiler looks up itself, such as `-include` or a `__has_include` in a macro. A path with a space
    /// cannot be passed.
    void show_driver_the_folders() {
        const auto show = [&](const std::string& folder) {
            if (!folder.empty() && folder.find_first_of(" \t\n\"'\\") == npos)
                append_item(flags_, " ", {"-I ", folder});
        };
        for (const std::size_t root : files_.roots())
            show(files_[root].place == SourceFile::Place::disk ? files_[root].directory : std::string());
        for (const std::string& folder : settings_.include_dirs) show(folder);
    }

    std::uint64_t memory_key(const BinaryCache& cache) const {
        std::string key;
        put_fields(key, {files_.title(), flags_, settings_.check_arguments ? 1 : 0, cache.is_on() ? 1 : 0,
                         cache.directory(), settings_.cache_limit, checksum(source_.pasted.text())});
        return checksum(key);
    }

    /// An earlier build of the same text, or a copy of it where two users must not share one. Null if there is none.
    Ref<BuiltProgram> reuse(std::uint64_t key, const BinaryCache& cache) {
        const BuiltPrograms::Entry earlier = context_.built_programs->find(key);
        if (!earlier.program) return {};
        // The files that only later passes included may have changed since.
        const PastedSource last_pass =
            earlier.reached.empty() ? PastedSource() : Paster::paste(files_, earlier.reached);
        const Recipe::Unit& unit = earlier.program->recipe.units.front();
        if (unit.flags != flags_ || unit.text != (earlier.reached.empty() ? source_ : last_pass).pasted.text())
            return {};
        Ref<BuiltProgram> program = earlier.program;
        const bool needs_copy = program->recipe.variables != Recipe::Variables::none;
        if (needs_copy) program = program->copy_from_binaries(context_);
        if (program) reached_ = earlier.reached;
        if (program && needs_copy) record_settings(*program, cache);
        return program;
    }

    Failure compile(Ref<BuiltProgram>& program, const BinaryCache& cache) {
        bool with_signatures = true;
        for (int pass = 1; pass <= max_passes; ++pass) {
            DriverBuild build = build_text(context_, source_.pasted.text(),
                                           join({flags_, with_signatures ? argument_info_flag : ""}), compile_only_);
            if (build.code == CL_SUCCESS) {
                program = new BuiltProgram;
                program->report = read_report(context_, build, {&files_, &source_}, nullptr);
                program->handle = std::move(build.program);
                record_settings(*program, cache);
                if (!compile_only_) program->list_kernels();
                if (!compile_only_ && !with_signatures) program->recover_signatures(context_);
                return {};
            }
            if (collect_reached_sites(context_, build, reached_)) {
                context_.log.write(
                    LogLevel::debug,
                    {"building ", files_.title(), " again, now that the compiler has shown which includes it reaches"});
                if (Failure failed = paste()) return failed;
            } else if (with_signatures && build.may_have_failed_for_argument_info(context_)) {
                with_signatures = false;
            } else {
                return build_failure(context_, build, {&files_, &source_},
                                     join({compile_only_ ? "compiling " : "building ", files_.title()}), flags_);
            }
        }
        return source_failure(join({"the includes of ", files_.title(), " need more than clwrap's limit of ",
                                    max_passes, " passes through the compiler"}));
    }

    /// Release 1.1 was the first to store shapes.
    void find_earlier_shapes(const BuiltProgram& program) const {
        if (!program.cached || source_.same_since <= PastingRules::release_1_1) return;
        migrate_learnt_shapes(program, paste_as(PastingRules::release_1_1, parts_, settings_, reached_).pasted.text());
    }

    void record_settings(BuiltProgram& program, const BinaryCache& cache) const {
        if (program.recipe.units.empty()) program.recipe.units.push_back({source_.pasted.text(), flags_});
        if (!compile_only_) program.recipe.ask_for_variables(context_, program.handle.get());
        program.check_arguments = settings_.check_arguments;
        put_devices(program.devices, context_);
        put_extensions(program.devices, context_);
        program.has_hidden_inputs = !obstacle_to_caching().empty();
        program.cached = cache.is_on() && source_.hidden_input.empty();
        program.cache_directory = cache.directory();
        program.cache_limit = settings_.cache_limit;
    }

    const std::int64_t start_ = host_time();
    ContextState& context_;
    const SourceParts& parts_;
    const BuildSettings& settings_;
    const bool compile_only_;
    SourceFiles files_;
    std::string flags_;
    const std::string hidden_by_options_ = text_hidden_by(settings_.flags);
    ReachedSites reached_;
    PastedSource source_;  // Of the latest pass.
};

}  // namespace detail
CLWRAP_IMPL_END
