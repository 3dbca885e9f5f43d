// A blur from one image to another through a local tile, with a constant sampler.
//! launch 16 4 in 8 4
//! picture from 16 4; canvas to 16 4; input taps float 3
#define RADIUS 1
#define SPAN (8 + 2 * RADIUS)
constant sampler_t nearest = CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_NEAREST;

kernel void run(read_only image2d_t from, write_only image2d_t to, global const float* taps) {
    local float4 tile[4 * SPAN];
    const int2 at = (int2)(get_global_id(0), get_global_id(1));
    const int line = get_local_id(1) * SPAN, first = get_group_id(0) * 8 - RADIUS;
    for (int i = get_local_id(0); i < SPAN; i += 8)
        tile[line + i] = read_imagef(from, nearest, (int2)(first + i, at.y));  // @reads from @local tile @fills tile
    barrier(CLK_LOCAL_MEM_FENCE);  // @barrier
    float4 sum = 0;
    for (int k = 0; k <= 2 * RADIUS; ++k)
        sum += taps[k] * tile[line + get_local_id(0) + k];  // @reads taps @local tile
    write_imagef(to, at, sum);  // @writes to
}
