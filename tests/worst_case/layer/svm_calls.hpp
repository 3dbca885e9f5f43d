#pragma once

// Shared virtual memory. It is PoCL's own, so mapping it moves nothing.

#include "calls.hpp"

namespace worst_case {

/// A block that clSVMAlloc has made. Kernels and launches point to it weakly, since clSVMFree waits for nothing.
struct SvmBlock {
    std::size_t size;
};

inline std::map<const char*, std::shared_ptr<SvmBlock>>& svm_blocks() {
    static auto* const by_address = new std::map<const char*, std::shared_ptr<SvmBlock>>;
    return *by_address;
}

inline std::shared_ptr<SvmBlock> svm_block_at(const void* pointer) {
    const auto* const address = static_cast<const char*>(pointer);
    auto found = svm_blocks().upper_bound(address);
    if (found == svm_blocks().begin()) return nullptr;
    --found;
    return address < found->first + found->second->size ? found->second : nullptr;
}

inline void* svm_allocate(cl_context context, cl_svm_mem_flags flags, std::size_t size, cl_uint alignment) {
    get<Context>(context);
    void* const pointer = pocl().clSVMAlloc(pocl().context, flags, size, alignment);
    if (pointer != nullptr) svm_blocks()[static_cast<char*>(pointer)] = std::make_shared<SvmBlock>(SvmBlock{size});
    return pointer;
}

inline void svm_free(cl_context context, void* pointer) {
    get<Context>(context);
    if (pointer == nullptr) return;
    if (svm_blocks().erase(static_cast<char*>(pointer)) == 0) return report_released("block of shared virtual memory");
    pocl().clSVMFree(pocl().context, pointer);
}

inline void svm_map(cl_command_queue queue, cl_bool blocking, cl_map_flags, void* pointer, std::size_t, cl_uint count,
                    const cl_event* waits, cl_event* event) {
    require(svm_block_at(pointer) != nullptr, CL_INVALID_VALUE);
    Command(queue, CL_COMMAND_SVM_MAP, {count, waits, event}).enqueue(nullptr, blocking);
}

inline void svm_unmap(cl_command_queue queue, void* pointer, cl_uint count, const cl_event* waits, cl_event* event) {
    require(svm_block_at(pointer) != nullptr, CL_INVALID_VALUE);
    Command(queue, CL_COMMAND_SVM_UNMAP, {count, waits, event}).enqueue(nullptr);
}

inline void add_svm_calls() {
    WORST_CASE_CALL(clSVMAlloc, svm_allocate);
    WORST_CASE_CALL(clSVMFree, svm_free);
    WORST_CASE_CALL(clEnqueueSVMMap, svm_map);
    WORST_CASE_CALL(clEnqueueSVMUnmap, svm_unmap);
}

}  // namespace worst_case
