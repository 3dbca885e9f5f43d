#pragma once

#include <atomic>
#include <cstdint>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "clwrap/impl/analysis/analysis.hpp"
#include "clwrap/impl/kernel/kernel_state.hpp"
#include "clwrap/impl/program/store.hpp"
#include "clwrap/impl/program/struct_layout.hpp"

CLWRAP_IMPL_BEGIN
namespace detail {

/// The devices and drivers that a stored record holds for.
inline std::string device_fields(const ContextState& context) {
    std::string key;
    for (std::size_t i = 0; i < context.devices.size(); ++i) {
        const DeviceState& device = context.device(i);
        put_fields(key, {device.platform_name, InfoReader(device.platform).text(CL_PLATFORM_VERSION), device.vendor,
                         device.name, device.version, device.driver_version});
    }
    return key;
}

/// One driver can offer other extensions from run to run, as rusticl does under `RUSTICL_FEATURES`.
inline std::string extension_fields(const ContextState& context) {
    std::string key;
    for (std::size_t i = 0; i < context.devices.size(); ++i) put_fields(key, {context.device(i).extensions});
    return key;
}

struct KernelEntry {
    std::string driver_name;
    Signature signature;     // Its name is there from the start, and never changes.
    bool described = false;  // Its parameters have been read.
    bool judged = false;
    KernelFacts facts;
};

/// What the driver has built, and all that has been found out about it. It owns neither the context nor any kernel, so
/// that the context can remember it. Whoever makes one sets the public members; after that only its functions change
/// them, and those may be called from any thread.
class BuiltProgram final : public Counted {
public:
    Handle<cl_program> handle;
    Ref<BuildReport> report;
    Recipe recipe;
    List<KernelEntry> kernels;
    List<ProbedType> types;
    bool probed = false;
    bool check_arguments = true;
    KernelDescription::Trust trust = KernelDescription::Trust::types;
    std::atomic<bool> exposed{false};  // The user has the handle, and may build it again.
    Ref<ObserverNotes> notes;          // The checker's, which guards it.

    // For a program from source.
    std::string devices;            // Its device_fields() and extension_fields().
    bool has_hidden_inputs = true;  // The text of its first pass does not determine it, so that cannot be a key.
    std::uint64_t reuse_key = 0;    // A checksum of the settings and the first pass's text. It only finds a candidate.
    std::string reached_sites;      // With these, pasting gives the text of the last pass.
    std::optional<Store> learning_store;  // Where to keep what launches have shown; empty when it is not cached.
    std::uint64_t cache_limit = default_cache_limit;

    BuiltProgram() = default;
    BuiltProgram(const ContextState& context, DriverBuild build, const PastedSource& source = {})
        : report(read_report(context, build, source)) {
        handle = std::move(build.program);
    }

    KernelEntry& add_kernel(std::string_view driver_name) {
        KernelEntry& added = kernels.emplace_back();
        added.driver_name = driver_name;
        added.signature.name = declared_name(driver_name);
        return added;
    }

    /// Asks the driver for the variables and, unless they are known, the kernels. The handle and recipe must be set.
    void inspect(const ContextState& context) {
        recipe.ask_for_variables(context, handle.get());
        // Some drivers fail the query for the names of a program without kernels.
        if (!kernels.empty() || query<std::size_t>(handle.get(), CL_PROGRAM_NUM_KERNELS) == 0) return;
        const auto names = query<std::string>(handle.get(), CL_PROGRAM_KERNEL_NAMES);
        for (std::string_view rest = names; !rest.empty();) add_kernel(take_until(rest, ';'));
    }

    /// The position in `kernels`, or npos.
    std::size_t find_kernel(std::string_view name) const noexcept {
        for (std::size_t i = 0; i < kernels.size(); ++i) {
            if (kernels[i].signature.name == name || kernels[i].driver_name == name) return i;
        }
        return npos;
    }

