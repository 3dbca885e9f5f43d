# Fails if a file of a frozen folder was edited, added or removed:
#   cmake -Dfolder=tests/released/1.0 -Dchecksum=SHA256_OF_THE_MANIFEST -P tests/released/unchanged.cmake
cmake_minimum_required(VERSION 3.21)
cmake_path(ABSOLUTE_PATH folder NORMALIZE)
set(advice "A released folder is never edited. If one of its tests fails, mend the library.")

file(SHA256 "${folder}/MANIFEST" actual)
if(NOT actual STREQUAL checksum)
    message(FATAL_ERROR "${folder}/MANIFEST has changed. ${advice}")
endif()

file(STRINGS "${folder}/MANIFEST" expected)
file(GLOB_RECURSE files RELATIVE "${folder}" "${folder}/*")
list(REMOVE_ITEM files MANIFEST)
foreach(file IN LISTS files)
    file(SHA256 "${folder}/${file}" actual)
    if(NOT "${actual}  ${file}" IN_LIST expected)
        message(FATAL_ERROR "${folder}/${file} was edited or added. ${advice}")
    endif()
    list(REMOVE_ITEM expected "${actual}  ${file}")
endforeach()
if(expected)
    message(FATAL_ERROR "${folder} has lost files: ${expected}. ${advice}")
endif()
