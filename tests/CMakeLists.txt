# A cross build cannot use the system's Catch2 package, and is given its header instead.
if(CMAKE_CROSSCOMPILING)
    add_library(Catch2::Catch2 INTERFACE IMPORTED)
else()
    find_package(Catch2 REQUIRED)
endif()
find_package(Eigen3 QUIET NO_MODULE)

# Only some packages of Catch2 2 have its main() ready-built, which takes a quarter of a minute to compile.
add_library(test_main INTERFACE)
if(TARGET Catch2::Catch2WithMain)
    target_link_libraries(test_main INTERFACE Catch2::Catch2WithMain)
else()
    add_library(catch_main STATIC support/main.cpp)
    target_include_directories(catch_main PRIVATE .)
    target_link_libraries(catch_main PUBLIC Catch2::Catch2)
    target_link_libraries(test_main INTERFACE catch_main)
endif()
target_include_directories(test_main INTERFACE .)
target_compile_definitions(test_main INTERFACE CLWRAP_SOURCE_DIR="${PROJECT_SOURCE_DIR}" CATCH_CONFIG_FAST_COMPILE)
if(TARGET Eigen3::Eigen)
    target_compile_definitions(test_main INTERFACE CLWRAP_TEST_EIGEN)
    target_include_directories(test_main SYSTEM INTERFACE ${EIGEN3_INCLUDE_DIRS})
endif()

# Catch2's header takes seconds to compile, so the files of a test program are compiled in a few large units.
function(add_test_program name library)
    add_executable(${name} ${ARGN})
    target_link_libraries(${name} PRIVATE test_main ${library})
    set_target_properties(${name} PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
endfunction()

set(folders base checker device everyday kernel memory mistakes observe program runtime)
list(TRANSFORM folders APPEND "/*_test.cpp" OUTPUT_VARIABLE patterns)
file(GLOB suite_sources CONFIGURE_DEPENDS tune_test.cpp ${patterns})
set(public_sources ${suite_sources})
list(FILTER public_sources EXCLUDE REGEX "_internals_test.cpp$")

# The suite is header-only. Headers that lead to the single one stand in front of the real ones, except for sanitizers
# and coverage, whose reports should name the real files.
foreach(header clwrap tune)
    file(GENERATE OUTPUT single/clwrap/${header}.hpp CONTENT "#include <single/clwrap.hpp>\n")
endforeach()
add_test_program(suite clwrap::clwrap ${suite_sources})
add_test(NAME suite COMMAND suite)
if(CMAKE_CROSSCOMPILING)
    add_executable(shipped packaging/shipped.cpp)
    target_link_libraries(shipped PRIVATE clwrap::dynamic)
    target_compile_options(shipped PRIVATE "SHELL:-include windows.h")
    return()
endif()

# The loader is pointed at a folder that lists the test driver alone.
file(GLOB driver_calls CONFIGURE_DEPENDS test_driver/*_calls.cpp)
add_library(test_driver SHARED ${driver_calls})
target_include_directories(test_driver PRIVATE ${OpenCL_INCLUDE_DIR})
file(GENERATE OUTPUT vendors/test_driver.icd CONTENT "$<TARGET_FILE:test_driver>\n")
file(GLOB driver_sources CONFIGURE_DEPENDS test_driver/*_test.cpp)
add_test_program(driver_suite clwrap::compiled ${driver_sources} test_driver/allocation_count.cpp)
set_source_files_properties(test_driver/allocation_count.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
target_link_libraries(driver_suite PRIVATE test_driver)
add_test(NAME driver_suite COMMAND "${CMAKE_COMMAND}" -E env --unset=OCL_ICD_FILENAMES --unset=CLWRAP_DEVICE
         "OCL_ICD_VENDORS=${CMAKE_CURRENT_BINARY_DIR}/vendors/" OCL_ICD_PLATFORM_SORT=none $<TARGET_FILE:driver_suite>)
include(released/tests.cmake)

add_executable(scenarios process/scenarios.cpp)
target_link_libraries(scenarios PRIVATE clwrap::compiled)
add_test(NAME process COMMAND bash "${CMAKE_CURRENT_SOURCE_DIR}/process/check.sh" $<TARGET_FILE:scenarios>)
if(CLWRAP_SANITIZE)
    return()
endif()
if(NOT CMAKE_CXX_FLAGS MATCHES --coverage)
    target_include_directories(suite BEFORE PRIVATE "${CMAKE_CURRENT_BINARY_DIR}/single")
endif()
add_test(NAME single_header_is_current COMMAND "${CMAKE_COMMAND}" -Dcheck=ON -P "${PROJECT_SOURCE_DIR}/cmake/single_header.cmake")

# The same suite compiled once, but for the few tests that reach into the implementation.
add_test_program(compiled_suite clwrap::compiled ${public_sources} clhpp/oracle_test.cpp)
set_source_files_properties(clhpp/oracle_test.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
add_test(NAME compiled_suite COMMAND compiled_suite)
# It finds the kernels of the first in the driver's cache.
set_tests_properties(compiled_suite PROPERTIES DEPENDS suite)
set_tests_properties(suite PROPERTIES COST 1000)

include(applications/tests.cmake)
foreach(script packaging/consumers packaging/embedding packaging/shipping compile/refusals clhpp/configurations)
    add_test(NAME ${script} COMMAND bash "${CMAKE_CURRENT_SOURCE_DIR}/${script}.sh")
    set_tests_properties(${script} PROPERTIES ENVIRONMENT
                         "CXX=${CMAKE_CXX_COMPILER};CLWRAP_COMPILED_LIBRARY=$<TARGET_FILE:clwrap_implementation>")
endforeach()

if(CLWRAP_BUILD_EXAMPLES)
    include(examples/tests.cmake)
    include(manual/tests.cmake)
endif()
