add_script_test(debugger/printers 15)
set_tests_properties(debugger/printers PROPERTIES SKIP_RETURN_CODE 77)
# The printers read the implementation's types. Its target is made at the end of the top directory.
cmake_language(DEFER DIRECTORY "${PROJECT_SOURCE_DIR}" CALL target_compile_options clwrap_implementation PRIVATE -g)
