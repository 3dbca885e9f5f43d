# Faults that are planted in kernels of many styles. This runs a sample, and all.sh runs them all.
add_executable(planted planted/planted.cpp)
target_link_libraries(planted PRIVATE clwrap::compiled)
add_test(NAME planted/sample COMMAND planted "${CMAKE_CURRENT_SOURCE_DIR}/planted/kernels" 2 1)

# These build many kernels or wait for ten seconds, so they run once, and not with each run of the suite.
add_test(NAME checker/once COMMAND suite "[once]")
set_tests_properties(planted/sample checker/once PROPERTIES COST 30 FAIL_REGULAR_EXPRESSION "No tests ran")
