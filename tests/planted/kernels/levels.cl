// A tone curve, looked up by the pixels of an image that comes with its sampler.
//! launch 16 4
//! picture photo 16 4; sampler how; input gains float 16; output levels float 64
#define CHANNELS 3
#define LUMA(p) ((p)[0] * 0.25f + (p)[1] * 0.5f + (p)[2] * 0.25f)
constant float curve[8] = {0, 0.3f, 0.5f, 0.65f, 0.8f, 0.9f, 0.95f, 1};

float4 fetch(__read_only image2d_t photo, sampler_t how, int x, int y) {
    return read_imagef(photo, how, (int2)(x, y));  // @reads photo @samples how
}

__kernel void run(__read_only image2d_t photo, sampler_t how, __global const float* gains, __global float* levels) {
    const int x = get_global_id(0), y = get_global_id(1), width = get_image_width(photo);
    if (x >= width || y >= get_image_dim(photo).y) return;
    const float4 pixel = fetch(photo, how, x, y);
    float parts[CHANNELS] = {pixel.x, pixel.y, pixel.z};
    for (int c = 0; c < CHANNELS; ++c)
        parts[c] = curve[convert_uint_sat(parts[c]) % 8];  // @private parts
    const float gain = gains[x];  // @reads gains
    levels[mad24(y, width, x)] = gain * LUMA(parts) + pixel.x;  // @writes levels
}
