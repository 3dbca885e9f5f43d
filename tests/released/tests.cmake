# Include this once driver_suite is defined. README.md says what the tests are for.
set(released "${CMAKE_CURRENT_LIST_DIR}/1.0")

include("${released}/stored/embed.cmake")
embed_released_kernels(driver_suite)
# The linter reads the unity file without building anything first.
set_source_files_properties("${CMAKE_CURRENT_BINARY_DIR}/clwrap_embedded/driver_suite/released_kernels.cpp"
                            PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)


add_test(NAME released/1.0/unchanged
         COMMAND "${CMAKE_COMMAND}" "-Dfolder=${released}"
                 -Dchecksum=17e1989f29e788f87adee1a74c626fbafee07475da8e90f82d2953be474ec61e
                 -P "${CMAKE_CURRENT_LIST_DIR}/unchanged.cmake")
if(CLWRAP_SANITIZE)
    return()
endif()

add_subdirectory("${released}/programs" released/1.0)
foreach(program interface extras single)
    add_test(NAME released/1.0/${program} COMMAND bash "${released}/run.sh" $<TARGET_FILE:released_${program}>)
endforeach()
add_test(NAME released/1.0/environment
         COMMAND bash "${released}/environment.sh" $<TARGET_FILE:released_interface> $<TARGET_FILE:released_single>)
add_test(NAME released/1.0/cmake COMMAND bash "${released}/cmake.sh" "${PROJECT_SOURCE_DIR}")
set_tests_properties(released/1.0/cmake PROPERTIES ENVIRONMENT "CXX=${CMAKE_CXX_COMPILER}")
