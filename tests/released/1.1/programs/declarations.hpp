#pragma once

// A header of the user's, which only names clwrap's classes.

#include <clwrap/fwd.hpp>

struct Particle;

clwrap::Buffer<Particle> make_particles(const clwrap::Context& context);
