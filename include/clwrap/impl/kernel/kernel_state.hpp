#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <string>
#include <utility>

#include "clwrap/arguments.hpp"
#include "clwrap/impl/kernel/kernel_facts.hpp"
#include "clwrap/impl/kernel/parameter_rule.hpp"
#include "clwrap/impl/kernel/shape.hpp"
#include "clwrap/impl/kernel/signature.hpp"
#include "clwrap/impl/memory/context_memory.hpp"
#include "clwrap/impl/runtime/operation.hpp"
#include "clwrap/launch.hpp"

CLWRAP_IMPL_BEGIN
namespace detail {

class BuiltProgram;

/// What a program knows of one of its kernels.
struct KernelDescription {
    /// How much of the signature is true.
    enum class Trust {
        types,
        types_without_signs,  // Of values only, as in SPIR-V, whose integers have no sign.
        address_spaces,
    };

    Signature signature;
    List<ProbedType> types;
    KernelFacts facts;
    bool check_arguments = true;
    Trust trust = Trust::types;
    Ref<BuiltProgram> program;
};

struct KernelLimits {
    std::size_t max_group = 0;  // 0 if the kernel is not built for the device.
    std::uint64_t own_local_memory = 0;
    /// The largest group that clwrap itself may pick; 0 if it must leave that to the driver.
    std::size_t most_chosen = 0;
};

/// A parameter, and what the driver holds for it.
struct ParameterState {
    ArgumentType type;           // The last one that was found to suit.
    std::uint64_t identity = 0;  // Of the argument that the driver has; see identify().
    bool is_set = false;         // `identity` is valid, so setting the same argument again can be skipped.
    bool converts = false;       // A value of `type` does not go to the driver as it is.
    bool only_reads = false;     // It is const, constant or read_only.
    bool may_write = false;      // Through the last argument, in a repeated launch.
    bool has_held_svm = false;   // See Quirks::svm_parameter_takes_no_buffer.
    ParameterRule rule;
    // What the driver was last given, if `is_set`. Local memory has only a size.
    std::size_t native_size = 0;
    std::uint64_t native_value = 0;
};

/// The last launch, if one with the same queue and geometry needs no check and no decision.
struct RepeatableLaunch {
    std::uint32_t remaining = 0, granted = 0;  // Launches that may still repeat it, of those that the Planner allowed.
    std::uint64_t queue_number = 0;
    LaunchGeometry geometry{};
    Range range{};
    const std::size_t *offset = nullptr, *local = nullptr;  // As the driver takes them: null, or in `range`.
    // A launch that differs only in its size may repeat it, if it has fewer work-items than this.
    std::size_t any_size_below = 0;
};

/// Stands for the program-scope variables of a kernel's program in order by data. All kernels of the program share the
/// activity of `memory`, and each launch counts as writing it.
struct ProgramVariables final : Counted {
    ProgramVariables(ContextState& context, cl_program program) {
        memory.context = &context;
        memory.name = "program-scope variables";
        memory.bytes = 1;
        record = context.memory->native_records.join(program, memory);
        use.repeated = &last_launch;
    }
    ~ProgramVariables() {
        ignore_exceptions([&] { drop_memory(*memory.context, record, 0, commands_on(memory)); });
    }

    MemoryObject memory;
    Ref<NativeRecord> record;
    RepeatedAccess last_launch;
    MemoryUse use{&memory, {0, 1}, true, true};
};

struct KernelState final : Counted {
    static constexpr const char* kind = "Kernel";

    Ref<ContextState> context;
    Handle<cl_kernel> handle;
    Signature signature;
    KernelFacts facts;
    Ref<BuiltProgram> program;           // Null if it is not known.
    Handle<cl_program> wrapped_program;  // Of a wrapped kernel. Intel's kernels do not keep theirs valid.
    List<KernelLimits> limits;           // For each device of the context.
    Triple required_group{{0, 0, 0}};
    bool uses_local_memory = false;    // So much that a launch might exceed a device's.
    std::atomic<bool> exposed{false};  // The user has the handle, and may set arguments unseen.
    Ref<LastLaunch> last_launch;
    Ref<ObserverNotes> notes;

