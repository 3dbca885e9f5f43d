// y = A x, where A has 2.5 on its diagonal and -1 beside it.
kernel void apply_matrix(global const float* x, global float* y, int n) {
    int i = get_global_id(0);
    y[i] = 2.5f * x[i] - (i > 0 ? x[i - 1] : 0) - (i < n - 1 ? x[i + 1] : 0);
}

// y += sign * (above / below) * x. The two are dot products, which stay on the device.
kernel void add_multiple(float sign, global const float* above, global const float* below, global const float* x,
                         global float* y) {
    size_t i = get_global_id(0);
    y[i] += sign * (*above / *below) * x[i];
}

// p = r + (above / below) * p
kernel void next_direction(global const float* above, global const float* below, global const float* r, global float* p) {
    size_t i = get_global_id(0);
    p[i] = r[i] + (*above / *below) * p[i];
}
