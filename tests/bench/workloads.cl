// Kernels as people first write them. None can tell its work-groups. Each reads `a` and writes `b`.

#define PARAMETERS global const float* a, global float* b, int width, int height
#define X ((int)get_global_id(0))
#define Y ((int)get_global_id(1))
#define Z ((int)get_global_id(2))

kernel void saxpy(PARAMETERS) { b[X] += 2 * a[X]; }

kernel void matrix_vector(PARAMETERS) {
    float sum = 0;
    for (int k = 0; k < width; ++k) sum += a[X * width + k] * a[k];
    b[X] = sum;
}

kernel void all_pairs(PARAMETERS) {
    float sum = 0;
    for (int k = 0; k < width; ++k) {
        const float distance = a[k] - a[X];
        sum += rsqrt(distance * distance + 1);
    }
    b[X] = sum;
}

kernel void stencil(PARAMETERS) {
    const int i = Y * width + X;
    const bool inside = X > 0 && Y > 0 && X < width - 1 && Y < height - 1;
    b[i] = inside ? 0.25f * (a[i - 1] + a[i + 1] + a[i - width] + a[i + width]) : a[i];
}

kernel void blur(PARAMETERS) {
    float sum = 0;
    for (int down = -4; down <= 4; ++down) {
        for (int right = -4; right <= 4; ++right)
            sum += a[clamp(Y + down, 0, height - 1) * width + clamp(X + right, 0, width - 1)];
    }
    b[Y * width + X] = sum;
}

kernel void mandelbrot(PARAMETERS) {
    const float c_real = 3.0f * X / width - 2, c_imaginary = 2.0f * Y / height - 1;
    float real = 0, imaginary = 0;
    int steps = 0;
    for (; steps < 200 && real * real + imaginary * imaginary < 4; ++steps) {
        const float next = real * real - imaginary * imaginary + c_real;
        imaginary = 2 * real * imaginary + c_imaginary;
        real = next;
    }
    b[Y * width + X] = steps;
}

kernel void transpose(PARAMETERS) { b[X * height + Y] = a[Y * width + X]; }

kernel void scale_rows_first(PARAMETERS) { b[X * height + Y] = 2 * a[X * height + Y]; }

kernel void product(PARAMETERS) {
    float sum = 0;
    for (int k = 0; k < width; ++k) sum += a[Y * width + k] * a[k * width + X];
    b[Y * width + X] = sum;
}

kernel void product_rows_first(PARAMETERS) {
    float sum = 0;
    for (int k = 0; k < width; ++k) sum += a[X * width + k] * a[k * width + Y];
    b[X * width + Y] = sum;
}

// The range is a cube.
kernel void stencil_3d(PARAMETERS) {
    const int plane = width * height, i = Z * plane + Y * width + X;
    const bool inside = X > 0 && Y > 0 && Z > 0 && X < width - 1 && Y < height - 1 && Z < width - 1;
    b[i] = inside ? a[i - 1] + a[i + 1] + a[i - width] + a[i + width] + a[i - plane] + a[i + plane] : 0;
}

// The product of a matrix and its transpose: no shape keeps both factors together.
kernel void gram(PARAMETERS) {
    float sum = 0;
    for (int k = 0; k < width; ++k) sum += a[Y * width + k] * a[X * width + k];
    b[Y * width + X] = sum;
}

int cell(int width, int row, int column) { return row * width + column; }

// Another function works out its subscripts, so only timing shows which way its rows run.
kernel void product_through_calls(PARAMETERS) {
    float sum = 0;
    for (int k = 0; k < width; ++k) sum += a[cell(width, X, k)] * a[cell(width, k, Y)];
    b[cell(width, X, Y)] = sum;
}

kernel void sweep_rows(PARAMETERS) {
    for (int k = 1; k < width; ++k) b[X * width + k] = a[X * width + k] - 0.5f * b[X * width + k - 1];
}

kernel void sum_columns(PARAMETERS) {
    float sum = 0;
    for (int k = 0; k < width; ++k) sum += a[k * width + X];
    b[X] = sum;
}

// From here on `height` is the number of the launch.

// Its work changes from launch to launch, as that of a graph search does with its frontier.
kernel void uneven_work(PARAMETERS) {
    float sum = 0;
    for (int k = height * 37 % 64; k > 0; --k) sum += a[(X + k * 4099) % width];
    b[X] = sum;
}

// A step of Gaussian elimination, whose range shrinks by one with each launch.
kernel void eliminate(PARAMETERS) {
    const int column = X + height + 1, row = Y + height + 1;
    if (column < width && row < width) b[row * width + column] -= a[row * width + height] * a[height * width + column];
}

kernel void eliminate_rows_first(PARAMETERS) {
    const int row = X + height + 1, column = Y + height + 1;
    if (column < width && row < width) b[row * width + column] -= a[row * width + height] * a[height * width + column];
}
