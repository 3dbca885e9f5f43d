find_package(benchmark REQUIRED)
find_path(BOOST_COMPUTE_INCLUDE_DIR boost/compute/core.hpp REQUIRED)

add_library(bench_main OBJECT main.cpp)
target_link_libraries(bench_main PUBLIC clwrap::compiled benchmark::benchmark)
target_compile_definitions(bench_main PUBLIC CLWRAP_SOURCE_DIR="${PROJECT_SOURCE_DIR}")

# Each file is a part with a program of its own, but for these.
file(GLOB parts CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" *.cpp)
list(TRANSFORM parts REPLACE "\\.cpp$" "")
list(REMOVE_ITEM parts main launch_cost launch_and_read saxpy_clhpp)
foreach(part IN LISTS parts)
    add_executable(bench_${part} ${part}.cpp)
    target_link_libraries(bench_${part} PRIVATE bench_main)
endforeach()
target_include_directories(bench_launches SYSTEM PRIVATE "${BOOST_COMPUTE_INCLUDE_DIR}")

add_executable(launch_cost_header_only launch_cost.cpp)
target_link_libraries(launch_cost_header_only PRIVATE clwrap::clwrap)
add_executable(launch_cost_compiled launch_cost.cpp)
target_link_libraries(launch_cost_compiled PRIVATE clwrap::compiled)
