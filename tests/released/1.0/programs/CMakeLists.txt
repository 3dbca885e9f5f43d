# These share the implementation that is compiled once, which saves time and changes nothing in them.
foreach(program readme interface extras)
    add_executable(released_${program} ${program}.cpp)
    target_link_libraries(released_${program} PRIVATE clwrap::compiled)
endforeach()
clwrap_embed_kernels(released_extras kernels/first.cl)
clwrap_embed_kernels(released_extras NAME sums FILES kernels/values.cl kernels/second.cl
                     INCLUDE_DIRS kernels/headers HEADERS kernels/headers/hidden.h)
set_target_properties(released_extras PROPERTIES UNITY_BUILD ON)

# The OpenCL library is for CLHPP, which has no run-time loading.
find_package(OpenCL REQUIRED)
add_executable(released_single single.cpp)
target_link_libraries(released_single PRIVATE clwrap::dynamic OpenCL::OpenCL)
target_compile_options(released_single PRIVATE -fno-exceptions)
