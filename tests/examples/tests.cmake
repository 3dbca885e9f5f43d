# Each example checks its own result against the host. It runs as it is, and then under the checker, which must find
# nothing, with and without Oclgrind. Arguments keep the runs short.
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

# As a user builds it: header-only and optimised.
target_compile_options(saxpy PRIVATE -O2)

foreach(name saxpy several_devices with_clhpp)
    add_example_tests(${name})
endforeach()
add_example_tests(heat heat.ppm 20)
add_example_tests(heat_mpi 20)
add_example_tests(nbody 60)
add_example_tests(stream 65536)
add_example_tests(matmul 12)
add_example_tests(conjugate_gradients 1000)
add_example_tests(bfs 20000)
add_example_tests(path_tracer path_tracer.ppm 96 4)
if(TARGET matmul)
    # With an empty cache, PoCL would spend most of these tests' time optimising six candidates and CLBlast.
    set_tests_properties(examples/matmul examples/matmul_checked examples/conjugate_gradients examples/conjugate_gradients_checked
                         PROPERTIES ENVIRONMENT POCL_EXTRA_BUILD_FLAGS=-cl-opt-disable)
endif()
add_test(NAME examples/tools COMMAND bash "${CMAKE_CURRENT_LIST_DIR}/tools.sh" "${PROJECT_BINARY_DIR}/examples")
