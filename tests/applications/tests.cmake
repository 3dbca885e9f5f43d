# Programs that are built as applications are. Include this after the test driver, and not under sanitizers, whose
# runtimes start too late for static_loader.cpp. tests/drivers/applications.sh builds further variants.
set(here "${CMAKE_CURRENT_LIST_DIR}")

# Without -fno-gnu-unique, GCC's libraries are never really unloaded.
foreach(visibility hidden default)
    add_library(module_${visibility} OBJECT "${here}/module.cpp")
    target_link_libraries(module_${visibility} PUBLIC clwrap::clwrap)
    target_compile_options(module_${visibility} PRIVATE $<$<CXX_COMPILER_ID:GNU>:-fno-gnu-unique>)
    set_target_properties(module_${visibility} PROPERTIES POSITION_INDEPENDENT_CODE ON CXX_VISIBILITY_PRESET ${visibility})
endforeach()

function(add_application_module name kind entry visibility)
    add_library(${name} ${kind} "${here}/entry.cpp")
    target_compile_definitions(${name} PRIVATE ENTRY=${entry})
    target_link_libraries(${name} PRIVATE module_${visibility})
endfunction()
add_application_module(first_library SHARED first_module hidden)
add_application_module(second_library SHARED second_module default)
add_application_module(hidden_plugin MODULE plugin_module hidden)
add_application_module(default_plugin MODULE plugin_module default)

add_executable(host "${here}/host.cpp")
target_link_libraries(host PRIVATE module_default first_library second_library)
add_dependencies(host hidden_plugin default_plugin)
add_test(NAME applications/host
         COMMAND bash "${here}/check.sh" $<TARGET_FILE:host> $<TARGET_FILE:hidden_plugin> $<TARGET_FILE:default_plugin>)

# It takes clwrap's headers without the OpenCL library, whose place the stand-in has.
add_executable(embedded "${here}/embedded.cpp" "${here}/static_loader.cpp")
target_include_directories(embedded PRIVATE "${here}/.." "${PROJECT_SOURCE_DIR}/include" ${OpenCL_INCLUDE_DIR})
target_compile_options(embedded PRIVATE -fno-exceptions)
target_link_libraries(embedded PRIVATE test_driver ${CMAKE_THREAD_LIBS_INIT} ${CMAKE_DL_LIBS})
add_test(NAME applications/embedded COMMAND bash "${here}/embedded.sh" $<TARGET_FILE:embedded>)
