#include <clwrap/clwrap.hpp>

bool has_no_parameters(const clwrap::Kernel& kernel) { return kernel.signature().parameters.empty(); }
