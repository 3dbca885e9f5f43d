#pragma once

#include <string>
#include <utility>

#include "module.hpp"

#ifdef _WIN32
#include <windows.h>
#else
#include <dlfcn.h>
#endif

/// A library that is loaded at run time, as an application would.
class Plugin {
public:
    explicit Plugin(std::string path) : path_(std::move(path)), library_(open(path_.c_str())) {
        EXPECT(library_ != nullptr);
        module_ = reinterpret_cast<const Module* (*)()>(find("plugin_module"))();
    }

    const Module* operator->() const { return module_; }
    const Module* module() const { return module_; }

#ifdef _WIN32
    void close() const { FreeLibrary(library_); }
    bool is_loaded() const { return GetModuleHandleA(path_.c_str()) != nullptr; }

private:
    static HMODULE open(const char* path) { return LoadLibraryA(path); }
    void* find(const char* name) const { return reinterpret_cast<void*>(GetProcAddress(library_, name)); }
#else
    void close() const { dlclose(library_); }
    bool is_loaded() const {
        void* const again = dlopen(path_.c_str(), RTLD_NOW | RTLD_NOLOAD);
        if (again != nullptr) dlclose(again);
        return again != nullptr;
    }

private:
    static void* open(const char* path) { return dlopen(path, RTLD_NOW | RTLD_LOCAL); }
    void* find(const char* name) const { return dlsym(library_, name); }
#endif

    std::string path_;
    decltype(open("")) library_;
    const Module* module_ = nullptr;
};
