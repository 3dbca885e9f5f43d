# The tests are in two tiers. The first has the label `quick`, and the target `quick_tests` builds its programs. The
# second has `slow` and `slow_tests`. A few tests have the label `drivers` instead, and run in drivers/matrix.sh. A plain
# build and a plain ctest do all.
include(catch.cmake)

file(GLOB suite_sources CONFIGURE_DEPENDS *_test.cpp */*_test.cpp)
list(FILTER suite_sources EXCLUDE REGEX "/(test_driver|drivers)/[^/]*$")
set(CLWRAP_SUITE_FILES "." CACHE STRING "A regular expression for the files that the suite is made of")
list(FILTER suite_sources INCLUDE REGEX "${CLWRAP_SUITE_FILES}")
if(CMAKE_CROSSCOMPILING AND WIN32)
    list(FILTER suite_sources EXCLUDE REGEX "/clhpp/[^/]*$")
    add_header_only_suite(header_only_suite ${suite_sources})
    add_executable(shipped packaging/shipped.cpp)
    target_link_libraries(shipped PRIVATE clwrap::dynamic)
    target_compile_options(shipped PRIVATE "SHELL:-include windows.h")
    return()
endif()

# Gives the label `tier` to each test that has been added since the last call, and makes the target that builds `ARGN`.
function(end_tier tier)
    get_directory_property(tests TESTS)
    foreach(test IN LISTS tests)
        get_test_property(${test} LABELS labels)
        if(NOT labels)
            set_tests_properties(${test} PROPERTIES LABELS ${tier})
        endif()
    endforeach()
    add_custom_target(${tier}_tests)
    foreach(target IN LISTS ARGN)
        if(TARGET ${target})
            add_dependencies(${tier}_tests ${target})
        endif()
    endforeach()
endfunction()

# A test that is the script tests/NAME.sh. `cost` is roughly its seconds; ctest starts the longest first.
function(add_script_test name cost)
    add_test(NAME ${name} COMMAND bash "${CMAKE_CURRENT_SOURCE_DIR}/${name}.sh")
    set_tests_properties(${name} PROPERTIES COST ${cost} ENVIRONMENT
                         "CXX=${CMAKE_CXX_COMPILER};CLWRAP_COMPILED_LIBRARY=$<TARGET_FILE:clwrap_implementation>")
endfunction()

# The first tier.

add_compiled_suite(suite ${suite_sources})
if(CLWRAP_SANITIZE STREQUAL "thread")
    # Of these parts, only a few files start threads.
    set(left_out "checker|program|rest")
    add_catch_test(suite/other_threads suite 60 "[#reuse_test]" "[#queues_test]" "[#endings_test]" "[#launch_mistakes_test]")
endif()
add_suite_tests(suite ${suite_sources})

# A device that shares the host's memory stages no transfer unless it is made to.
file_tags(tags "memory|ordering" ${suite_sources})
add_catch_test(suite/staged suite 25 ${tags})
set_tests_properties(suite/staged PROPERTIES ENVIRONMENT CLWRAP_STAGING=force DEPENDS "suite/memory;suite/ordering")

file(GLOB driver_calls CONFIGURE_DEPENDS test_driver/*_calls.cpp)
add_library(test_driver SHARED ${driver_calls})
target_include_directories(test_driver PRIVATE ${OpenCL_INCLUDE_DIR})
file(GLOB driver_sources CONFIGURE_DEPENDS test_driver/*_test.cpp)
add_compiled_suite(driver_suite ${driver_sources} test_driver/allocation_count.cpp)
set_source_files_properties(test_driver/allocation_count.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON SKIP_PRECOMPILE_HEADERS ON)
if(CLWRAP_SANITIZE STREQUAL "thread")
    target_compile_definitions(driver_suite_objects PRIVATE CLWRAP_TEST_THREAD_SANITIZER)
endif()
include(released/1.0/stored/embed.cmake)
embed_released_kernels(driver_suite_objects)
target_link_libraries(driver_suite_objects PUBLIC test_driver)

# The loader is pointed at a folder that lists the test driver alone.
file(GENERATE OUTPUT vendors/test_driver.icd CONTENT "$<TARGET_FILE:test_driver>\n")
function(add_driver_test name)
    add_test(NAME ${name} COMMAND "${CMAKE_COMMAND}" -E env --unset=OCL_ICD_FILENAMES --unset=CLWRAP_DEVICE
             "OCL_ICD_VENDORS=${CMAKE_CURRENT_BINARY_DIR}/vendors/" OCL_ICD_PLATFORM_SORT=none MALLOC_PERTURB_=165 $<TARGET_FILE:${name}>)
    set_tests_properties(${name} PROPERTIES COST 20)
endfunction()
add_driver_test(driver_suite)

add_executable(scenarios process/scenarios.cpp)
target_link_libraries(scenarios PRIVATE clwrap::compiled)
add_test(NAME process COMMAND bash "${CMAKE_CURRENT_SOURCE_DIR}/process/check.sh" $<TARGET_FILE:scenarios>)
set_tests_properties(process PROPERTIES COST 15)
include(device/tests.cmake)
if(CLWRAP_SANITIZE)
    end_tier(quick suite driver_suite scenarios first_contexts)
    return()
endif()

include(worst_case/tests.cmake)
if(TARGET worst_case)
    # Each of these two runs much of the suite again.
    set_tests_properties(worst_case/suite worst_case/suite/user_events PROPERTIES LABELS drivers)
endif()
include(released/tests.cmake)
add_test(NAME single_header_is_current COMMAND "${CMAKE_COMMAND}" -Dcheck=ON -P "${PROJECT_SOURCE_DIR}/cmake/single_header.cmake")
add_test(NAME manual/reference_is_current COMMAND "${CMAKE_COMMAND}" -Dcheck=ON -P "${PROJECT_SOURCE_DIR}/cmake/reference.cmake")
add_script_test(manual/reference 1)
end_tier(quick suite driver_suite scenarios first_contexts worst_case_suite released_readme released_interface
         released_extras released_additions released_order_and_checks)

# The second tier.

if(NOT CMAKE_CXX_FLAGS MATCHES --coverage)
    include(optimized.cmake)
endif()
add_released_header_only_tests()
include(applications/tests.cmake)
include(manual/tests.cmake)
include(debugger/tests.cmake)
include(planted/tests.cmake)
add_script_test(packaging/consumers 150)
add_script_test(packaging/shipping 60)
add_script_test(packaging/weight 30)
add_script_test(packaging/embedding 40)
add_script_test(compile/refusals 40)
add_script_test(clhpp/configurations 40)
add_script_test(clhpp/newer_headers 5)
add_script_test(compile/optimization 2)
if(CLWRAP_BUILD_EXAMPLES)
    include(examples/tests.cmake)
    get_directory_property(examples DIRECTORY "${PROJECT_SOURCE_DIR}/examples" BUILDSYSTEM_TARGETS)
endif()
include(libraries/tests.cmake)
end_tier(slow header_only_suite optimized_suite optimized_driver_suite released_interface released_single host embedded
         manual_snippets planted other_libraries suite ${examples})

# For drivers/simulator.sh.
add_compiled_suite(simulator_suite drivers/simulator_test.cpp)
set_target_properties(simulator_suite simulator_suite_objects PROPERTIES EXCLUDE_FROM_ALL ON)
