#include <clwrap/clwrap.hpp>

bool has_no_parameters(const clwrap::Kernel& kernel) { return kernel.signature().parameters.empty(); }

// A return type is no part of a function's symbol, unless the library sees to that.
clwrap::Device empty_device() { return {}; }

struct Incomplete;
struct Owner {
    clwrap::Buffer<Incomplete> buffer;
};
Owner copy_of(const Owner& owner) { return owner; }
