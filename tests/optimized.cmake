# Parts of the suite again, on clwrap as users ship it: at -O2, in each mode.

# This compiles the pragma that keeps most of the implementation unoptimised, and tests the rest: repeated launches and
# the scanner. Ubuntu adds _FORTIFY_SOURCE.
set(header_only_sources ${suite_sources})
list(FILTER header_only_sources INCLUDE REGEX "/(kernel|program|everyday)/[^/]*$")
add_header_only_suite(header_only_suite ${header_only_sources})
target_compile_options(header_only_suite PRIVATE -O2 -U_FORTIFY_SOURCE -D_FORTIFY_SOURCE=2)
set(left_out "checker|memory|runtime|ordering|rest")
add_suite_tests(header_only_suite ${header_only_sources})

# The tests' own objects are those of the first tier. The implementation is linked before them, so that its optimised
# copy of each inline function is the one that is kept.
write_unit(optimized_implementation "#define CLWRAP_IMPLEMENTATION\n#include <clwrap/clwrap.hpp>\n")
add_library(optimized_implementation OBJECT "${CMAKE_CURRENT_BINARY_DIR}/optimized_implementation.cpp")
target_link_libraries(optimized_implementation PRIVATE clwrap::clwrap)
target_compile_options(optimized_implementation PRIVATE -O2)
foreach(program suite driver_suite)
    add_executable(optimized_${program} $<TARGET_OBJECTS:optimized_implementation>)
    target_link_libraries(optimized_${program} PRIVATE ${program}_objects)
endforeach()
set(public_sources ${suite_sources})
list(FILTER public_sources EXCLUDE REGEX "_internals_test.cpp$")
set(left_out "checker|program")
add_suite_tests(optimized_suite ${public_sources})
unset(left_out)
add_driver_test(optimized_driver_suite)
