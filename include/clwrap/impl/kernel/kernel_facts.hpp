#pragma once

#include <cstddef>
#include <cstdint>
#include <string>

#include "clwrap/detail/config.hpp"

CLWRAP_IMPL_BEGIN
namespace detail {

/// What one kernel may do, judged by the names that it, its callees and their macros can reach. Each fact errs on the
/// side of doubt, and the defaults are those of a kernel whose source clwrap has not seen.
struct KernelFacts {
    /// Why the kernel could tell one work-group size from another, such as "it can reach 'barrier'"; empty if it
    /// cannot.
    std::string notices_groups = "its source is not known";
    /// It could tell one launch from several that cover the same ids in the same groups: through `get_global_size`,
    /// `get_group_id`, `get_num_groups`, `get_global_offset` or their kin. `get_local_id` and barriers cannot.
    bool notices_range = true;

    bool uses_atomics = true;  // Or `volatile`, through which work-items also cooperate on purpose.
    bool prints = true;
    /// At least the bytes of one work-item's private arrays, also in structs and callees; SIZE_MAX if not known.
    std::size_t private_bytes = SIZE_MAX;
    bool enqueues_kernels = false;  // It names `enqueue_kernel`.

    /// Bit d is set if neighbours in dimension d seem to touch neighbouring memory. This one is only a guess.
    unsigned dimensions_along_memory = 1;
    bool may_loop = true;

    // These hold for the whole program.
    /// The driver or the source shows that it has variables which outlive a launch. In doubt this one is false.
    bool has_variables = false;
    bool may_drop_const = true;          // And write through a pointer to const.
    std::size_t widest_type = SIZE_MAX;  // In bytes: the most alignment that a cast pointer can assume.
    bool may_have_uneven_groups = true;
};

}  // namespace detail
CLWRAP_IMPL_END
