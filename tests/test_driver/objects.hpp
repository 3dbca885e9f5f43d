#pragma once

// The test driver's objects. Only one thread at a time may use them.

#define CL_TARGET_OPENCL_VERSION 300
#define CL_USE_DEPRECATED_OPENCL_1_2_APIS
#include <CL/cl_icd.h>

#include <algorithm>
#include <cstring>
#include <functional>
#include <map>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "control.hpp"

namespace test_driver {

cl_icd_dispatch* dispatch_table();
void add_platform_calls(cl_icd_dispatch& table);
void add_memory_calls(cl_icd_dispatch& table);
void add_program_calls(cl_icd_dispatch& table);

/// The loader finds the dispatch table at the start of every object, so there are no virtual functions.
struct Object {
    cl_icd_dispatch* dispatch = dispatch_table();
    int references = 1;
};

template <class T>
T* make() {
    ++control().live_objects;
    return new T;
}

template <class T>
T* share(T* object) {
    if (object != nullptr) ++object->references;
    return object;
}

template <class T>
cl_int release(T* object) {
    if (object != nullptr && --object->references == 0) {
        --control().live_objects;
        delete object;
    }
    return CL_SUCCESS;
}

/// Counts a call, and returns the code that it must fail with, or CL_SUCCESS.
inline cl_int enter(const char* function) {
    const bool fails = ++control().calls == control().failing_call || control().failing_function == function;
    return fails ? control().failure : CL_SUCCESS;
}

template <class T>
cl_int retain(T* object) {
    const cl_int code = enter("retain");
    if (code == CL_SUCCESS) share(object);
    return code;
}

/// For a function that makes an object: stores `code`, and returns whether to go on.
inline bool succeeds(cl_int code, cl_int* result) {
    if (result != nullptr) *result = code;
    return code == CL_SUCCESS;
}

/// The last three parameters of a query.
struct Answer {
    std::size_t room;
    void* value;
    std::size_t* needed;

    cl_int bytes(const void* first, std::size_t size) const {
        ++control().queries;
        if (const cl_int code = enter("query")) return code;
        if (value != nullptr && room < size) return CL_INVALID_VALUE;
        if (value != nullptr && size != 0) std::memcpy(value, first, size);
        if (needed != nullptr) *needed = size;
        return CL_SUCCESS;
    }
    template <class T>
    cl_int operator()(const T& answer) const {
        return bytes(&answer, sizeof(T));  // NOLINT(bugprone-sizeof-expression): T may be a handle
    }
    cl_int text(std::string answer) const {
        answer.append(control().padding == Control::Padding::one_nul  ? 1
                      : control().padding == Control::Padding::no_nul ? 0
                                                                      : 5,
                      '\0');
        return bytes(answer.data(), answer.size());
    }
};

}  // namespace test_driver

// NOLINTBEGIN(bugprone-reserved-identifier, readability-identifier-naming): the OpenCL headers chose these names
struct _cl_platform_id : test_driver::Object {};

struct _cl_device_id : test_driver::Object {
    cl_platform_id platform = nullptr;
    std::size_t index = 0;
};

struct _cl_context : test_driver::Object {
    std::vector<cl_device_id> devices;
    std::size_t used_memory = 0;
    std::map<const void*, std::vector<char>> shared_memory;  // By first address.
};

namespace test_driver {

struct ContextObject : Object {
    ContextObject() = default;
    ContextObject(const ContextObject&) = delete;
    ContextObject& operator=(const ContextObject&) = delete;
    ~ContextObject() { release(context); }
    cl_context context = nullptr;
};

template <class T>
T* make_in(cl_context context) {
    T* const object = make<T>();
    object->context = share(context);
    return object;
}

}  // namespace test_driver

struct _cl_command_queue : test_driver::ContextObject {
    bool out_of_order() const { return (properties & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE) != 0; }

    cl_device_id device = nullptr;
    cl_command_queue_properties properties = 0;
    std::set<cl_event> pending;
    cl_event blocker = nullptr;  // The pending command that all later ones wait for.
    bool broken = false;
};

struct _cl_sampler : test_driver::ContextObject {};

struct _cl_event : test_driver::ContextObject {
    using Callback = void(CL_CALLBACK*)(cl_event, cl_int, void*);
    ~_cl_event() { test_driver::release(queue); }

    cl_int status = CL_COMPLETE;
    cl_command_type type = CL_COMMAND_USER;
    cl_ulong start = 0, end = 0;  // Only under Control::launch_time.
    cl_command_queue queue = nullptr;
    std::vector<std::pair<Callback, void*>> callbacks;
    std::vector<std::pair<cl_event, bool>> dependants;  // And whether by their wait list, which passes a failure on.

    // Of a pending command.
    std::function<void()> work;
    std::vector<cl_event> waits;
    std::size_t outstanding = 0;
    bool wanted = true;  // It runs as soon as nothing is outstanding.
    bool doomed = false;
    int polls = 0;
};

struct _cl_mem : test_driver::ContextObject {
    ~_cl_mem() {
        if (resident) context->used_memory -= size;
        if (parent == nullptr) return;
        const auto own = std::find(parent->children.begin(), parent->children.end(), this);
        const auto overlaps = [&](cl_mem other) {
            return other->origin < origin + size && origin < other->origin + other->size;
        };
        if (std::any_of(own + 1, parent->children.end(), overlaps)) ++test_driver::control().sub_buffers_freed_early;
        parent->children.erase(own);
        test_driver::release(parent);
    }
    /// Takes the device's memory, if that has not happened yet.
    cl_int make_resident() {
        if (parent != nullptr) return parent->make_resident();
        if (!resident && context->used_memory + size > test_driver::control().memory_limit)
            return CL_MEM_OBJECT_ALLOCATION_FAILURE;
        context->used_memory += resident ? 0 : size;
        resident = true;
        return CL_SUCCESS;
    }

    std::vector<char> storage;
    char* bytes = nullptr;
    std::size_t size = 0;
    cl_mem_flags flags = 0;
    cl_mem parent = nullptr;
    std::size_t origin = 0;
    std::vector<cl_mem> children;  // The oldest first.
    bool resident = false;
};

struct _cl_program : test_driver::ContextObject {
    std::string source;
    bool from_binary = false;
    bool assembler_failed = false;
    bool has_argument_info = false;
};

struct _cl_kernel : test_driver::ContextObject {
    ~_cl_kernel() { test_driver::release(program); }

    cl_program program = nullptr;
    bool is_idle = false;  // See Control::has_parameterless_kernel.
    bool has_argument_info = false;
    bool has_opaque_types = false;
    cl_mem data = nullptr;  // Not retained, as in a real driver.
    int* shared_data = nullptr;
    std::vector<const void*> reached;
    int factor = 0;
};
// NOLINTEND(bugprone-reserved-identifier, readability-identifier-naming)
