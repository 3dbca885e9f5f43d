// Shared by the host and the kernel. A launch checks that both agree on the size of Body.
#pragma once

typedef struct {  // NOLINT(modernize-use-using): also read as C
    float x, y, z, mass;
    float vx, vy, vz;
} Body;

#define SOFTENING 0.01f