    /// Reads every signature. They do not change after that.
    void describe_all() {
        const Lock lock(mutex_);
        for (KernelEntry& entry : kernels) {
            if (!entry.described) describe(entry, create(handle.get(), entry).get());
        }
    }

    /// For a program that could not be built with signatures because a kernel has no parameters: a variant in which
    /// each such kernel has one does build, and gives the signatures of the others.
    void recover_signatures(ContextState& context) {
        describe_all();
        Recipe::Changes changes{{}, {}, {}, true};
        bool lacking = false;
        for (const KernelEntry& entry : kernels) {
            const std::string& name = entry.signature.name;
            if (entry.signature.parameters.empty())
                append(changes.prefix, {"#define ", name, "(nothing) ", name, "(int clwrap_unused)\n"});
            lacking = lacking || !entry.signature.known;
        }
        if (!lacking) return;
        const DriverBuild variant = recipe.build_variant(context, changes);
        if (variant.code != CL_SUCCESS)
            return context.log.write(
                LogLevel::warning,
                {"only the number of arguments is checked, because the driver gives no signatures for this program"});
        for (KernelEntry& entry : kernels) {
            if (!entry.signature.known) describe(entry, create(variant.program.get(), entry).get());
        }
    }

    /// Asks the compiler about the types of all kernels, once; `types` does not change after that. False if it failed.
    bool probe(ContextState& context) {
        const Lock lock(mutex_);
        if (probed) return !probe_failed_;
        describe_all();
        List<ProbedType> found;
        for (const KernelEntry& entry : kernels) {
            for (const Parameter& parameter : entry.signature.parameters) {
                // Unnamed structs and pointers to arrays have no name that could stand in a typedef.
                bool wanted = needs_probe(parameter) && parameter.type.find_first_of(":[") == npos;
                for (const ProbedType& type : found) wanted = wanted && type.name != base_type(parameter);
                if (wanted) found.push_back({std::string(base_type(parameter)), {}, false});
            }
        }
        probe_failed_ = !probe_types(context, recipe, found);
        types.swap(found);
        probed = true;
        return !probe_failed_;
    }

    Ref<KernelState> new_kernel(ContextState& context, std::size_t index) {
        Handle<cl_kernel> created = create(handle.get(), kernels[index]);
        cl_kernel fresh = created.get();
        return make_kernel(context, std::move(created), fresh, description_of(context, kernels[index], fresh));
    }

    /// The same program with variables of its own, made from the binaries. Null if the driver cannot do that.
    Ref<BuiltProgram> copy_from_binaries(const ContextState& context) {
        List<std::string> binaries;
        if (!recipe.whole_binaries_of(context, handle.get(), binaries)) return {};
        DriverBuild build = build_binaries(context, binaries, recipe.units.front().flags);
        if (build.code != CL_SUCCESS) return {};
        // A program from binaries may give no signatures, so it takes them from this one.
        describe_all();
        Ref<BuiltProgram> copy = new BuiltProgram;
        copy->handle = std::move(build.program);
        copy->report = report;
        copy->recipe = recipe;
        const Lock lock(mutex_);
        copy->kernels = kernels;
        copy->types = types;
        copy->probed = probed && !probe_failed_;
        copy->analysis_ = analysis_;
        return copy;
    }

    /// See StructLayout. It builds a probe the first time that a type is asked for.
    List<StructMember> members_of(ContextState& context, std::string_view type) {
        const Lock lock(mutex_);
        for (const StructLayout& layout : layouts_) {
            if (layout.type == type) return layout.members;
        }
        return layouts_.push_back({context, recipe, type}).members;
    }

    /// Null if the source is not known.
    const SourceAnalysis* analysis() {
        const Lock lock(mutex_);
        const List<std::string> texts = analysis_ ? List<std::string>() : recipe.visible_texts();
        if (!texts.empty()) analysis_ = new SourceAnalysis(texts, recipe.any_language_starts_with("clc++"));
        return analysis_.get();
    }

