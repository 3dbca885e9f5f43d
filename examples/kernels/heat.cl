// One step of heat diffusion. The cells at the edge keep their temperature.
kernel void diffuse(global const float* now, global float* next, int width, int height) {
    int x = get_global_id(0), y = get_global_id(1), i = y * width + x;
    bool edge = x == 0 || y == 0 || x == width - 1 || y == height - 1;
    next[i] = edge ? now[i] : 0.25f * (now[i - 1] + now[i + 1] + now[i - width] + now[i + width]);
}
