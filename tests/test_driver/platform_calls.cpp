// The entry points for the loader, and platforms, devices, contexts, queues and events.
#include <array>

#include "commands.hpp"

namespace test_driver {
namespace {

struct Hardware {
    Hardware() {
        for (std::size_t i = 0; i < 4; ++i) {
            devices[i].platform = &platforms[1];
            devices[i].index = i;
        }
        twin.platform = &platforms[2];
    }
    _cl_platform_id platforms[3];
    _cl_device_id devices[4];
    _cl_device_id twin;
};

Hardware& hardware() {
    static Hardware all;
    return all;
}

void(CL_CALLBACK* newest_callback)(const char*, const void*, std::size_t, void*) = nullptr;
void* newest_callback_data = nullptr;

template <class T>
cl_int list(const std::vector<T>& all, cl_uint room, T* first, cl_uint* count) {
    if (count != nullptr) *count = static_cast<cl_uint>(all.size());
    if (first != nullptr) std::copy_n(all.begin(), std::min<std::size_t>(room, all.size()), first);
    return CL_SUCCESS;
}

cl_int get_platforms(cl_uint room, cl_platform_id* first, cl_uint* count) {
    return list<cl_platform_id>({&hardware().platforms[0], &hardware().platforms[1], &hardware().platforms[2]}, room,
                                first, count);
}

cl_int get_platform_info(cl_platform_id platform, cl_platform_info name, std::size_t room, void* value,
                         std::size_t* needed) {
    const Answer answer{room, value, needed};
    const char* const names[] = {"First platform", control().platform_name.c_str(), "Twin platform"};
    switch (name) {
        case CL_PLATFORM_NAME: return answer.text(names[platform - hardware().platforms]);
        case CL_PLATFORM_VERSION: return answer.text(control().platform_version);
        case CL_PLATFORM_VENDOR: return answer.text(control().vendor);
        case CL_PLATFORM_EXTENSIONS: return answer.text("cl_khr_icd");
        default: return answer.text("test");
    }
}

cl_int get_devices(cl_platform_id platform, cl_device_type type, cl_uint room, cl_device_id* first, cl_uint* count) {
    if (const cl_int code = enter("clGetDeviceIDs")) return code;
    if (platform == &hardware().platforms[0] && control().first_platform_fails) return CL_OUT_OF_HOST_MEMORY;
    constexpr std::size_t counts[] = {0, 1, 2, 4};
    std::vector<cl_device_id> all;
    for (std::size_t i = 0; platform == &hardware().platforms[1] && i < counts[static_cast<int>(control().devices)];
         ++i)
        all.push_back(&hardware().devices[i]);
    if (platform == &hardware().platforms[2] && control().twin_lists_first_device) all.push_back(&hardware().twin);
    return all.empty() || type == CL_DEVICE_TYPE_CUSTOM ? CL_DEVICE_NOT_FOUND : list(all, room, first, count);
}

bool has_extension(const char* name) { return control().more_extensions.find(name) != std::string::npos; }

cl_int get_uuid(cl_device_id device, const Answer& answer) {
    std::vector<unsigned char> uuid = control().uuid;
    if (uuid.empty()) return answer(std::array<std::size_t, 2>{1, device->index});
    uuid.back() = static_cast<unsigned char>(uuid.back() + device->index);
    return answer.bytes(uuid.data(), uuid.size());
}

cl_int get_pci_info(cl_device_id device, cl_device_info name, const Answer& answer) {
    constexpr cl_device_info khronos = 0x410F, nvidia_bus = 0x4008, nvidia_slot = 0x4009, nvidia_domain = 0x400A,
                             amd = 0x4037;
    const cl_uint bus = 0x3B + static_cast<cl_uint>(device->index), slot = 0x1C, function = 5;
    if (has_extension("cl_khr_pci_bus_info") && name == khronos)
        return answer(std::array<cl_uint, 4>{control().pci_domain, bus, slot, function});
    if (has_extension("cl_nv_device_attribute_query")) {
        if (name == nvidia_bus) return answer(bus);
        if (name == nvidia_slot) return answer(slot << 3 | function);
        // Older drivers do not tell the domain.
        if (name == nvidia_domain && control().pci_domain != 0) return answer(control().pci_domain);
    }
    if (has_extension("cl_amd_device_attribute_query") && name == amd) {
        struct {
            cl_uint kind;
            cl_uchar unused[17], bus, slot, function;
        } const topology{1, {}, static_cast<cl_uchar>(bus), slot, function};
        return answer(topology);
    }
    return CL_INVALID_VALUE;
}

cl_int get_device_info(cl_device_id device, cl_device_info name, std::size_t room, void* value, std::size_t* needed) {
    const Answer answer{room, value, needed};
    constexpr cl_device_type types[] = {CL_DEVICE_TYPE_CPU, CL_DEVICE_TYPE_ACCELERATOR, CL_DEVICE_TYPE_GPU,
                                        CL_DEVICE_TYPE_GPU};
    constexpr const char* names[] = {"Test CPU", "Test accelerator", "Test integrated GPU", "Test GPU"};
    const bool two_gpus = control().devices == Control::Devices::two_gpus;
    const std::size_t kind = two_gpus ? 3 : device->index;
    switch (name) {
        case CL_DEVICE_NAME:
            return answer.text(std::string(names[kind]) + (!two_gpus || control().gpus_share_a_name ? ""
                                                           : device->index == 0                     ? " A"
                                                                                                    : " B"));
        case CL_DEVICE_VENDOR: return answer.text(control().vendor);
        case CL_DEVICE_VERSION: return answer.text(control().version);
        case CL_DRIVER_VERSION: return answer.text(control().driver_version);
        case CL_DEVICE_EXTENSIONS: return answer.text("cl_khr_icd  cl_khr_device_uuid " + control().more_extensions);
        case CL_DEVICE_UUID_KHR: return get_uuid(device, answer);
        case CL_DEVICE_PLATFORM: return answer(device->platform);
        case CL_DEVICE_TYPE: return answer(types[kind]);
        case CL_DEVICE_HOST_UNIFIED_MEMORY: return answer(cl_uint{kind != 3});
        case CL_DEVICE_AVAILABLE:
        case CL_DEVICE_IMAGE_SUPPORT:
        case CL_DEVICE_MAX_COMPUTE_UNITS: return answer(cl_uint{1});
        case CL_DEVICE_MEM_BASE_ADDR_ALIGN: return answer(cl_uint{128});
        case CL_DEVICE_GLOBAL_MEM_SIZE:
        case CL_DEVICE_MAX_MEM_ALLOC_SIZE:
        case CL_DEVICE_LOCAL_MEM_SIZE: return answer(cl_ulong{1} << 30);
        case CL_DEVICE_IMAGE2D_MAX_WIDTH:
        case CL_DEVICE_MAX_WORK_GROUP_SIZE: return answer(std::size_t{256});
        case CL_DEVICE_MAX_WORK_ITEM_SIZES:
            return answer(std::array<std::size_t, 3>{control().max_items_in_a_row, 256, 64});
        case CL_DEVICE_QUEUE_PROPERTIES:
            return answer(cl_ulong{control().has_profiling ? CL_QUEUE_PROFILING_ENABLE : 0U} |
                          (control().has_out_of_order_queues ? CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE : 0U));
        case CL_DEVICE_SVM_CAPABILITIES:
            return control().has_svm
                       ? answer(cl_ulong{CL_DEVICE_SVM_COARSE_GRAIN_BUFFER | CL_DEVICE_SVM_FINE_GRAIN_BUFFER})
                       : CL_INVALID_VALUE;
        case CL_DEVICE_PARTITION_PROPERTIES: return answer(cl_device_partition_property{0});
        default: return get_pci_info(device, name, answer);
    }
}

cl_context create_context(const cl_context_properties* properties, cl_uint count, const cl_device_id* devices,
                          decltype(newest_callback) callback, void* data, cl_int* code) {
    if (!succeeds(enter("clCreateContext"), code)) return nullptr;
    auto* const context = make<_cl_context>();
    context->devices.assign(devices, devices + count);
    for (; *properties != 0; properties += 2)
        control().context_properties.insert(control().context_properties.end(), properties, properties + 2);
    newest_callback = callback;
    newest_callback_data = data;
    return context;
}

cl_command_queue create_queue(cl_context context, cl_device_id device, cl_command_queue_properties properties,
                              cl_int* code) {
    const bool is_supported = control().has_profiling || (properties & CL_QUEUE_PROFILING_ENABLE) == 0;
    if (!succeeds(is_supported ? enter("clCreateCommandQueue") : CL_INVALID_QUEUE_PROPERTIES, code)) return nullptr;
    auto* const queue = make_in<_cl_command_queue>(context);
    queue->device = device;
    queue->properties = properties;
    ++control().queues_made;
    return queue;
}

cl_command_queue create_queue_with_properties(cl_context context, cl_device_id device, const cl_bitfield* properties,
                                              cl_int* code) {
    cl_command_queue_properties bits = 0;
    control().queue_properties.clear();
    for (; *properties != 0; properties += 2) {
        control().queue_properties.insert(control().queue_properties.end(), properties, properties + 2);
        if (*properties == CL_QUEUE_PROPERTIES) {
            bits = properties[1];
        } else if (*properties != CL_QUEUE_PRIORITY_KHR && *properties != CL_QUEUE_THROTTLE_KHR) {
            succeeds(CL_INVALID_VALUE, code);
            return nullptr;
        }
    }
    return create_queue(context, device, bits, code);
}

void* get_extension_function(cl_platform_id /*platform*/, const char* name) {
    const bool offered =
        has_extension("cl_khr_create_command_queue") && std::strcmp(name, "clCreateCommandQueueWithPropertiesKHR") == 0;
    return offered ? reinterpret_cast<void*>(create_queue_with_properties) : nullptr;
}

cl_int get_queue_info(cl_command_queue queue, cl_command_queue_info name, std::size_t room, void* value,
                      std::size_t* needed) {
    const Answer answer{room, value, needed};
    switch (name) {
        case CL_QUEUE_CONTEXT: return answer(queue->context);
        case CL_QUEUE_DEVICE: return answer(queue->device);
        case CL_QUEUE_PROPERTIES: return answer(queue->properties);
        default: return CL_INVALID_VALUE;
    }
}

cl_int get_event_info(cl_event event, cl_event_info name, std::size_t room, void* value, std::size_t* needed) {
    constexpr int polls_that_count_as_a_wait = 20;
    const Answer answer{room, value, needed};
    switch (name) {
        case CL_EVENT_CONTEXT: return answer(event->context);
        case CL_EVENT_COMMAND_QUEUE: return answer(event->queue);
        case CL_EVENT_REFERENCE_COUNT: return answer(static_cast<cl_uint>(event->references));
        case CL_EVENT_COMMAND_TYPE: return answer(event->type);
        case CL_EVENT_COMMAND_EXECUTION_STATUS:
            if (!event->wanted && ++event->polls == polls_that_count_as_a_wait) wait_for(event);
            return answer(event->status);
        default: return CL_INVALID_VALUE;
    }
}

template <cl_command_type type>
cl_int join_events(cl_command_queue queue, cl_uint count, const cl_event* waits, cl_event* event) {
    if (const cl_int code = enter("marker")) return code;
    return submit({queue, count, waits, event, CL_FALSE, type}, [] {});
}

void add_event_calls(cl_icd_dispatch& table) {
    table.clCreateUserEvent = [](cl_context context, cl_int* code) -> cl_event {
        if (!succeeds(enter("clCreateUserEvent"), code)) return nullptr;
        auto* const event = make_in<_cl_event>(context);
        event->status = CL_SUBMITTED;
        return event;
    };
    table.clSetUserEventStatus = [](cl_event event, cl_int status) {
        if (const cl_int code = enter("clSetUserEventStatus")) return code;
        if (has_ended(event)) return CL_INVALID_OPERATION;
        event->status = status;
        announce_end(share(event));
        return CL_SUCCESS;
    };
    table.clGetEventInfo = get_event_info;
    table.clGetEventProfilingInfo = [](cl_event event, cl_profiling_info name, std::size_t room, void* value,
                                       std::size_t* needed) {
        if (event->end != 0) {
            if (event->status != CL_COMPLETE) return CL_PROFILING_INFO_NOT_AVAILABLE;
            return Answer{room, value, needed}(name == CL_PROFILING_COMMAND_END ? event->end : event->start);
        }
        const cl_ulong end = CL_PROFILING_COMMAND_START + control().nanoseconds_per_command;
        return Answer{room, value, needed}(name == CL_PROFILING_COMMAND_END ? end : cl_ulong{name});
    };
    table.clSetEventCallback = [](cl_event event, cl_int, _cl_event::Callback callback, void* data) {
        if (const cl_int code = enter("clSetEventCallback")) return code;
        event->callbacks.emplace_back(callback, data);
        if (has_ended(event)) announce_end(share(event));
        return CL_SUCCESS;
    };
    table.clWaitForEvents = [](cl_uint count, const cl_event* events) {
        control().wait_list_entries += static_cast<long>(count);
        cl_int code = enter("clWaitForEvents");
        for (cl_uint i = 0; i < count && code == CL_SUCCESS; ++i) code = wait_for(events[i]);
        return code;
    };
    table.clEnqueueMarkerWithWaitList = join_events<CL_COMMAND_MARKER>;
    table.clEnqueueBarrierWithWaitList = join_events<CL_COMMAND_BARRIER>;
    table.clRetainEvent = retain;
    table.clReleaseEvent = release;
}

}  // namespace

Control& control() {
    static auto* const state = new Control;
    return *state;
}

void notify(const char* message) {
    if (newest_callback != nullptr) newest_callback(message, nullptr, 0, newest_callback_data);
}

void add_platform_calls(cl_icd_dispatch& table) {
    table.clGetPlatformIDs = get_platforms;
    table.clGetPlatformInfo = get_platform_info;
    table.clGetExtensionFunctionAddressForPlatform = get_extension_function;
    table.clGetDeviceIDs = get_devices;
    table.clGetDeviceInfo = get_device_info;
    table.clCreateContext = create_context;
    table.clRetainContext = retain;
    table.clReleaseContext = release;
    table.clRetainDevice = table.clReleaseDevice = [](cl_device_id) { return CL_SUCCESS; };
    table.clGetContextInfo = [](cl_context context, cl_context_info name, std::size_t room, void* value,
                                std::size_t* needed) {
        if (name != CL_CONTEXT_DEVICES) return CL_INVALID_VALUE;
        return Answer{room, value, needed}.bytes(context->devices.data(),
                                                 context->devices.size() * sizeof(cl_device_id));
    };
    table.clCreateCommandQueue = create_queue;
    table.clCreateCommandQueueWithProperties = create_queue_with_properties;
    table.clGetCommandQueueInfo = get_queue_info;
    table.clSetCommandQueueProperty = [](cl_command_queue queue, cl_bitfield bits, cl_bool on, cl_bitfield*) {
        const cl_int code = enter("clSetCommandQueueProperty");
        if (code == CL_SUCCESS)
            queue->properties = on == CL_TRUE ? queue->properties | bits : queue->properties & ~bits;
        return code;
    };

    table.clFlush = [](cl_command_queue) { return enter("clFinish"); };
    table.clFinish = [](cl_command_queue queue) {
        const cl_int code = enter("clFinish");
        return code != CL_SUCCESS ? code : finish(queue);
    };
    table.clRetainCommandQueue = retain;
    table.clReleaseCommandQueue = release;
    add_event_calls(table);
}

cl_icd_dispatch* dispatch_table() {
    static cl_icd_dispatch table = [] {
        cl_icd_dispatch calls{};
        add_platform_calls(calls);
        add_memory_calls(calls);
        add_program_calls(calls);
        return calls;
    }();
    return &table;
}

}  // namespace test_driver

extern "C" void* clGetExtensionFunctionAddress(const char* name) {
    if (std::strcmp(name, "clIcdGetPlatformIDsKHR") == 0) return reinterpret_cast<void*>(test_driver::get_platforms);
    return std::strcmp(name, "clGetPlatformInfo") == 0 ? reinterpret_cast<void*>(test_driver::get_platform_info)
                                                       : nullptr;
}
