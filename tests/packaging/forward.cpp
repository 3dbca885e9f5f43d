// The first part stands for a header of the user's, which includes nothing of clwrap but its declarations.
#include <clwrap/fwd.hpp>

struct Particle;

template <class... Classes>
struct Names {};
using Errors = Names<clwrap::Error, clwrap::NoDeviceError, clwrap::ArgumentError, clwrap::UnsupportedError,
                     clwrap::BuildError, clwrap::Diagnostic, clwrap::Result<clwrap::Context>>;
using Devices = Names<clwrap::Platform, clwrap::Device, clwrap::Selector, clwrap::Share>;
using Runtime = Names<clwrap::Context, clwrap::ContextOptions, clwrap::Queue, clwrap::QueueOptions, clwrap::Order,
                      clwrap::Event, clwrap::UserEvent, clwrap::Profile, clwrap::ProfileRow>;
using Memory = Names<clwrap::Buffer<Particle>, clwrap::Block, clwrap::Mapping<int>, clwrap::Transfer,
                     clwrap::BufferPool, clwrap::PoolStatistics, clwrap::Image<float>, clwrap::ImageFormat,
                     clwrap::ImageShape, clwrap::Sampler, clwrap::PinnedAllocator<int>, clwrap::PinnedVector<int>,
                     clwrap::SvmAllocator<int>, clwrap::SvmVector<int>, clwrap::span<int>>;
using Programs = Names<clwrap::Source, clwrap::BuildOptions, clwrap::Program, clwrap::CompiledSource, clwrap::Kernel,
                       clwrap::Binding, clwrap::Launch, clwrap::Signature, clwrap::Parameter>;

clwrap::Buffer<Particle> make_particles(const clwrap::Context& context);

#ifndef DECLARATIONS_ONLY
#include <clwrap/clwrap.hpp>

struct Simulation {
    clwrap::Buffer<Particle> particles;
};

struct Particle {
    float position, velocity;
};

clwrap::Buffer<Particle> make_particles(const clwrap::Context& context) {
    return clwrap::Buffer<Particle>(context, {Particle{1, 2}, Particle{3, 4}});
}

int main() {
    const Simulation simulation{make_particles(clwrap::Context())};
    return simulation.particles.size() == 2 && simulation.particles.to_vector()[1].velocity == 4 ? 0 : 1;
}
#endif
