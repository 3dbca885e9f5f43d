#include "scene.h"

// A number from 0 up to 1.
float next_random(uint* state) {
    *state = *state * 747796405u + 2891336453u;
    uint word = ((*state >> ((*state >> 28) + 4)) ^ *state) * 277803737u;
    return (((word >> 22) ^ word) >> 8) * 0x1p-24f;
}

// How far along the ray it meets the sphere; not positive if it does not.
float distance_to(global const Sphere* sphere, Ray ray) {
    Vec to_centre = sphere->centre - ray.origin;
    float along = dot(to_centre, ray.direction);
    float square = along * along - dot(to_centre, to_centre) + sphere->radius * sphere->radius;
    return square < 0 ? -1 : along - sqrt(square);
}

// The light that arrives along one random path.
Vec follow(Ray ray, global const Sphere* spheres, int count, uint* random) {
    Vec light = 0, share = 1;
    // A path that can carry no more light ends early. Without that test PoCL 7.1 miscompiles this loop.
    for (int bounce = 0; bounce < BOUNCES && any(share > 0); ++bounce) {
        int hit = -1;
        float nearest = MAXFLOAT;
        for (int i = 0; i < count; ++i) {
            float far = distance_to(&spheres[i], ray);
            if (far > 0.01f && far < nearest) nearest = far, hit = i;
        }
        Vec sky = mix((Vec)(0.8f, 0.8f, 0.8f), (Vec)(0.2f, 0.4f, 0.8f), fabs(ray.direction.y));
        if (hit < 0) return light + share * sky;

        Material material = spheres[hit].material;
        share *= material.colour;
        light += share * material.glow;
        ray.origin += nearest * ray.direction;
        Vec normal = normalize(ray.origin - spheres[hit].centre);
        float z = 2 * next_random(random) - 1, angle = 2 * M_PI_F * next_random(random), ring = sqrt(1 - z * z);
        Vec scattered = normalize(normal + 0.999f * (Vec)(ring * cos(angle), ring * sin(angle), z));
        Vec reflected = ray.direction - 2 * dot(ray.direction, normal) * normal;
        ray.direction = normalize(mix(scattered, reflected, material.mirror));
    }
    return light;
}

// Adds one path's light to each pixel.
kernel void trace(Camera camera, global const Sphere* spheres, int count, int width, int height, uint sample,
                  global float3* sums) {
    int x = get_global_id(0), y = get_global_id(1), pixel = y * width + x;
    uint random = pixel * 9781u + sample * 2654435761u;
    float across = 2 * (x + next_random(&random)) / width - 1, down = 2 * (y + next_random(&random)) / height - 1;
    Ray ray = {camera.view.origin, normalize(camera.view.direction + across * camera.right - down * camera.up)};
    sums[pixel] += follow(ray, spheres, count, &random);
}

// Turns the sums into the bytes of a picture.
kernel void develop(global const float3* sums, float samples, global uchar* rgb) {
    size_t pixel = get_global_id(0);
    vstore3(convert_uchar3_sat_rte(255 * sqrt(sums[pixel] / samples)), pixel, rgb);
}
