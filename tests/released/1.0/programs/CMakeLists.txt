add_executable(released_interface interface.cpp)
target_link_libraries(released_interface PRIVATE clwrap::clwrap)

add_executable(released_extras extras.cpp)
target_link_libraries(released_extras PRIVATE clwrap::clwrap)
clwrap_embed_kernels(released_extras kernels/first.cl)
clwrap_embed_kernels(released_extras NAME sums FILES kernels/values.cl kernels/second.cl
                     INCLUDE_DIRS kernels/headers HEADERS kernels/headers/hidden.h)
set_target_properties(released_extras PROPERTIES UNITY_BUILD ON)

# The OpenCL library is for CLHPP, which has no run-time loading.
find_package(OpenCL REQUIRED)
add_executable(released_single single.cpp)
target_link_libraries(released_single PRIVATE clwrap::dynamic OpenCL::OpenCL)
target_compile_options(released_single PRIVATE -fno-exceptions)
