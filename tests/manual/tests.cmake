# Compiles the C++ of the README and the manual, and runs the pages whose snippets declare all that they use.
set(complete_pages tutorial devices memory kernels programs migrating several-devices errors)
list(JOIN complete_pages "," complete)
file(GLOB pages CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/README.md" "${PROJECT_SOURCE_DIR}/docs/*.md")
set(snippets "${CMAKE_CURRENT_BINARY_DIR}/snippets.cpp")
add_custom_command(OUTPUT "${snippets}"
    COMMAND "${CMAKE_COMMAND}" "-Droot=${PROJECT_SOURCE_DIR}" "-Doutput=${snippets}" "-Dcomplete=${complete}"
            -P "${CMAKE_CURRENT_LIST_DIR}/extract.cmake"
    DEPENDS ${pages} "${CMAKE_CURRENT_LIST_DIR}/extract.cmake" "${PROJECT_SOURCE_DIR}/examples/saxpy.cpp" VERBATIM)
add_executable(manual_snippets "${snippets}")
clwrap_embed_kernels(manual_snippets "${PROJECT_SOURCE_DIR}/examples/kernels/heat.cl")
target_link_libraries(manual_snippets PRIVATE clwrap::compiled)
target_include_directories(manual_snippets PRIVATE "${CMAKE_CURRENT_LIST_DIR}")
target_compile_options(manual_snippets PRIVATE -Wno-unused -Wno-shadow)
foreach(page IN LISTS complete_pages)
    add_test(NAME manual/${page} COMMAND manual_snippets ${page} WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}/examples/kernels")
endforeach()