    /// A short key for its devices, drivers, options and text, or for those with `other_text` in place of its own.
    std::string identity(const std::string* other_text = nullptr) const {
        std::string key = devices;
        for (const Recipe::Unit& unit : recipe.units)
            put_fields(key, {unit.flags, other_text != nullptr ? *other_text : unit.text});
        return join({hexadecimal(checksum(key), 16), "-", key.size()});
    }

private:
    using Lock = std::lock_guard<std::recursive_mutex>;

    static Handle<cl_kernel> create(cl_program program, const KernelEntry& entry) {
        cl_int code = CL_SUCCESS;
        Handle<cl_kernel> created(driver().CreateKernel(program, entry.driver_name.c_str(), &code));
        if (code != CL_SUCCESS) throw_driver_error(code, {"making the kernel '", entry.signature.name, "'"});
        return created;
    }

    // The name is left alone, since other threads read it without the lock.
    static void describe(KernelEntry& entry, cl_kernel native) {
        Signature signature = read_signature(native);
        entry.signature.known = signature.known;
        entry.signature.parameters = std::move(signature.parameters);
        entry.described = true;
    }

    KernelDescription description_of(ContextState& context, KernelEntry& entry, cl_kernel native) {
        const Lock lock(mutex_);
        if (!entry.described) describe(entry, native);
        for (const Parameter& parameter : entry.signature.parameters) {
            if (check_arguments && needs_probe(parameter)) probe(context);
        }
        if (!entry.judged) entry.facts = judge(context, entry);
        entry.judged = true;
        return {entry.signature, types, entry.facts, check_arguments, trust, this};
    }

    KernelFacts judge(const ContextState& context, const KernelEntry& entry) {
        KernelFacts facts = analysis() != nullptr ? analysis_->judge(entry.signature.name) : KernelFacts();
        if (recipe.variables != Recipe::Variables::unknown)
            facts.has_variables = recipe.variables == Recipe::Variables::some;
        // From OpenCL C 2.0 on, the last work-group of a launch may be smaller than the others.
        facts.may_have_uneven_groups = !analysis_;
        for (const Recipe::Unit& unit : recipe.units) {
            if (!is_opencl_c_1(unit.flags) && !contains(unit.flags, "-cl-uniform-work-group-size"))
                facts.may_have_uneven_groups = true;
        }
        // The tokens do not show an assignment between two of a kernel's parameters, so that rests on the compiler's
        // warning. From 2.0 on a pointer needs no address space, and of linked texts one may declare const what
        // another defines without it.
        const bool warns = recipe.units.size() == 1 && !has_word(recipe.units[0].flags, "-w") &&
                           !context.device().quirks.gives_no_warnings;
        const bool is_c_1 = recipe.is_opencl_c_1() && !facts.has_variables;
        facts.may_drop_const = facts.may_drop_const || !is_c_1 || !warns || contains(report->log, "discards");
        return facts;
    }

    std::recursive_mutex mutex_;  // Recursive because a probe writes to the log, whose sink may come back here.
    bool probe_failed_ = false;
    Ref<SourceAnalysis> analysis_;
    List<StructLayout> layouts_;
};

/// See ContextCode::describe_struct.
inline std::string describe_struct(const KernelState& kernel, std::string_view type) {
    constexpr std::size_t most_shown = 24;
    if (!kernel.program) return {};
    std::string text;
    std::size_t shown = 0;
    for (const StructMember& member : kernel.program->members_of(*kernel.context, type)) {
        if (++shown > most_shown) return text += ", ...";
        append_item(text, ", ",
                    {member.element.name(), " ", member.name, member.count == 1 ? "" : join({"[", member.count, "]"}),
                     " at offset ", member.offset});
    }
    return text;
}

}  // namespace detail
CLWRAP_IMPL_END
