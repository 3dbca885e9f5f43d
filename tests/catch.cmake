# How files of Catch2 tests become programs, and those become tests of ctest.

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
    target_include_directories(test_main SYSTEM INTERFACE "$<TARGET_PROPERTY:Eigen3::Eigen,INTERFACE_INCLUDE_DIRECTORIES>")
endif()

# Writes NAME.cpp in the build folder: `preamble`, and then an #include of each further argument.
function(write_unit name preamble)
    list(TRANSFORM ARGN REPLACE ".+" "#include \"\\0\"\n")
    string(JOIN "" content "${preamble}" ${ARGN})
    file(GENERATE OUTPUT "${CMAKE_CURRENT_BINARY_DIR}/${name}.cpp" CONTENT "${content}")
endfunction()

# The precompiled header of every suite that has clwrap compiled once.
write_unit(test_headers "")
add_library(test_headers OBJECT "${CMAKE_CURRENT_BINARY_DIR}/test_headers.cpp")
target_link_libraries(test_headers PUBLIC test_main clwrap::clwrap)
target_compile_definitions(test_headers PUBLIC CLWRAP_COMPILED)
target_precompile_headers(test_headers PRIVATE support/support.hpp)
set_target_properties(test_headers PROPERTIES EXCLUDE_FROM_ALL ON)

# The program `name`, with clwrap compiled once. The tests that use only the interface are the target NAME_objects, which
# other programs can link too. Those that reach into the implementation are compiled in one unit with it.
function(add_compiled_suite name)
    set(public ${ARGN})
    set(internal ${ARGN})
    list(FILTER public EXCLUDE REGEX "_internals_test.cpp$")
    list(FILTER internal INCLUDE REGEX "_internals_test.cpp$")

    add_library(${name}_objects OBJECT ${public})
    target_link_libraries(${name}_objects PUBLIC test_main clwrap::clwrap)
    target_compile_definitions(${name}_objects PUBLIC CLWRAP_COMPILED)
    # Each unit instantiates much the same templates, so there are only a few.
    set_target_properties(${name}_objects PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 24)
    target_precompile_headers(${name}_objects REUSE_FROM test_headers)

    add_executable(${name})
    target_link_libraries(${name} PRIVATE ${name}_objects)
    if(internal)
        write_unit(${name}_internals "#define CLWRAP_IMPLEMENTATION\n" ${internal})
        target_sources(${name} PRIVATE "${CMAKE_CURRENT_BINARY_DIR}/${name}_internals.cpp")
    else()
        target_link_libraries(${name} PRIVATE clwrap::compiled)
    endif()
endfunction()

# The program `name`, from one unit with the single header. Whatever the optimisation of clwrap and its templates, the
# tests' own functions get none: they are mostly Catch2's macros, which take minutes to optimise.
function(add_header_only_suite name)
    foreach(header clwrap tune)
        file(GENERATE OUTPUT single/clwrap/${header}.hpp CONTENT "#include <single/clwrap.hpp>\n")
    endforeach()
    write_unit(${name} [[
#include "support/support.hpp"
#ifdef __clang__
#pragma clang optimize off
#else
#pragma GCC optimize("O0")
#endif
]] ${ARGN})
    add_executable(${name} "${CMAKE_CURRENT_BINARY_DIR}/${name}.cpp")
    target_link_libraries(${name} PRIVATE test_main clwrap::clwrap)
    target_include_directories(${name} BEFORE PRIVATE "${CMAKE_CURRENT_BINARY_DIR}/single")
endfunction()

# Sets `result` to the tags of the files that follow and lie in a folder that matches `folder`. With the option -#, Catch2
# tags each test with its file's name.
function(file_tags result folder)
    list(FILTER ARGN INCLUDE REGEX "/(${folder})/[^/]*$")
    list(TRANSFORM ARGN REPLACE "^.*/([^/]*)\\.cpp$" "[#\\1]")
    set(${result} ${ARGN} PARENT_SCOPE)
endfunction()

# The test `name` runs those tests of `program` that match one of the filters that follow. `cost` is roughly its seconds.
function(add_catch_test name program cost)
    # Naming a file would bring in its hidden tests.
    list(TRANSFORM ARGN APPEND "~[.]")
    list(JOIN ARGN "," selection)
    add_test(NAME ${name} COMMAND ${program} "-#" "${selection}")
    set_tests_properties(${name} PROPERTIES COST ${cost} FAIL_REGULAR_EXPRESSION "No tests ran")
endfunction()

# Runs `program`, which was made of the files that follow, as a few processes: one for each of the larger folders, named
# PROGRAM/FOLDER, and one for all other tests. Each process must load the driver's compiler anew. The checker's tests
# take longest, so those that start Oclgrind have a process of their own. Parts that match `left_out`, if that is set, do not run.
function(add_suite_tests program)
    set(taken "")
    set(cost 110)
    foreach(folder checker_lines checker program kernel memory runtime ordering everyday rest)
        if(folder STREQUAL "rest")
            list(TRANSFORM taken PREPEND "~")
            string(JOIN "" tags ${taken})
        elseif(folder STREQUAL "checker_lines")
            set(tags "[#lines_test]")
            list(APPEND taken ${tags})
        else()
            file_tags(tags ${folder} ${ARGN})
            # Two folders may have files of one name.
            list(REMOVE_ITEM tags "" ${taken})
            list(APPEND taken ${tags})
        endif()
        if(DEFINED left_out AND folder MATCHES "${left_out}")
            continue()
        endif()
        add_catch_test(${program}/${folder} ${program} ${cost} ${tags})
        math(EXPR cost "${cost} - 10")
        if(NOT program STREQUAL "suite")
            # It finds the kernels of the first in the driver's cache.
            set_tests_properties(${program}/${folder} PROPERTIES DEPENDS suite/${folder})
        endif()
    endforeach()
endfunction()
