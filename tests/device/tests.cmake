# A driver sets its devices up once in a process, so this is a program of its own.
add_executable(first_contexts "${CMAKE_CURRENT_LIST_DIR}/first_contexts.cpp")
target_link_libraries(first_contexts PRIVATE clwrap::compiled)
add_test(NAME device/first_contexts COMMAND first_contexts)
