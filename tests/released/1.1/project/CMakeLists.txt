# Finds clwrap as a user's project does, and checks what release 1.1 added to that.
cmake_minimum_required(VERSION 3.21)
project(user CXX)

if(location)
    add_subdirectory("${location}" clwrap)
else()
    find_package(clwrap 1.1 REQUIRED)
endif()
add_executable(app ../../1.0/programs/readme.cpp)
target_link_libraries(app PRIVATE clwrap::compiled)
