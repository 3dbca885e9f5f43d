# A project that finds clwrap before it has enabled C++, and perhaps never does.
cmake_minimum_required(VERSION 3.21)
project(c_only C)

find_package(clwrap 1.0 REQUIRED)
if(late)
    enable_language(CXX)
    add_compile_options(-fno-exceptions)
    link_libraries(clwrap::compiled)
    add_library(second STATIC ../consumer/second.cpp)
endif()
