// Shared by the host and the kernel. A float3 takes 16 bytes, and so does the host's cl_float3.
#pragma once

// NOLINTBEGIN(modernize-use-using): also read as C
#ifdef __OPENCL_VERSION__
typedef float3 Vec;
#else
typedef cl_float3 Vec;
#endif

typedef struct {
    Vec colour;    // The share of red, green and blue light that it reflects.
    float glow;    // How much light of that colour it gives off.
    float mirror;  // From 0 for matt to 1 for polished.
} Material;

typedef struct {
    Vec centre;
    float radius;
    Material material;
} Sphere;

typedef struct {
    Vec origin, direction;
} Ray;

typedef struct {
    Ray view;       // Through the middle of the picture.
    Vec right, up;  // From there to its right and its top edge.
} Camera;
// NOLINTEND(modernize-use-using)

#define BOUNCES 6
