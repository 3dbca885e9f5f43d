# Defines clwrap::clwrap, clwrap::dynamic and clwrap::compiled for the headers in ${clwrap_include_dir}, and
# clwrap_embed_kernels. The targets define CLWRAP_NO_TOOLS if that variable is on here, or at the end of the top directory.
# The source tree and an install both use this file, so OpenCL is looked for on the machine that builds the program.

include("${CMAKE_CURRENT_LIST_DIR}/clwrapEmbed.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/clwrapCompiled.cmake")
# Every directory that asks for clwrap offers to build it, since an earlier one may not have C++ enabled.
cmake_language(DEFER CALL _clwrap_add_implementation)
if(TARGET clwrap::dynamic)
    return()
endif()

find_package(Threads QUIET)
find_package(OpenCL QUIET)
if(NOT OpenCL_INCLUDE_DIR)
    set(clwrap_NOT_FOUND_MESSAGE
        "clwrap needs the OpenCL headers (Debian and Ubuntu: opencl-c-headers and ocl-icd-opencl-dev). "
        "If they are installed, set OpenCL_INCLUDE_DIR.")
    return()
endif()

function(_clwrap_add_target name)
    add_library(${name} INTERFACE IMPORTED GLOBAL)
    target_include_directories(${name} INTERFACE "${clwrap_include_dir}" "${OpenCL_INCLUDE_DIR}")
    target_compile_features(${name} INTERFACE cxx_std_17)
    # clwrap takes over half of the sections that MSVC allows an object file by default.
    target_compile_options(${name} INTERFACE "$<$<COMPILE_LANG_AND_ID:CXX,MSVC>:/bigobj>")
    target_link_libraries(${name} INTERFACE ${ARGN} ${CMAKE_THREAD_LIBS_INIT} ${CMAKE_DL_LIBS})
endfunction()

function(_clwrap_apply_no_tools)
    foreach(name clwrap::dynamic clwrap::clwrap clwrap::compiled)
        if(CLWRAP_NO_TOOLS AND TARGET ${name})
            target_compile_definitions(${name} INTERFACE CLWRAP_NO_TOOLS)
        endif()
    endforeach()
endfunction()

_clwrap_add_target(clwrap::dynamic)
target_compile_definitions(clwrap::dynamic INTERFACE CLWRAP_DYNAMIC_LOAD)
if(OpenCL_LIBRARY)
    _clwrap_add_target(clwrap::clwrap "${OpenCL_LIBRARY}")
    # Imported like the others, so that a library which links it can be exported without exporting clwrap's archive.
    _clwrap_add_target(clwrap::compiled clwrap::implementation clwrap::clwrap)
    target_compile_definitions(clwrap::compiled INTERFACE CLWRAP_COMPILED)
else()
    message(STATUS "clwrap: there is no OpenCL library to link (Debian and Ubuntu: ocl-icd-opencl-dev), "
                   "so only clwrap::dynamic is defined")
endif()
_clwrap_apply_no_tools()
cmake_language(DEFER DIRECTORY "${CMAKE_SOURCE_DIR}" CALL _clwrap_apply_no_tools)
