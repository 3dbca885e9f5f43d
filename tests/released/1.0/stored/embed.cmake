# Gives `target` the function released_kernels(). The files' paths from the root of the project are part of the keys.
function(embed_released_kernels target)
    set(sources "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/sources")
    clwrap_embed_kernels(${target} NAME released_kernels FILES "${sources}/embedded_first.cl" "${sources}/nested.cl"
                         INCLUDE_DIRS "${sources}/system")
endfunction()
