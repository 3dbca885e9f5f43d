#pragma once

#include <string>
#include <vector>

#include "clwrap/impl/program/cache.hpp"

CLWRAP_NAMESPACE_BEGIN
namespace detail {

inline bool compiles_language(const DeviceState& device, int version) {
    struct NameAndVersion {
        cl_uint version;
        char name[64];
    };
    // A 3.0 device lists its versions, and may leave out 2.0. An older one has all up to its own.
    const std::string listed = InfoReader(device.id).bytes(newer::device_c_all_versions);
    if (listed.empty()) return version <= version_number(InfoReader(device.id).text(CL_DEVICE_OPENCL_C_VERSION));
    for (std::size_t at = 0; at + sizeof(NameAndVersion) <= listed.size(); at += sizeof(NameAndVersion)) {
        cl_uint packed = 0;
        std::memcpy(&packed, &listed[at], sizeof packed);
        if (static_cast<int>((packed >> 22) * 100 + (packed >> 12 & 0x3FF) * 10) == version) return true;
    }
    return false;
}

/// The options that the driver gets, apart from the one for signatures.
inline Failure driver_flags(const ContextState& context, const BuildSettings& settings,
                                        std::string& flags) {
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

/// Whether the compiler may get text that clwrap has not scanned, through an option or a driver's own variable.
inline bool options_hide_text(std::string_view flags) {
    for (const char* name : {"POCL_EXTRA_BUILD_FLAGS", "OCLGRIND_BUILD_OPTIONS", "AMD_OCL_BUILD_OPTIONS",
                             "AMD_OCL_BUILD_OPTIONS_APPEND"}) {
        if (!environment(name).empty()) return true;
    }
    while (!flags.empty()) {
        const std::string_view flag = take_until(flags, ' ');
        if (!flag.empty() && !starts_with(flag, "-cl-") && !has_word("-w -Werror -g", flag)) return true;
    }
    return false;
}

/// Notes the questions that the compiler ran into; see questions.hpp. Returns whether there was a new one.
inline bool collect_answers(const ContextState& context, const DriverBuild& build, Answers& answers) {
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
            if ((first || !contains(site, "!")) && answers.find(site) == nullptr) {
                answers.add(site, trimmed(rest));
                learnt = true;
            }
            first = false;
        }
    }
    return learnt;
}

inline void announce_build(ProgramState& program, std::string_view title, const char* how,
                                       std::int64_t start) {
    ContextState& context = *program.context;
    const std::string& log = program.report->log;
    context.log.write(LogLevel::info, {"built ", title, how, " in ",
                                       fixed_point(static_cast<std::uint64_t>(host_time() - start) / 100000, 1), " ms",
                                       log.empty() ? "" : ":\n", log});
    if (context.recorder) context.recorder->add_build(title, start);
    finish_work_at_exit();
}

/// One program from source: passes over the includes, the cache, and the way round NVIDIA's fault.
class SourceBuild {
public:
    SourceBuild(ContextState& context, const SourceParts& parts, const BuildSettings& settings,
                            bool compile_only)
        : context_(context), settings_(settings), compile_only_(compile_only), files_(parts, settings) {}

    Failure run(Ref<ProgramState>& program) {
        if (!files_.missing().empty()) return source_failure(join({"source files cannot be read:", files_.missing()}));
        if (!settings_.specializations.empty())
            return make_argument_error(CL_INVALID_VALUE, {"specialize() is for SPIR-V; for source text use define()"});
        if (Failure failed = driver_flags(context_, settings_, flags_)) return failed;
        if (Failure failed = flatten()) return failed;
        if (flattened_.traits.has_hidden_inputs) show_driver_the_folders();
        if (compile_only_) flattened_.traits.has_hidden_inputs = true;
        const BinaryCache cache(context_, settings_, flattened_, flags_);
        if (const Ref<ProgramState> cached = cache.load()) {
            program = cached;
            describe(*program);
            announce_build(*program, files_.title(), " from the cache", start_);
            return {};
        }
        if (Failure failed = compile()) return failed;
        program = new ProgramState;
        program->report = read_report(context_, build_, {&files_, &flattened_}, nullptr);
        program->handle = std::move(build_.program);
        describe(*program);
        if (!compile_only_) program->list_kernels();
        if (!compile_only_ && !with_signatures_) program->recover_signatures();
        // The key is the text of the first pass, and does not cover what later ones added.
        if (!program->has_hidden_inputs) cache.save(*program);
        announce_build(*program, files_.title(), "", start_);
        return {};
    }

private:
    static constexpr int max_passes = 256;

    Failure flatten() {
        flattened_ = {};
        const Flattener flattener(files_, answers_, flattened_);
        if (options_hide_text(flags_)) flattened_.traits.add(unseen_text);
        return flattened_.problem.empty() ? Failure() : source_failure(flattened_.problem);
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

    Failure compile() {
        for (int pass = 1; pass <= max_passes; ++pass) {
            build_ = build_text(context_, flattened_.flat.text(),
                                join({flags_, with_signatures_ ? argument_info_flag : ""}), compile_only_);
            if (build_.code == CL_SUCCESS) return {};
            if (collect_answers(context_, build_, answers_)) {
                context_.log.write(
                    LogLevel::debug,
                    {"building ", files_.title(), " again, now that the compiler has shown which includes it reaches"});
                if (Failure failed = flatten()) return failed;
            } else if (with_signatures_ && build_.may_have_failed_for_argument_info(context_)) {
                with_signatures_ = false;
            } else {
                return build_failure(context_, build_, {&files_, &flattened_},
                                     join({compile_only_ ? "compiling " : "building ", files_.title()}), flags_);
            }
        }
        return source_failure(join({"the includes of ", files_.title(), " need more than clwrap's limit of ",
                                    max_passes, " passes through the compiler"}));
    }

    void describe(ProgramState& program) const {
        const bool old_language = !contains(flags_, "-cl-std=") || contains(flags_, "-cl-std=CL1.");
        program.context = &context_;
        // From 2.0 on a pointer needs no address space, so the scanner cannot tell which ones are global.
        // An assignment between two of a kernel's parameters shows only as a warning, if those are given.
        const bool warns = !has_word(flags_, "-w") && !context_.device().is_rusticl();
        const bool drops_const =
            flattened_.traits.may_drop_const || !old_language || !warns || contains(program.report->log, "discards");
        program.traits = {
            flattened_.traits.may_notice_groups, drops_const, flattened_.traits.widest_type,
            options_hide_text(flags_) || (!old_language && !contains(flags_, "-cl-uniform-work-group-size")),
            settings_.check_arguments};
        program.has_hidden_inputs = flattened_.traits.has_hidden_inputs || !answers_.empty();
        program.recipe.texts.push_back(flattened_.flat.text());
        program.recipe.flags.push_back(flags_);
    }

    const std::int64_t start_ = host_time();
    ContextState& context_;
    const BuildSettings& settings_;
    const bool compile_only_;
    SourceFiles files_;
    std::string flags_;
    Answers answers_;
    Flattened flattened_;
    DriverBuild build_;
    bool with_signatures_ = true;
};

}  // namespace detail
CLWRAP_NAMESPACE_END
