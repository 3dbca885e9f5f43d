# Each example checks its own result against the host. It runs as it is, and then under the checker, which must find
# nothing. Arguments keep the runs short.
set(checked "${CMAKE_CURRENT_LIST_DIR}/checked.sh")
function(add_example_tests name)
    if(TARGET ${name})
        add_test(NAME examples/${name} COMMAND ${name} ${ARGN})
        add_test(NAME examples/${name}_checked COMMAND bash "${checked}" $<TARGET_FILE:${name}> ${ARGN})
        # It finds the kernels of the first in the driver's cache.
        set_tests_properties(examples/${name}_checked PROPERTIES DEPENDS examples/${name})
    else()
        add_test(NAME examples/${name} COMMAND "${CMAKE_COMMAND}" -E echo "SKIPPED [${name}] its package is not installed")
        set_tests_properties(examples/${name} PROPERTIES SKIP_REGULAR_EXPRESSION SKIPPED)
    endif()
endfunction()

foreach(name saxpy nbody stream several_devices with_clhpp matmul)
    add_example_tests(${name})
endforeach()
add_example_tests(heat heat.ppm 20)
add_example_tests(heat_mpi 20)
add_example_tests(bfs 20000)
add_example_tests(path_tracer path_tracer.ppm 96 8)
add_test(NAME examples/tools COMMAND bash "${CMAKE_CURRENT_LIST_DIR}/tools.sh" "${PROJECT_BINARY_DIR}/examples")
