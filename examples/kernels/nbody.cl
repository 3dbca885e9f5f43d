#include "body.h"

// One step of gravity. Each work-group loads the bodies into local memory, a tile at a time.
kernel void advance(global const Body* now, global Body* next, uint count, float dt, local float4* tile) {
    uint i = get_global_id(0), lane = get_local_id(0), lanes = get_local_size(0);
    Body self = now[min(i, count - 1)];
    float3 pull = 0;
    for (uint first = 0; first < count; first += lanes) {
        Body other = now[min(first + lane, count - 1)];
        tile[lane] = (float4)(other.x, other.y, other.z, first + lane < count ? other.mass : 0);
        barrier(CLK_LOCAL_MEM_FENCE);
        for (uint k = 0; k < lanes; ++k) {
            float3 d = tile[k].xyz - (float3)(self.x, self.y, self.z);
            float square = dot(d, d) + SOFTENING;
            pull += d * tile[k].w / (square * sqrt(square));
        }
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    self.x += dt * (self.vx += dt * pull.x);
    self.y += dt * (self.vy += dt * pull.y);
    self.z += dt * (self.vz += dt * pull.z);
    if (i < count) next[i] = self;
}
