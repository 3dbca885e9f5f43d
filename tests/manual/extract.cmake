# Writes the ```cpp blocks of the pages under ${root} to ${output}, as a program that runs the page that it is given.
#
# On the pages in `complete`, a block sees what it declares, what the page's first block declares, and nothing else. The
# blocks of other pages are fragments, which get the variables of given.hpp and are only compiled. A block that starts
# with a struct stands outside any function, and one with a main() must be an example's own code. The recipes for other
# libraries, which start with an #include, are left to tests/libraries.
cmake_minimum_required(VERSION 3.21)
file(GLOB pages "${root}/README.md" "${root}/docs/*.md")
file(READ "${root}/examples/saxpy.cpp" saxpy)
string(REPLACE "," ";" complete "${complete}")
set(types "")
set(functions "")
set(calls "")
set(count 0)
foreach(page IN LISTS pages)
    cmake_path(GET page STEM name)
    set(body "")
    file(READ "${page}" rest)
    string(FIND "${rest}" "```cpp\n" start)
    while(start GREATER -1)
        math(EXPR start "${start} + 7")
        math(EXPR count "${count} + 1")
        string(SUBSTRING "${rest}" ${start} -1 rest)
        string(FIND "${rest}" "```" end)
        string(SUBSTRING "${rest}" 0 ${end} block)
        if(block MATCHES "int main")
            string(FIND "${saxpy}" "${block}" in_example)
            if(in_example EQUAL -1)
                message(FATAL_ERROR "the program in ${page} is not that of examples/saxpy.cpp")
            endif()
        elseif(name STREQUAL "other-libraries" AND block MATCHES "^#include ")
        elseif(block MATCHES "^struct ")
            string(APPEND types "// ${page}\n${block}")
        elseif(NOT name IN_LIST complete)
            string(APPEND functions "// ${page}\ninline void Given::fragment_${count}() {\n${block}}\n")
            string(APPEND fragments " void fragment_${count}();")
        elseif(body STREQUAL "")
            set(body "${block}")
        else()
            string(APPEND body "{\n${block}}\n")
        endif()
        string(FIND "${rest}" "```cpp\n" start)
    endwhile()
    if(NOT body STREQUAL "")
        string(MAKE_C_IDENTIFIER "page_${name}" function)
        string(APPEND functions "// ${page}\nvoid ${function}() {\n${body}}\n")
        string(APPEND calls "    if (page == \"${name}\") return ${function}(), 0;\n")
    endif()
endforeach()
file(WRITE "${output}" "#include \"given.hpp\"
${types}
struct Given : Variables {${fragments} };
${functions}
int main(int argc, char** argv) {
    const std::string page = argc == 2 ? argv[1] : \"\";
${calls}    std::cerr << \"no page with code is called '\" << page << \"'\\n\";
    return 1;
}
")
