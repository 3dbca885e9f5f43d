#pragma once

#include <mutex>
#include <string>
#include <vector>

#include "clwrap/impl/kernel/kernel_state.hpp"
#include "clwrap/impl/program/type_probe.hpp"

CLWRAP_NAMESPACE_BEGIN
namespace detail {

struct KernelEntry final : Counted {
    std::string driver_name;
    Signature signature;  // Its name is always there.
    bool described = false;
    Ref<KernelState> spare;  // The last one handed out, which is used again once nobody else holds it.
};

/// The number of single-character edits between two names, ignoring case.
inline std::size_t edit_distance(std::string_view a, std::string_view b) {
    std::vector<std::size_t> row(b.size() + 1);
    for (std::size_t j = 0; j < row.size(); ++j) row[j] = j;
    for (const char c : a) {
        std::size_t diagonal = row[0]++;
        for (std::size_t j = 1; j < row.size(); ++j) {
            const std::size_t replaced = diagonal + (lower(c) == lower(b[j - 1]) ? 0 : 1);
            const std::size_t skipped = 1 + (row[j] < row[j - 1] ? row[j] : row[j - 1]);
            diagonal = row[j];
            row[j] = replaced < skipped ? replaced : skipped;
        }
    }
    return row.back();
}

class ProgramState final : public Counted {
public:
    static constexpr const char* kind = "Program";

    Ref<ContextState> context;
    Handle<cl_program> handle;
    Ref<BuildReport> report;
    Recipe recipe;
    ProgramTraits traits;
    bool has_hidden_inputs = true;
    std::vector<ProbedType> types;
    bool probed = false;
    bool probe_failed = false;

    std::size_t kernel_count() const noexcept { return kernels_.size(); }
    KernelEntry& entry(std::size_t index) const noexcept { return static_cast<KernelEntry&>(*kernels_[index]); }

    KernelEntry& add_entry(std::string_view driver_name) {
        const Ref<KernelEntry> added = new KernelEntry;
        added->driver_name = driver_name;
        added->signature.name = declared_name(driver_name);
        kernels_.emplace_back(added.get());
        return *added;
    }

    void list_kernels() {
        // Some drivers fail the query for the names of a program without kernels.
        if (query<std::size_t>(handle.get(), CL_PROGRAM_NUM_KERNELS) == 0) return;
        const auto names = query<std::string>(handle.get(), CL_PROGRAM_KERNEL_NAMES);
        for (std::string_view rest = names; !rest.empty();) add_entry(take_until(rest, ';'));
    }

    void describe_all() {
        for (std::size_t i = 0; i < kernels_.size(); ++i) {
            if (!entry(i).described)
                entry(i).signature.parameters = describe(entry(i), create(handle.get(), entry(i)).get());
        }
    }

    /// For a program that NVIDIA could not build with signatures: a variant in which each kernel without parameters
    /// has one does build, and gives those of the others.
    void recover_signatures() {
        describe_all();
        std::string macros;
        bool lacking = false;
        for (std::size_t i = 0; i < kernels_.size(); ++i) {
            const Signature& signature = entry(i).signature;
            if (signature.parameters.empty())
                append(macros, {"#define ", signature.name, "(nothing) ", signature.name, "(int clwrap_unused)\n"});
            lacking = lacking || !signature.known;
        }
        if (!lacking) return;
        const DriverBuild variant = recipe.build_variant(*context, macros, {}, true);
        if (variant.code != CL_SUCCESS)
            return context->log.write(
                LogLevel::warning,
                {"only the number of arguments is checked, because the driver gives no signatures for this program"});
        for (std::size_t i = 0; i < kernels_.size(); ++i) {
            if (!entry(i).signature.known)
                entry(i).signature = read_signature(create(variant.program.get(), entry(i)).get());
        }
    }

    /// Asks the compiler about the types of all kernels, once.
    void probe() {
        if (probed) return;
        describe_all();
        types.clear();
        for (std::size_t i = 0; i < kernels_.size(); ++i) {
            for (const Parameter& parameter : entry(i).signature.parameters) {
                // Unnamed structs and pointers to arrays have no name that could stand in a typedef.
                bool wanted = needs_probe(parameter) && parameter.type.find_first_of(":[") == npos;
                for (const ProbedType& type : types) wanted = wanted && !equal(type.name, base_type(parameter));
                if (wanted) types.push_back({std::string(base_type(parameter)), {}, false});
            }
        }
        if (!types.empty() && !recipe.texts.empty()) probe_failed = !probe_types(*context, recipe, types);
        probed = true;
    }

    Ref<KernelState> kernel(std::string_view name) {
        for (std::size_t i = 0; i < kernels_.size(); ++i) {
            if (equal(entry(i).signature.name, name) || equal(entry(i).driver_name, name)) return kernel(entry(i));
        }
        throw_argument_error(CL_INVALID_KERNEL_NAME, {"the program has no kernel '", name, "'; ", list_names(name)});
    }

    Ref<KernelState> only_kernel() {
        if (kernels_.size() != 1)
            throw_argument_error(CL_INVALID_KERNEL_NAME,
                   {"kernel() without a name needs a program with exactly one kernel; ", list_names("")});
        return kernel(entry(0));
    }

private:
    static Handle<cl_kernel> create(cl_program program, const KernelEntry& wanted) {
        cl_int code = CL_SUCCESS;
        Handle<cl_kernel> created(driver().CreateKernel(program, wanted.driver_name.c_str(), &code));
        if (code != CL_SUCCESS) throw_driver_error(code, {"making the kernel '", wanted.signature.name, "'"});
        return created;
    }

    // The name is left alone, since other threads read it without the lock.
    static std::vector<Parameter> describe(KernelEntry& wanted, cl_kernel native) {
        Signature signature = read_signature(native);
        wanted.signature.known = signature.known;
        wanted.described = true;
        return std::move(signature.parameters);
    }

    Ref<KernelState> kernel(KernelEntry& wanted) {
        const std::lock_guard<std::recursive_mutex> lock(mutex_);
        if (wanted.spare && wanted.spare->has_one_owner() && !wanted.spare->exposed.load()) return wanted.spare;
        Handle<cl_kernel> created = create(handle.get(), wanted);
        cl_kernel native = created.get();
        if (!wanted.described) wanted.signature.parameters = describe(wanted, native);
        for (const Parameter& parameter : wanted.signature.parameters) {
            if (traits.check_arguments && needs_probe(parameter)) probe();
        }
        return wanted.spare = make_kernel(*context, std::move(created), native, wanted.signature, types, traits);
    }

    std::string list_names(std::string_view nearest_to) const {
        if (kernels_.empty()) return "it has none; a kernel is a function that is declared with `kernel`";
        std::vector<std::size_t> distances(kernels_.size());
        for (std::size_t i = 0; i < distances.size() && !nearest_to.empty(); ++i)
            distances[i] = edit_distance(nearest_to, entry(i).signature.name);
        std::string names;
        for (std::size_t distance = 0, listed = 0; listed < distances.size(); ++distance) {
            for (std::size_t i = 0; i < distances.size(); ++i) {
                if (distances[i] != distance) continue;
                append_item(names, ", ", {entry(i).signature.name});
                ++listed;
            }
        }
        return join({"it has: ", names});
    }

    std::recursive_mutex mutex_;  // Guards the descriptions and the probe, whose log may come back here.
    std::vector<Ref<Counted>> kernels_;
};

}  // namespace detail
CLWRAP_NAMESPACE_END