    Ref<ProgramVariables> variables;  // Null if the program has none.

    // The context's lock guards what follows, except the parameters' rules.
    cl_kernel launched = nullptr;  // What takes the arguments: `handle`, or `replacement` if there is one.
    Handle<cl_kernel> replacement;
    List<ParameterState> parameters;

    RepeatableLaunch repeatable;
    Ref<Planner> planner;  // Null without self-tuning.
    bool has_reached_svm = false;

    /// The handle, for the user.
    cl_kernel expose() {
        const ContextLock lock = context->lock();
        exposed = true;
        return handle.get();
    }

    /// "argument 1 'x'"
    std::string argument_name(std::size_t index) const {
        const std::string& name = signature.parameters[index].name;
        return name.empty() ? join({"argument ", index}) : join({"argument ", index, " '", name, "'"});
    }

    /// "saxpy(float a, global float* x): argument 1 'x'"
    std::string subject(std::size_t index) const { return join({signature.to_string(), ": ", argument_name(index)}); }

    [[noreturn]] void refuse_argument(std::size_t index, cl_int code, Pieces objection) const {
        throw_argument_error(code, {subject(index), " ", join(objection)});
    }
    [[noreturn]] void refuse_launch(cl_int code, Pieces objection) const {
        throw_argument_error(code, {signature.to_string(), ": ", join(objection), " (", error_name(code), ")"});
    }
};

inline void destroy(KernelState* kernel) noexcept { kernel->context->code.destroy_kernel(kernel); }

/// What `parameter` accepts, as far as its description can be trusted.
inline ParameterRule rule_for(Parameter& parameter, const KernelDescription& description) {
    using Trust = KernelDescription::Trust;
    ParameterRule rule = resolve(parameter, description.types);
    if (description.trust == Trust::types) return rule;
    rule.read_only = false;
    rule.either_sign = true;
    if (description.trust == Trust::types_without_signs && rule.form == ParameterRule::Form::value) return rule;
    rule.element = {};
    parameter.resolved.clear();
    parameter.size = 0;
    return rule;
}

/// Why the kernel's launches keep the fixed rule; empty if they are tuned.
inline std::string reason_not_to_tune(const KernelState& kernel) {
    if (!kernel.context->settings.tune_launches) return "self-tuning is off";
    if (!kernel.context->device().gives_times()) return "the driver gives no times";
    if (kernel.facts.notices_groups.empty() && kernel.limits.front().most_chosen == 0)
        return "its private arrays may be too large for other groups";
    return kernel.required_group.at[0] != 0 ? "it has a reqd_work_group_size" : kernel.facts.notices_groups;
}

/// See KernelLimits::most_chosen.
inline std::size_t largest_safe_group(std::size_t max_group, const KernelFacts& facts,
                                      const DeviceState& device) noexcept {
    // A thread's stack has 8 MiB on Linux, and 2 MiB where its limit is lifted.
    constexpr std::size_t stack_share = std::size_t{1} << 20, smallest_useful_group = 8;
    if (!device.quirks.keeps_group_on_stack || facts.private_bytes == 0) return max_group;
    const std::size_t fitting = stack_share / facts.private_bytes;
    return fitting < smallest_useful_group ? 0 : (std::min)(max_group, fitting);
}

/// `fresh` is the same kernel with no arguments set, since those count towards its local memory.
inline Ref<KernelState> make_kernel(ContextState& context, Handle<cl_kernel> handle, cl_kernel fresh,
                                    KernelDescription description) {
    Ref<KernelState> kernel = new KernelState;
    kernel->context = &context;
    kernel->launched = handle.get();
    kernel->handle = std::move(handle);

    kernel->signature = std::move(description.signature);
    kernel->facts = std::move(description.facts);
    kernel->program = description.program;
    if (kernel->facts.has_variables)
        kernel->variables = new ProgramVariables(context, query<cl_program>(kernel->handle.get(), CL_KERNEL_PROGRAM));
    ContextLock lock = context.lock();
    kernel->last_launch = context.launch_history.add(kernel->signature.name);
    if (lock) lock.unlock();
    kernel->parameters = List<ParameterState>(kernel->signature.parameters.size());
    for (std::size_t i = 0; i < kernel->parameters.size(); ++i) {
        const ParameterRule rule = rule_for(kernel->signature.parameters[i], description);
        if (description.check_arguments) kernel->parameters[i].rule = rule;
        const Parameter& declared = kernel->signature.parameters[i];
        kernel->parameters[i].only_reads =
            declared.is_const || declared.space == AddressSpace::constant || declared.access == Access::read_only;
        if (!kernel->signature.known || rule.form == ParameterRule::Form::local_pointer)
            kernel->uses_local_memory = true;
    }
    kernel->limits = List<KernelLimits>(context.devices.size());
    for (std::size_t i = 0; i < kernel->limits.size(); ++i) {
        InfoReader reader(InfoSource(fresh, context.device(i).id));
        const KernelLimits limits{reader.value<std::size_t>(CL_KERNEL_WORK_GROUP_SIZE),
                                  reader.value<cl_ulong>(CL_KERNEL_LOCAL_MEM_SIZE)};
        const auto required = reader.value<Triple>(CL_KERNEL_COMPILE_WORK_GROUP_SIZE);
        // A wrapped program need not be built for every device of its context.
        if (reader.status() == CL_INVALID_DEVICE || reader.status() == CL_INVALID_PROGRAM_EXECUTABLE) continue;
        check(reader.status(), "reading a kernel's limits");
        kernel->limits[i] = limits;
        kernel->limits[i].most_chosen = largest_safe_group(limits.max_group, kernel->facts, context.device(i));
        kernel->required_group = required;
        kernel->uses_local_memory =
            kernel->uses_local_memory || limits.own_local_memory > context.device(i).local_memory;
    }
    if (context.settings.tune_launches) kernel->planner = context.code.make_planner(*kernel);
    const std::string reason = context.log.wants(LogLevel::debug) ? reason_not_to_tune(*kernel) : "";
    if (!reason.empty())
        context.log.write(LogLevel::debug,
                          {"launches of ", kernel->signature.name, " are not tuned, because ", reason});
    return kernel;
}

/// Another object of the driver's for the same kernel function, with no arguments set. `doing` is for the error.
inline Handle<cl_kernel> same_kernel_anew(cl_kernel kernel, const char* doing) {
    cl_int code = CL_SUCCESS;
    Handle<cl_kernel> made(driver().CreateKernel(query<cl_program>(kernel, CL_KERNEL_PROGRAM),
                                                 query<std::string>(kernel, CL_KERNEL_FUNCTION_NAME).c_str(), &code));
    check(code, doing);
    return made;
}

inline Ref<KernelState> wrap_kernel(Handle<cl_kernel> handle) {
    const Ref<ContextState> context = context_of(handle.get(), CL_KERNEL_CONTEXT);
    const Signature signature = read_signature(handle.get());
    const Handle<cl_kernel> fresh = same_kernel_anew(handle.get(), "examining a kernel");
    auto* const program = query<cl_program>(handle.get(), CL_KERNEL_PROGRAM);
    KernelDescription description;
    description.signature = signature;
    for (std::size_t i = 0; i < context->devices.size(); ++i) {
        if (InfoReader(InfoSource(program, context->device(i).id)).value<std::size_t>(newer::program_variable_bytes) !=
            0)
            description.facts.has_variables = true;
    }
    if (context->device().quirks.guesses_types_without_source && InfoReader(program).text(CL_PROGRAM_SOURCE).empty())
        description.trust = KernelDescription::Trust::address_spaces;
    Ref<KernelState> kernel = make_kernel(*context, std::move(handle), fresh.get(), std::move(description));
    kernel->wrapped_program = retained(program);
    kernel->exposed = true;
    return kernel;
}

}  // namespace detail
CLWRAP_IMPL_END
