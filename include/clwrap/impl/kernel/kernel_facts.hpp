#pragma once

#include <cstddef>
#include <string>

#include "clwrap/impl/base/list.hpp"

CLWRAP_IMPL_BEGIN
namespace detail {

/// A call of `read_image...` or `write_image...` that a kernel can reach.
struct ImageCall {
    std::string function;  // Such as "read_imagef".
    std::string image;     // The first argument, if the call is in the kernel's own body and that is a plain name.
};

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

    // Bit d stands for dimension d, as in `get_global_id(d)`, `get_group_id(d)` or `get_local_id(d)`.
    unsigned dimensions_maybe_asked = 7;   // All three where an operand is no plain number, or for a linear id.
    unsigned dimensions_surely_asked = 0;  // In the kernel's own body, outside every #if, without `get_work_dim`.
    /// Those in which neighbouring work-items seem to touch neighbouring memory. This one is only a guess.
    unsigned dimensions_along_memory = 1;
    bool may_loop = true;

    List<ImageCall> image_calls;  // Empty unless all of them are known.

    // These hold for the whole program.
    /// The driver or the source shows that it has variables which outlive a launch. In doubt this one is false.
    bool has_variables = false;
    bool may_drop_const = true;          // And write through a pointer to const.
    std::size_t widest_type = SIZE_MAX;  // In bytes: the most alignment that a cast pointer can assume.
    bool may_have_uneven_groups = true;
};

}  // namespace detail
CLWRAP_IMPL_END
