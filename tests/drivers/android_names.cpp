// Built as for Android, on a system where no library can be opened. Prints clwrap's message, which lists what it tried.
#include <clwrap/clwrap.hpp>
#include <cstdio>

extern "C" void* dlopen(const char* /*name*/, int /*flags*/) noexcept { return nullptr; }

int main() {
    const clwrap::Result<clwrap::Context> context = clwrap::Context::try_create();
    if (context) return 1;
    std::puts(context.error().what());
}
