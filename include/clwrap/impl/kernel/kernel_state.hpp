#pragma once

#include <atomic>
#include <mutex>
#include <string>
#include <vector>

#include "clwrap/impl/kernel/argument_rules.hpp"
#include "clwrap/impl/memory/block.hpp"
#include "clwrap/impl/kernel/kernel_facts.hpp"

CLWRAP_NAMESPACE_BEGIN
namespace detail {

/// What a kernel's program is known to be. The defaults are for one whose text clwrap has not seen.
struct ProgramTraits {
    bool may_notice_groups = true;       // Through work-item functions, local memory or barriers.
    bool may_drop_const = true;          // And write through a pointer to const.
    std::size_t widest_type = SIZE_MAX;  // In bytes: the most alignment that a cast pointer can assume.
    bool may_have_uneven_groups = true;
    bool check_arguments = true;

    /// Takes in a text that is linked with this one.
    void add(const ProgramTraits& other) noexcept {
        may_notice_groups = may_notice_groups || other.may_notice_groups;
        may_drop_const = may_drop_const || other.may_drop_const;
        if (other.widest_type > widest_type) widest_type = other.widest_type;
        may_have_uneven_groups = may_have_uneven_groups || other.may_have_uneven_groups;
        check_arguments = check_arguments && other.check_arguments;
    }
};

class BuiltProgram;
struct KernelDescription { Signature signature; std::vector<ProbedType> types; KernelFacts facts; bool check_arguments = true; enum class Trust { types, types_without_signs, address_spaces }; Trust trust = Trust::types; Ref<BuiltProgram> program; };
struct KernelLimits {
    std::size_t max_group = 0;  // 0 if the kernel is not built for the device.
    std::uint64_t own_local_memory = 0;
};

/// A parameter, and the argument that the driver holds for it.
struct Slot {
    const ArgumentType* type = nullptr;  // The last one that was found to suit.
    std::uint64_t key = 0;
    bool holds_key = false;  // Setting the same key again can be skipped.
    bool converts = false;   // The type is a number's, and not the parameter's own.
    ParameterRule rule;
};

struct KernelState final : Counted {
    static constexpr const char* kind = "Kernel";

    Ref<ContextState> context;
    Handle<cl_kernel> handle;
    Signature signature;
    ProgramTraits traits;
    KernelFacts facts;
    std::vector<KernelLimits> limits;  // For each device of the context.
    Triple required_group{{0, 0, 0}};
    bool uses_local_memory = false;     // So much that a launch might exceed a device's.
    QueueState* plain_queue = nullptr;  // The default queue, if a launch there needs no local size, check or record.
    std::atomic<bool> exposed{false};   // The user has the handle, and may set arguments unseen.

    std::mutex mutex;  // Held from the first argument to the enqueue. Guards what follows, except the slots' rules.
    std::vector<Slot> slots;
    bool has_reached_svm = false;
    Triple last_uneven_size{{0, 0, 0}};  // And whether it was worth splitting, which takes many divisions to find out.
    bool last_size_was_awkward = false;

    /// "saxpy(float a, global float* x): argument 1 'x'"
    std::string subject(std::size_t index) const {
        const std::string& name = signature.parameters[index].name;
        return join(
            {signature.to_string(), ": argument ", index, name.empty() ? "" : " '", name, name.empty() ? "" : "'"});
    }
    [[noreturn]] void refuse_argument(std::size_t index, cl_int code, Pieces objection) const {
        throw_argument_error(code, {subject(index), " ", join(objection)});
    }
    [[noreturn]] void refuse_launch(cl_int code, Pieces objection) const {
        throw_argument_error(code, {signature.to_string(), ": ", join(objection), " (", error_name(code), ")"});
    }
};

/// `fresh` is the same kernel with no arguments set, since those count towards its local memory.
inline Ref<KernelState> make_kernel(ContextState& context, Handle<cl_kernel> handle, cl_kernel fresh,
                                                const Signature& signature, const std::vector<ProbedType>& probed,
                                                const ProgramTraits& traits) {
    Ref<KernelState> kernel = new KernelState;
    kernel->context = &context;
    kernel->handle = std::move(handle);
    kernel->signature.name = signature.name;
    kernel->signature.known = signature.known;
    kernel->signature.parameters = std::vector<Parameter>(signature.parameters);
    kernel->traits = traits;
    kernel->slots = std::vector<Slot>(signature.parameters.size());
    for (std::size_t i = 0; i < kernel->slots.size(); ++i) {
        const ParameterRule rule = resolve(kernel->signature.parameters[i], probed);
        if (traits.check_arguments) kernel->slots[i].rule = rule;
        if (!signature.known || rule.form == ParameterRule::Form::local_pointer) kernel->uses_local_memory = true;
    }
    kernel->limits = std::vector<KernelLimits>(context.devices.size());
    for (std::size_t i = 0; i < kernel->limits.size(); ++i) {
        InfoReader reader(InfoSource(fresh, context.device(i).id));
        const KernelLimits limits{reader.value<std::size_t>(CL_KERNEL_WORK_GROUP_SIZE),
                                  reader.value<cl_ulong>(CL_KERNEL_LOCAL_MEM_SIZE)};
        const auto required = reader.value<Triple>(CL_KERNEL_COMPILE_WORK_GROUP_SIZE);
        // A wrapped program need not be built for every device of its context.
        if (reader.status() == CL_INVALID_DEVICE || reader.status() == CL_INVALID_PROGRAM_EXECUTABLE) continue;
        check(reader.status(), "reading a kernel's limits");
        kernel->limits[i] = limits;
        kernel->required_group = required;
        kernel->uses_local_memory =
            kernel->uses_local_memory || limits.own_local_memory > context.device(i).local_memory;
    }
    if (!context.observed && !kernel->uses_local_memory && kernel->required_group.at[0] == 0)
        kernel->plain_queue = context.default_queues.front().get();
    return kernel;
}

inline Ref<KernelState> make_kernel(ContextState& c, Handle<cl_kernel> h, cl_kernel fresh, KernelDescription d) {
    auto k = make_kernel(c, std::move(h), fresh, d.signature, d.types, {!d.facts.notices_groups.empty() || d.facts.notices_range, d.facts.may_drop_const, d.facts.widest_type, d.facts.may_have_uneven_groups, d.check_arguments});
    k->facts = d.facts;
    return k;
}
inline Ref<KernelState> wrap_kernel(Handle<cl_kernel> handle) {
    const Ref<ContextState> context = context_of(handle.get(), CL_KERNEL_CONTEXT);
    const Signature signature = read_signature(handle.get());
    cl_int code = CL_SUCCESS;
    const Handle<cl_kernel> fresh(
        driver().CreateKernel(query<cl_program>(handle.get(), CL_KERNEL_PROGRAM),
                              query<std::string>(handle.get(), CL_KERNEL_FUNCTION_NAME).c_str(), &code));
    check(code, "examining a kernel");
    Ref<KernelState> kernel = make_kernel(*context, std::move(handle), fresh.get(), signature, {}, {});
    kernel->exposed = true;
    return kernel;
}

}  // namespace detail
CLWRAP_NAMESPACE_END
