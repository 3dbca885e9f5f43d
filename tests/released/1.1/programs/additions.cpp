// What the manual of release 1.1 shows beyond that of 1.0. With an argument, it does one thing for environment.sh.
#include "declarations.hpp"
// clang-format off: the declarations come first
#include <clwrap/clwrap.hpp>
// clang-format on

#include "kernels.hpp"
#include "launches.hpp"
#include "memory.hpp"

#if CLWRAP_VERSION < 10100 || !defined(CLWRAP_COMPILED)
#error "the macros are wrong"
#endif

struct Simulation {
    Buffer<Particle> particles;
};
struct Particle {
    float position, velocity;
};
Buffer<Particle> make_particles(const Context& context) { return Buffer<Particle>(context, 2, Particle{1, 2}); }

static void incomplete_elements(const Context& context) {
    CHECK(Simulation{make_particles(context)}.particles.get(1).velocity == 2);
}

static void hardware_names(const Context& context) {
    const Device device = context.device();
    const std::string uuid = device.uuid(), address = device.pci_address();
    if (available(!uuid.empty(), "a UUID")) CHECK(Selector().uuid(uuid).pick().uuid() == uuid);
    if (available(!address.empty(), "a PCI address"))
        CHECK(Selector().pci_address(address).pick().pci_address() == address);
    CHECK(Selector().uuid("d5f1a0c2-77b3-4e19-8c60-0123456789ab").all().empty());
    CHECK_THROWS(ArgumentError, Selector().uuid("none"));
    CHECK_THROWS(ArgumentError, Selector().pci_address("none"));
}

static void as_a_guest(const Context& context) {
    cl_device_id device = context.device().native();
    const Context host = Context::adopt(clCreateContext(nullptr, 1, &device, nullptr, nullptr, nullptr));
    const Queue theirs = host.make_queue();
    const Buffer<float> data(host, 100, 1.0f);
    host.finish();
    const Context guest = Context::retain(host.native(), ContextOptions().default_queue(theirs.native()));
    Buffer<float>::retain(data.native()).fill(0);
    CHECK(guest.queue().native() == theirs.native() && data.get(99, on(theirs)) == 0);
    CHECK(host.make_queue(QueueOptions().property(CL_QUEUE_PROPERTIES, CL_QUEUE_PROFILING_ENABLE)).is_profiling());
}

static void embedded_files(const Context& context) {
    int answer = 0;
    Program(context, kernels("two.cl")).kernel()(1, out(answer));
    CHECK(answer == 2);
    CHECK_THROWS(ArgumentError, kernels("three.cl"));
}

static void tools() {
    std::ostringstream log;
    const Context checked(ContextOptions().check_all().log(log, LogLevel::warning));
    overruns(checked);
    read_unwritten_memory(checked);
    CHECK(log.str().find("copy") != std::string::npos);

    const Context measured(ContextOptions().collect_profile().tune_launches(false).check_all(false));
    Program(measured, scale_code).kernel()(Launch(4).local(2), Buffer<int>(measured, 4, 1), 2);
    int rows = 0;
    for (const ProfileRow& row : measured.profile().rows) rows += row.name == "scale" && row.local_size == "2";
    CHECK(rows == 1);
}

int main(int argc, char** argv) {
    const Context context;
    const std::string task = argc > 1 ? argv[1] : "";
    if (task == "overrun") {
        overruns(context);
    } else if (task == "unwritten") {
        read_unwritten_memory(context);
    } else if (task == "launch") {
        Program(context, scale_code).kernel()(4096, Buffer<int>(context, 4096, 1), 2);
    } else {
        for (const auto test :
             {incomplete_elements, hardware_names, as_a_guest, embedded_files, single_elements, handed_over_containers,
              blocks_and_frames, own_types, bindings_and_sizes, repeated_launches})
            test(context);
        halves();
        tools();
    }
    return failures == 0 ? 0 : 1;
}
