# The static library behind clwrap::compiled. It is built in the user's project, and only for targets that link it.
cmake_policy(PUSH)
cmake_policy(VERSION 3.21)

# Runs at the end of a directory. The library then gets the flags that the directory's own targets have, such as
# -fno-exceptions or a sanitizer, also if they were set, or C++ was enabled, after clwrap was found.
function(_clwrap_add_implementation)
    if(TARGET clwrap::implementation OR NOT TARGET clwrap::compiled OR NOT CMAKE_CXX_COMPILER_LOADED)
        return()
    endif()
    set(source "${CMAKE_CURRENT_BINARY_DIR}/clwrap_implementation.cpp")
    file(CONFIGURE OUTPUT "${source}" CONTENT "#define CLWRAP_IMPLEMENTATION\n#include <clwrap/clwrap.hpp>\n")
    add_library(clwrap_implementation STATIC EXCLUDE_FROM_ALL "${source}")
    add_library(clwrap::implementation ALIAS clwrap_implementation)
    # The lists of libraries replace those of link_libraries(), which may lead back to this target.
    set_target_properties(clwrap_implementation PROPERTIES
        LINK_LIBRARIES clwrap::clwrap
        INTERFACE_LINK_LIBRARIES clwrap::clwrap
        POSITION_INDEPENDENT_CODE ON
        AUTOMOC OFF AUTORCC OFF AUTOUIC OFF)
    # A higher level takes a fifth longer to compile, and saves a launch or a transfer only 2% of its instructions.
    target_compile_options(clwrap_implementation PRIVATE
        "$<$<AND:$<CXX_COMPILER_ID:GNU,Clang,AppleClang>,$<CONFIG:Release,RelWithDebInfo>>:-O1>")
endfunction()

cmake_policy(POP)
