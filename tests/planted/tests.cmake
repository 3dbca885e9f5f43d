# Faults that are planted in kernels of many styles. This runs a sample, and all.sh runs them all.
add_executable(planted planted/planted.cpp)
target_link_libraries(planted PRIVATE clwrap::compiled)
add_test(NAME planted/sample COMMAND planted "${CMAKE_CURRENT_SOURCE_DIR}/planted/kernels" 2 1)

# These mostly sleep, so they run once, and not with each run of the suite.
add_test(NAME checker/ten_seconds COMMAND suite "[ten seconds]")
set_tests_properties(planted/sample checker/ten_seconds PROPERTIES COST 30 FAIL_REGULAR_EXPRESSION "No tests ran")
