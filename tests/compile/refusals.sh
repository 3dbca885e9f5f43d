#!/usr/bin/env bash
# Mistakes that must not compile. Each gives exactly one error, with the text that tests/mistakes/messages.md shows.
# shellcheck source=tests/support/checks.sh
source "$(dirname "$0")/../support/checks.sh"

flags=(-std=c++17 -DCLWRAP_COMPILED "-I$root/include")
cat >given.hpp <<END
#include <clwrap/clwrap.hpp>
#include <list>
using namespace clwrap;
struct Vec3 {
    Vec3();
    Vec3(const Vec3&);
    float x, y, z;
};
extern Context context;
extern Kernel kernel;
extern Buffer<float> buffer;
extern Image<float> image;
extern Buffer<int> integers;
extern Queue queue;
extern Event event;
extern Block block;
extern std::vector<float> x;
extern const std::vector<float> constant;
extern std::vector<double> doubles;
extern std::vector<Vec3> points;
extern std::list<float> list;
extern float flag;
extern const float fixed;
END
silently "$CXX" "${flags[@]}" -x c++-header given.hpp -o given.hpp.gch

compile() {
    echo "void use() { $1; }" >use.cpp
    "$CXX" "${flags[@]}" -include given.hpp -fsyntax-only use.cpp
}

