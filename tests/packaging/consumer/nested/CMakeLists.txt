# A second directory that asks for clwrap, and ends before the first does.
find_package(clwrap 1.0 REQUIRED)
add_library(second OBJECT ../second.cpp)
target_link_libraries(second PRIVATE clwrap::compiled)
