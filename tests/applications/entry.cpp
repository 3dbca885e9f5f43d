// The one function that a library offers, under the name ENTRY. With it apart, module.cpp is compiled once for several.
#include "entry.hpp"

#ifdef _WIN32
#define EXPORTED __declspec(dllexport)
#else
#define EXPORTED __attribute__((visibility("default")))
#endif

extern "C" EXPORTED const Module* ENTRY() { return &this_module(); }
