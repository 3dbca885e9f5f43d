find_package(benchmark REQUIRED)
find_path(BOOST_COMPUTE_INCLUDE_DIR boost/compute/core.hpp REQUIRED)

add_executable(bench main.cpp launches.cpp transfers.cpp builds.cpp waits.cpp tuning.cpp)
target_link_libraries(bench PRIVATE clwrap::clwrap benchmark::benchmark)
target_include_directories(bench SYSTEM PRIVATE "${BOOST_COMPUTE_INCLUDE_DIR}")
target_compile_definitions(bench PRIVATE CLWRAP_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
set_target_properties(bench PROPERTIES UNITY_BUILD ON)

add_executable(launch_cost launch_cost.cpp)
target_link_libraries(launch_cost PRIVATE clwrap::clwrap)
