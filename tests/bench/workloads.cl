// Kernels as people first write them. None can tell its work-groups. Each reads `a` and writes `b`.

#define KERNEL(name) kernel void name(global const float* a, global float* b, int width, int height)
#define X ((int)get_global_id(0))
#define Y ((int)get_global_id(1))
#define Z ((int)get_global_id(2))

KERNEL(saxpy) { b[X] += 2 * a[X]; }

KERNEL(matrix_vector) {
    float sum = 0;
    for (int k = 0; k < width; ++k) sum += a[X * width + k] * a[k];
    b[X] = sum;
}

KERNEL(all_pairs) {
    float sum = 0;
    for (int k = 0; k < width; ++k) {
        const float distance = a[k] - a[X];
        sum += rsqrt(distance * distance + 1);
    }
    b[X] = sum;
}

KERNEL(stencil) {
    const int i = Y * width + X;
    const bool inside = X > 0 && Y > 0 && X < width - 1 && Y < height - 1;
    b[i] = inside ? 0.25f * (a[i - 1] + a[i + 1] + a[i - width] + a[i + width]) : a[i];
}

KERNEL(blur) {
    float sum = 0;
    for (int down = -4; down <= 4; ++down) {
        for (int right = -4; right <= 4; ++right)
            sum += a[clamp(Y + down, 0, height - 1) * width + clamp(X + right, 0, width - 1)];
    }
    b[Y * width + X] = sum;
}

KERNEL(mandelbrot) {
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

KERNEL(transpose) { b[X * height + Y] = a[Y * width + X]; }

KERNEL(scale_rows_first) { b[X * height + Y] = 2 * a[X * height + Y]; }

KERNEL(product) {
    float sum = 0;
    for (int k = 0; k < width; ++k) sum += a[Y * width + k] * a[k * width + X];
    b[Y * width + X] = sum;
}

KERNEL(product_rows_first) {
    float sum = 0;
    for (int k = 0; k < width; ++k) sum += a[X * width + k] * a[k * width + Y];
    b[X * width + Y] = sum;
}

// The range is a cube.
KERNEL(stencil_3d) {
    const int plane = width * height, i = Z * plane + Y * width + X;
    const bool inside = X > 0 && Y > 0 && Z > 0 && X < width - 1 && Y < height - 1 && Z < width - 1;
    b[i] = inside ? a[i - 1] + a[i + 1] + a[i - width] + a[i + width] + a[i - plane] + a[i + plane] : 0;
}

// The product of a matrix and its transpose: no shape keeps both factors together.
KERNEL(gram) {
    float sum = 0;
    for (int k = 0; k < width; ++k) sum += a[Y * width + k] * a[X * width + k];
    b[Y * width + X] = sum;
}

int cell(int width, int row, int column) { return row * width + column; }

// Another function works out its subscripts, so only timing shows which way its rows run.
KERNEL(product_through_calls) {
    float sum = 0;
    for (int k = 0; k < width; ++k) sum += a[cell(width, X, k)] * a[cell(width, k, Y)];
    b[cell(width, X, Y)] = sum;
}

KERNEL(sweep_rows) {
    for (int k = 1; k < width; ++k) b[X * width + k] = a[X * width + k] - 0.5f * b[X * width + k - 1];
}

KERNEL(sum_columns) {
    float sum = 0;
    for (int k = 0; k < width; ++k) sum += a[k * width + X];
    b[X] = sum;
}

// From here on `height` is the number of the launch.

// Its work changes from launch to launch, as that of a graph search does with its frontier.
KERNEL(uneven_work) {
    float sum = 0;
    for (int k = height * 37 % 64; k > 0; --k) sum += a[(X + k * 4099) % width];
    b[X] = sum;
}

// A step of Gaussian elimination, whose range shrinks by one with each launch.
KERNEL(eliminate) {
    const int column = X + height + 1, row = Y + height + 1;
    if (column < width && row < width) b[row * width + column] -= a[row * width + height] * a[height * width + column];
}

KERNEL(eliminate_rows_first) {
    const int row = X + height + 1, column = Y + height + 1;
    if (column < width && row < width) b[row * width + column] -= a[row * width + height] * a[height * width + column];
}
