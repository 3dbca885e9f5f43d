// Counts in local memory with atomics, which a macro chooses by the language.
//! launch 64 in 32
//! input keys int 64; output counts int 16
#define BINS 8
#if __OPENCL_C_VERSION__ >= 200
#define COUNT(p) atomic_fetch_add_explicit((local atomic_int*)(p), 1, memory_order_relaxed, memory_scope_work_group)
#else
#define COUNT(p) atomic_inc(p)
#endif

kernel void run(global const int* keys, global int* counts) {
    local int bins[BINS];
    const int me = get_local_id(0);
    if (me < BINS)
        bins[me] = 0;  // @local bins @fills bins
    barrier(CLK_LOCAL_MEM_FENCE);  // @barrier
    const int key = keys[get_global_id(0)];  // @reads keys
    COUNT(&bins[key & (BINS - 1)]);  // @local bins
    barrier(CLK_LOCAL_MEM_FENCE);  // @barrier
    if (me < BINS)
        counts[get_group_id(0) * BINS + me] = bins[me];  // @writes counts @local bins
}
