# Compiles the C++ of the README and the manual. A block with a main() must be an example's own code; any other becomes
# the body of a function, after given.hpp.
file(GLOB pages CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/README.md" "${PROJECT_SOURCE_DIR}/docs/*.md")
set(snippets "${CMAKE_CURRENT_BINARY_DIR}/snippets.cpp")
add_custom_command(OUTPUT "${snippets}"
    COMMAND "${CMAKE_COMMAND}" "-Droot=${PROJECT_SOURCE_DIR}" "-Doutput=${snippets}" -P "${CMAKE_CURRENT_LIST_DIR}/extract.cmake"
    DEPENDS ${pages} "${CMAKE_CURRENT_LIST_DIR}/extract.cmake" "${PROJECT_SOURCE_DIR}/examples/saxpy.cpp" VERBATIM)
add_library(manual_snippets OBJECT EXCLUDE_FROM_ALL "${snippets}")
target_link_libraries(manual_snippets PRIVATE clwrap::clwrap)
target_include_directories(manual_snippets PRIVATE "${CMAKE_CURRENT_LIST_DIR}")
target_compile_options(manual_snippets PRIVATE -Wno-unused -Wno-shadow)
add_test(NAME manual_compiles COMMAND "${CMAKE_COMMAND}" --build "${PROJECT_BINARY_DIR}" --target manual_snippets)
