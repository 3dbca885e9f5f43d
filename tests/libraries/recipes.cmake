# Writes each recipe of docs/other-libraries.md to ${recipes_folder}/NAME_recipe.hpp, as the page has it. It can be
# included, or run with -P.
cmake_minimum_required(VERSION 3.21)
set(recipes_page "${CMAKE_CURRENT_LIST_DIR}/../../docs/other-libraries.md")

# The recipe is the block whose first #include starts with `header`.
function(write_recipe name header)
    file(READ "${recipes_page}" page)
    if(NOT page MATCHES "```cpp\n(#include <${header}[^`]*)```")
        message(FATAL_ERROR "${recipes_page} has no recipe that starts with #include <${header}")
    endif()
    file(CONFIGURE OUTPUT "${recipes_folder}/${name}_recipe.hpp" CONTENT "#pragma once\n@CMAKE_MATCH_1@" @ONLY)
endfunction()

write_recipe(clblast clblast.h)
write_recipe(clfft clFFT.h)
write_recipe(boost_compute boost/compute)
