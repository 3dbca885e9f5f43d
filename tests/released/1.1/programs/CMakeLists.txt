add_executable(released_additions additions.cpp)
target_link_libraries(released_additions PRIVATE clwrap::compiled)
clwrap_embed_kernels(released_additions NAME kernels FILES kernels/one.cl kernels/two.cl)
set_target_properties(released_additions PROPERTIES UNITY_BUILD ON)
