find_package(benchmark REQUIRED)
find_path(BOOST_COMPUTE_INCLUDE_DIR boost/compute/core.hpp REQUIRED)

add_library(bench_main OBJECT main.cpp)
target_link_libraries(bench_main PUBLIC clwrap::compiled benchmark::benchmark)
target_compile_definitions(bench_main PUBLIC CLWRAP_SOURCE_DIR="${PROJECT_SOURCE_DIR}")

foreach(part launches workloads sizes transfers builds checker waits tuner)
    add_executable(bench_${part} ${part}.cpp)
    target_link_libraries(bench_${part} PRIVATE bench_main)
endforeach()
target_include_directories(bench_launches SYSTEM PRIVATE "${BOOST_COMPUTE_INCLUDE_DIR}")

add_executable(launch_cost_header_only launch_cost.cpp)
target_link_libraries(launch_cost_header_only PRIVATE clwrap::clwrap)
add_executable(launch_cost_compiled launch_cost.cpp)
target_link_libraries(launch_cost_compiled PRIVATE clwrap::compiled)
