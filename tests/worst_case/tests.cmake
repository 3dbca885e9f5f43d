# The tests under the worst-case layer; see README.md. Include this after the target `suite` and its `suite_sources`.
if(NOT CMAKE_SYSTEM_NAME STREQUAL "Linux")
    return()
endif()
set(worst_case_folder "${CMAKE_CURRENT_LIST_DIR}")

find_package(Threads REQUIRED)
add_library(worst_case MODULE "${worst_case_folder}/layer/driver.cpp")
target_include_directories(worst_case PRIVATE ${OpenCL_INCLUDE_DIR})
target_link_libraries(worst_case PRIVATE Threads::Threads ${CMAKE_DL_LIBS})
set_target_properties(worst_case PROPERTIES CXX_VISIBILITY_PRESET hidden CXX_STANDARD 17)

add_compiled_suite(worst_case_suite "${worst_case_folder}/behaviours.cpp" "${worst_case_folder}/harsh_drivers.cpp")
add_dependencies(worst_case_suite worst_case)

# The test worst_case/`name` runs, with WORST_CASE=`behaviours`, the tests of `program` that match a filter that follows.
function(add_worst_case_test name behaviours program cost)
    list(JOIN ARGN "," selection)
    add_test(NAME worst_case/${name} COMMAND bash "${worst_case_folder}/run.sh" $<TARGET_FILE:${program}> "-#" "${selection}")
    set_tests_properties(worst_case/${name} PROPERTIES COST ${cost} FAIL_REGULAR_EXPRESSION "No tests ran"
                         ENVIRONMENT "WORST_CASE=${behaviours};WORST_CASE_LAYER=$<TARGET_FILE:worst_case>")
endfunction()

add_worst_case_test(behaviours all=always worst_case_suite 1 "[layer]")
add_worst_case_test(released_object "" worst_case_suite 1 released_object)
set_tests_properties(worst_case/released_object PROPERTIES PASS_REGULAR_EXPRESSION "uses a released event")
add_worst_case_test(released_queue "" worst_case_suite 1 released_queue)
set_tests_properties(worst_case/released_queue PROPERTIES PASS_REGULAR_EXPRESSION "whose queue has been released")

add_worst_case_test(harsh_drivers all=always worst_case_suite 2 "[#harsh_drivers]")
add_worst_case_test(harsh_drivers/device_thread all=always,callbacks_in_calls=never worst_case_suite 2 "[#harsh_drivers]")
add_worst_case_test(threads early_reads=sometimes,no_overtaking=sometimes suite 6 "[#threads_test]")
# clwrap takes other paths on a driver that it knows, so the layer also poses as one, with what that driver may do.
add_worst_case_test(threads/nvidia shared_queues=never,early_returns=never,no_overtaking=always suite 6
                    "[#threads_test]" "[no_overtaking]")
set_property(TEST worst_case/threads/nvidia APPEND PROPERTY ENVIRONMENT "WORST_CASE_PLATFORM=NVIDIA CUDA")

# A test that makes a user event may expect other queues to work while that is open, which the specification does not
# promise. So in those files no queue blocks another. The checker's tests are left out, since they take half a minute.
set(with_user_events "")
set(without_user_events "")
foreach(file IN LISTS suite_sources)
    if(file MATCHES "/checker/[^/]*$|/threads_test.cpp$")
        continue()
    endif()
    cmake_path(GET file STEM tag)
    file(STRINGS "${file}" mentions REGEX "[uU]ser_?[eE]vent")
    if(mentions STREQUAL "")
        list(APPEND without_user_events "[#${tag}]~[.]")
    else()
        list(APPEND with_user_events "[#${tag}]~[.]")
    endif()
endforeach()
list(REMOVE_ITEM without_user_events ${with_user_events})
# One of these asks the driver about a native event whose context has ended.
set(with_old_event "[#launch_mistakes_test]~[.]")
list(REMOVE_ITEM with_user_events ${with_old_event})
list(REMOVE_ITEM without_user_events ${with_old_event})
add_worst_case_test(suite/mistakes shared_queues=never,released_queues=never suite 1 ${with_old_event})
add_worst_case_test(suite "" suite 20 ${without_user_events})
add_worst_case_test(suite/user_events shared_queues=never suite 20 ${with_user_events})
# They find the kernels of the plain run in PoCL's cache.
set_tests_properties(worst_case/suite worst_case/suite/user_events PROPERTIES DEPENDS "suite/program;suite/kernel")
