// Rows divided by their length, through byte offsets, and with sub-groups where the device has them.
//! launch 64 in 32
//! input source float 128; output result float 128; local sums 32; number 64
#if defined(cl_intel_subgroups) || defined(__opencl_c_subgroups)
#define HAS_SUB_GROUPS
#endif
#ifdef cl_intel_required_subgroup_size
#define NARROW __attribute__((intel_reqd_sub_group_size(16)))
#endif

#ifdef NARROW
NARROW
#endif
kernel void run(global const void* source, global float* result, local float* sums, int length) {
    global const float* row = (global const float*)((global const char*)source + get_group_id(0) * length * 4);
    float squares = 0;
    for (int i = get_local_id(0); i < length; i += get_local_size(0))
        squares += row[i] * row[i];  // @reads source
#ifdef HAS_SUB_GROUPS
    squares = sub_group_reduce_add(squares) / get_sub_group_size();
#endif
    sums[get_local_id(0)] = squares;  // @local sums @fills sums
    barrier(CLK_LOCAL_MEM_FENCE);  // @barrier
    float total = 1e-6f;
    for (int i = 0; i < get_local_size(0); ++i)
        total += sums[i];  // @local sums
#ifdef HAS_SUB_GROUPS
    total = sub_group_reduce_max(total);
#endif
    for (int i = get_local_id(0); i < length; i += get_local_size(0)) {
        const float value = row[i];  // @reads source
        result[get_group_id(0) * length + i] = value * rsqrt(total);  // @writes result
    }
}