# Prints the text in the row of that name.
advice_for() {
    local row
    row=$(grep -hF "| $1 | \`" "$root/tests/mistakes/messages.md") || fail "messages.md has no row for $1"
    row=${row#*"| $1 | \`"}
    echo "${row%\` |}"
}

# gives_one_error ROW CODE: checks $output against the row of that name.
status=0
gives_one_error() {
    local advice errors
    advice=$(advice_for "$1")
    errors=$(grep 'error:' <<<"$output") || true
    if [[ $errors != *"$advice"* || $errors == *$'\n'* ]]; then
        echo "FAILED: '$2' should give only the error for $1, but gives: $errors" >&2
        status=1
    fi
}

# refused ROW CODE...
refused() {
    local code
    for code in "${@:2}"; do
        output=$(compile "$code" 2>&1) || true
        gives_one_error "$1" "$code"
    done
}

silently compile 'kernel(1, in(constant), out(x), in(std::vector<int>(1)), in(fixed), in(1), inout(flag), in(buffer));
                  kernel.bind(in(span(x.data(), 1)), in(as_bytes(x))); buffer.write(constant); image.read(x)'

refused 'a host pointer as an argument' 'kernel(1, x.data())' 'kernel(1, &flag)'
refused 'a container as an argument' 'kernel.bind(x)' 'kernel(1, points)' 'kernel(1, as_bytes(x))'
refused "a \`bool\` as an argument" 'kernel(1, true)'
refused "\`inout(&flag)\`, \`out(buffer)\`" 'kernel(1, inout(&flag))' 'kernel(1, out(buffer))' 'kernel(1, in(list))' \
    'kernel(1, out(image))' 'std::vector<bool> bits; kernel(1, out(bits))'
refused "\`out(constant_range)\`" 'kernel(1, out(constant))' 'kernel(1, inout(as_bytes(constant)))'
refused "\`out(constant)\`, \`inout(0)\`" 'kernel(1, out(fixed))' 'kernel(1, inout(0))'
refused "\`bind(in(temporary))\`" 'kernel.bind(in(std::vector<int>(1)))' 'kernel.bind().set("a", in(1))'
refused "\`as_bytes(temporary)\`" 'kernel(1, in(as_bytes(std::vector<int>(1))))'
refused 'a struct with a copy constructor' 'kernel(1, Vec3())' 'kernel(1, inout(points))' \
    'Buffer<Vec3> all(context, points); kernel(1, all, points[0], in(points[1])); all.read(points); all.get(0)'
refused 'memory of pointers' 'Buffer<float*>(context, 1)'
refused "memory of \`long double\`" 'kernel(1, in(std::vector<long double>(1)))'
refused "\`Buffer<const T>\`" 'Buffer<const float>(context, constant)'
refused "\`read(flag)\`, \`write(&flag)\`" 'buffer.read(flag)' 'buffer.read(&flag)' 'buffer.read(&flag, 1)' \
    'buffer.write(0)' 'buffer.write(&flag, 0, 1)' 'buffer.read_async(flag).wait()' 'buffer.write(list)' \
    'image.read(x.data())' 'image.write_async(x.data()).wait()' 'Buffer<float>::borrow(context, x.data())'
refused "\`buffer.write(pitched(...))\`" 'buffer.write(pitched(x, 4))' 'buffer.read_async(pitched(x, 4)).wait()'
refused "\`read(constant_range)\`" 'buffer.read(constant)' 'buffer.read_async(constant).wait()' 'image.read(constant)' \
    'image.read(pitched(constant, 4))' 'buffer.read_block_async(pitched(constant, 4), block).wait()' \
    'Buffer<float>::borrow(context, constant)'
refused 'a range of another element type' 'buffer.read(doubles)' 'buffer.write(doubles, 1)' \
    'buffer.write_async(doubles).wait()' 'Buffer<float>::borrow(context, doubles)' \
    'buffer.write_block(doubles, block, block)' 'buffer.read_block(doubles, block, block)' 'image.write(doubles)' \
    'image.read(doubles)' 'image.read_async(doubles).wait()' 'image.write_block(doubles, block, block)' \
    'image.read_block(doubles, block, block)'
refused "\`pitched(pointer, bytes)\`" 'image.write(pitched(x.data(), 4))' 'image.read_async(pitched(x.data(), 4)).wait()'
refused "a \`std::array\` of four sizes" 'kernel(std::array<int, 4>{})' 'size_t four[4]{}; Launch(1).local(four)'
refused "\`ImageFormat::half<cl_float4>()\`" 'ImageFormat::half<cl_float4>()'
refused "\`kernel(n, x, on(queue))\`" 'kernel(1, on(Queue()))' 'kernel(1, queue)' 'kernel(1, buffer, event)'
refused "\`after(native_event)\`" 'after(cl_event{})'
refused 'a launch without its size' 'kernel(buffer, 3)' 'kernel(in(x))' 'kernel(1.5, buffer)' 'kernel.enqueue(buffer)' \
    'size_t* sizes{}; kernel(sizes, buffer)'
refused "\`b.fill(0, q)\`" 'buffer.fill(0, queue)' 'buffer.write(x, event)' 'buffer.read_async(x, 1, queue).wait()' \
    'buffer.copy_to(buffer, queue)' 'image.map(std::vector<Event>())' 'image.fill(0, buffer.write_async(x))'
refused "\`b.copy_to(integers)\`" 'buffer.copy_to(integers)' 'buffer.copy_to(x, on(queue))' \
    'buffer.copy_block_to(integers, block, block)' 'image.copy_to(integers)' 'image.copy_from(integers)' \
    'image.copy_block_to(Image<int>(), block, block)'
refused "\`d.info<0x4003>()\`" 'context.device().info<0x4003>()' '(void)buffer.try_info<CL_DEVICE_NAME>()' \
    'kernel.info<CL_KERNEL_WORK_GROUP_SIZE>()' 'Program().info<CL_PROGRAM_BINARIES>()'

# deleted ROW CODE...: for an overload that is deleted, the compiler shows the advice below its one error.
deleted() {
    local advice code
    advice=$(advice_for "$1")
    for code in "${@:2}"; do
        expect 1 compile "$code"
        (($(grep -c 'error:' <<<"$output") == 1)) || fail "'$code' should give one error, but gives: $output"
        names "$advice"
    done
}
deleted 'memory made from a range of another type' 'Buffer<float>(context, doubles)' 'Image<float>(context, {2, 2}, doubles)' \
    'Buffer<float>(context, doubles, MemoryFlags(0))'
silently compile 'static_assert(!std::is_constructible_v<Buffer<float>, Context, std::vector<double>>)'

printf '#include <clwrap/clhpp.hpp>\nvoid use(clwrap::Kernel kernel, cl::Image2D image) { kernel(1, image); }\n' >use.cpp
expect 1 "$CXX" "${flags[@]}" -fsyntax-only use.cpp
gives_one_error "a \`cl::Image2D\` as an argument" 'kernel(1, image)'

expect 1 "$CXX" "${flags[@]}" -std=c++14 -Wfatal-errors -fsyntax-only -x c++ given.hpp
names "clwrap needs C++17"
exit $status
