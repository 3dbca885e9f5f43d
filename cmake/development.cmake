# Settings for clwrap's own programs: tests, examples and benchmarks.

set(CLWRAP_SANITIZE "" CACHE STRING "Sanitizers for clwrap's own programs, such as address,undefined")
set(CMAKE_CXX_STANDARD 17 CACHE STRING "The C++ standard of clwrap's own programs")
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
# Or else the headers of the imported targets would count as system headers, and give no warnings.
set(CMAKE_NO_SYSTEM_FROM_IMPORTED ON)

if(NOT MSVC)
    add_compile_options(-Wall -Wextra -Wpedantic -Wshadow -Wconversion)
endif()
if(CLWRAP_BUILD_TESTS)
    add_compile_definitions(CLWRAP_ASSERTIONS)
endif()
if(MINGW)
    add_compile_options(-Wa,-mbig-obj)
    add_link_options(-static)
endif()
if(CLWRAP_SANITIZE)
    add_compile_options(-fsanitize=${CLWRAP_SANITIZE} -fno-sanitize-recover=all -fno-omit-frame-pointer -g1)
    add_link_options(-fsanitize=${CLWRAP_SANITIZE})
endif()
