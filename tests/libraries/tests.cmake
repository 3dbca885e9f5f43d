# Runs the recipes of docs/other-libraries.md with the real libraries.
find_path(CLBLAST_INCLUDE_DIR clblast.h)
find_library(CLBLAST_LIBRARY clblast)
find_path(CLFFT_INCLUDE_DIR clFFT.h)
find_library(CLFFT_LIBRARY clFFT)
find_path(BOOST_COMPUTE_INCLUDE_DIR boost/compute.hpp)

set(recipes_folder "${CMAKE_CURRENT_BINARY_DIR}/recipes")
include("${CMAKE_CURRENT_LIST_DIR}/recipes.cmake")
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${recipes_page}")

# The test libraries/NAME, from NAME.cpp. Further arguments are the files to link.
function(add_library_test name package include_dir)
    if("${include_dir};${ARGN}" MATCHES "-NOTFOUND")
        add_test(NAME libraries/${name} COMMAND "${CMAKE_COMMAND}" -E echo "SKIPPED [libraries/${name}] ${package} is not installed")
        set_tests_properties(libraries/${name} PROPERTIES SKIP_REGULAR_EXPRESSION SKIPPED)
        return()
    endif()
    if(NOT TARGET other_libraries)
        add_executable(other_libraries)
        target_link_libraries(other_libraries PRIVATE test_main clwrap::compiled)
        target_include_directories(other_libraries PRIVATE "${recipes_folder}")
        set_target_properties(other_libraries PROPERTIES UNITY_BUILD ON)
    endif()
    target_sources(other_libraries PRIVATE "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/${name}.cpp")
    target_include_directories(other_libraries SYSTEM PRIVATE "${include_dir}")
    target_link_libraries(other_libraries PRIVATE ${ARGN})
    add_catch_test(libraries/${name} other_libraries 15 "[#${name}]")
endfunction()

add_library_test(clblast libclblast-dev ${CLBLAST_INCLUDE_DIR} ${CLBLAST_LIBRARY})
add_library_test(clfft libclfft-dev ${CLFFT_INCLUDE_DIR} ${CLFFT_LIBRARY})
add_library_test(boost_compute libboost-dev ${BOOST_COMPUTE_INCLUDE_DIR})
# With an empty cache, PoCL would spend most of the time optimising the libraries' kernels. CLBlast's matrix product does
# not get the flag, since PoCL 7.1 then computes it wrongly.
set_tests_properties(libraries/clfft libraries/boost_compute PROPERTIES ENVIRONMENT POCL_EXTRA_BUILD_FLAGS=-cl-opt-disable)
