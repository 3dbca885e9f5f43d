#pragma once

struct Module;

/// The functions of the program or library that calls this.
#ifndef _WIN32
__attribute__((visibility("hidden")))
#endif
const Module&
this_module();
