// Butterflies on complex numbers, with overloads and a pointer type behind a typedef.
//! launch 32 in 16
//! input signal float2 64; output spectrum float2 64
#include "common.h"
typedef float2 Complex;
typedef global const Complex* Samples;
#define WIDTH 16
#define ENTRY(size) kernel GROUP_OF(size, 1) void
#define BUTTERFLY(p, q) { Complex t = p; p = t + q; q = t - q; }

OVERLOAD Complex times(Complex a, Complex b) { return (Complex)(a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x); }
OVERLOAD Complex times(Complex a, float angle) {
    float c, s = sincos(angle, &c);
    return times(a, (Complex)(c, s));
}
void store(OUTPUT(Complex) spectrum, uint base, Complex* u) {
    for (uint i = 0; i < 2; ++i) spectrum[base + i * WIDTH] = u[i];  // @writes spectrum
}

ENTRY(WIDTH) run(Samples signal, OUTPUT(Complex) spectrum) {
    local Complex exchange[2 * WIDTH];
    const uint me = get_local_id(0), base = get_group_id(0) * 2 * WIDTH + me;
    Complex u[2];
    for (uint i = 0; i < 2; ++i)
        u[i] = signal[base + i * WIDTH];  // @reads signal @private u
    BUTTERFLY(u[0], u[1]);
    u[1] = times(u[1], -M_PI_F * me / WIDTH);
    for (uint i = 0; i < 2; ++i)
        exchange[2 * me + i] = u[i];  // @local exchange @fills exchange
    barrier(CLK_LOCAL_MEM_FENCE);  // @barrier
    for (uint i = 0; i < 2; ++i)
        u[i] = exchange[me + i * WIDTH];  // @local exchange
    BUTTERFLY(u[0], u[1]);
    store(spectrum, base, u);
}
