# README.md says what these tests are for.
set(released "${CMAKE_CURRENT_LIST_DIR}")

function(add_release release checksum)
    add_test(NAME released/${release}/unchanged
             COMMAND "${CMAKE_COMMAND}" "-Dfolder=${released}/${release}" -Dchecksum=${checksum} -P "${released}/unchanged.cmake")
    add_subdirectory("${released}/${release}/programs" released/${release})
    if(EXISTS "${released}/${release}/cmake.sh")
        add_test(NAME released/${release}/cmake COMMAND bash "${released}/${release}/cmake.sh" "${PROJECT_SOURCE_DIR}")
        set_tests_properties(released/${release}/cmake PROPERTIES ENVIRONMENT "CXX=${CMAKE_CXX_COMPILER}")
    endif()
endfunction()

function(add_released_program release program)
    add_test(NAME released/${release}/${program} COMMAND bash "${released}/1.0/run.sh" $<TARGET_FILE:released_${program}>)
endfunction()

add_release(1.0 879378b1e9dee9b1c970df1a07eaa25dc6d9e6b8afc9dd8af957f296d99b40eb)
foreach(program readme interface extras)
    add_released_program(1.0 ${program})
endforeach()

add_release(1.1 3f3be8f93cd6c6bb37c5638e099ce28c679f5da5ebd6ecc236e059a91ac5f778)
add_released_program(1.1 additions)
add_test(NAME released/1.1/environment COMMAND bash "${released}/1.1/environment.sh" $<TARGET_FILE:released_additions>)

add_release(1.2 2d670f776a3fcbc07de6afafe1e9ff0ef13912276bd3f9192595b20a4e3da4a9)
add_released_program(1.2 order_and_checks)
add_test(NAME released/1.2/environment COMMAND bash "${released}/1.2/environment.sh" $<TARGET_FILE:released_order_and_checks>)

# These compile the implementation again, and so are in the second tier.
function(add_released_header_only_tests)
    add_released_program(1.0 single)
    add_test(NAME released/1.0/environment
             COMMAND bash "${released}/1.0/environment.sh" $<TARGET_FILE:released_interface> $<TARGET_FILE:released_single>)
endfunction()
