# A cross build cannot use the system's Catch2 package, and is given its header instead.
if(CMAKE_CROSSCOMPILING)
    add_library(Catch2::Catch2 INTERFACE IMPORTED)
else()
    find_package(Catch2 REQUIRED)
endif()
find_package(Eigen3 QUIET NO_MODULE)

add_library(test_main STATIC support/main.cpp)
target_include_directories(test_main PUBLIC .)
target_link_libraries(test_main PUBLIC Catch2::Catch2)
target_compile_definitions(test_main PUBLIC CLWRAP_SOURCE_DIR="${PROJECT_SOURCE_DIR}")

# Each translation unit compiles all of the library, so the files of a test program are compiled together.
function(add_test_program name)
    add_executable(${name} ${ARGN})
    target_link_libraries(${name} PRIVATE test_main clwrap::clwrap)
    set_target_properties(${name} PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 11)
    if(TARGET Eigen3::Eigen)
        target_link_libraries(${name} PRIVATE Eigen3::Eigen)
        target_compile_definitions(${name} PRIVATE CLWRAP_TEST_EIGEN)
        target_include_directories(${name} SYSTEM PRIVATE ${EIGEN3_INCLUDE_DIRS})
    endif()
endfunction()

file(GLOB suite_sources CONFIGURE_DEPENDS tune_test.cpp base/*_test.cpp device/*_test.cpp observe/*_test.cpp
     runtime/*_test.cpp memory/*_test.cpp kernel/*_test.cpp program/*_test.cpp mistakes/*_test.cpp)
add_test_program(suite ${suite_sources})
add_test(NAME suite COMMAND suite)
if(CMAKE_CROSSCOMPILING)
    add_executable(shipped packaging/shipped.cpp)
    target_link_libraries(shipped PRIVATE clwrap::dynamic)
    target_compile_options(shipped PRIVATE "SHELL:-include windows.h")
    return()
endif()

# The loader is pointed at a folder that lists the test driver alone.
add_library(test_driver SHARED test_driver/platform_calls.cpp test_driver/memory_calls.cpp test_driver/program_calls.cpp)
target_include_directories(test_driver PRIVATE ${OpenCL_INCLUDE_DIR})
file(GENERATE OUTPUT vendors/test_driver.icd CONTENT "$<TARGET_FILE:test_driver>\n")
file(GLOB driver_sources CONFIGURE_DEPENDS test_driver/*_test.cpp)
add_test_program(driver_suite ${driver_sources} test_driver/allocation_count.cpp)
set_source_files_properties(test_driver/allocation_count.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
target_link_libraries(driver_suite PRIVATE test_driver)
add_test(NAME driver_suite COMMAND "${CMAKE_COMMAND}" -E env --unset=OCL_ICD_FILENAMES --unset=CLWRAP_DEVICE
         "OCL_ICD_VENDORS=${CMAKE_CURRENT_BINARY_DIR}/vendors/" OCL_ICD_PLATFORM_SORT=none $<TARGET_FILE:driver_suite>)

add_executable(scenarios process/scenarios.cpp)
target_link_libraries(scenarios PRIVATE clwrap::clwrap)
add_test(NAME process COMMAND bash "${CMAKE_CURRENT_SOURCE_DIR}/process/check.sh" $<TARGET_FILE:scenarios>)
if(CLWRAP_SANITIZE)
    return()
endif()

# The same suite, with headers that lead to the single one in front of the real ones.
foreach(header clwrap tune)
    file(GENERATE OUTPUT single/clwrap/${header}.hpp CONTENT "#include <single/clwrap.hpp>\n")
endforeach()
add_test_program(single_header_suite ${suite_sources})
target_include_directories(single_header_suite BEFORE PRIVATE "${CMAKE_CURRENT_BINARY_DIR}/single")
add_test(NAME single_header_suite COMMAND single_header_suite)
set_tests_properties(single_header_suite PROPERTIES DEPENDS suite)
add_test(NAME single_header_is_current COMMAND "${CMAKE_COMMAND}" -Dcheck=ON -P "${PROJECT_SOURCE_DIR}/cmake/single_header.cmake")

add_executable(clhpp_suite clhpp/oracle_test.cpp)
target_link_libraries(clhpp_suite PRIVATE test_main clwrap::clwrap)
add_test(NAME clhpp_suite COMMAND clhpp_suite)

foreach(script packaging/consumers packaging/embedding packaging/shipping compile/headers compile/refusals clhpp/configurations)
    add_test(NAME ${script} COMMAND bash "${CMAKE_CURRENT_SOURCE_DIR}/${script}.sh")
    set_tests_properties(${script} PROPERTIES ENVIRONMENT "CXX=${CMAKE_CXX_COMPILER}")
endforeach()

if(CLWRAP_BUILD_EXAMPLES)
    include(examples/tests.cmake)
    include(manual/tests.cmake)
endif()
