#include "checked.hpp"

TEST_CASE_METHOD(Checked, "checker: the manual shows its real messages") {
    SKIP_ON_SLOW_DRIVERS();
    const Program program(context, R"(
        #define i get_global_id(0)
        kernel void clear(global float* y) { y[i] = 0; }
        kernel void smooth(global const float* x, global float* y) { y[i] = x[i] + x[i + 8]; }
        kernel void sum(global const float* x, global float* t) { t[0] += x[i]; })");
    const Kernel clear = program.kernel("clear"), smooth = program.kernel("smooth");
    const Buffer<float> x = numbers<float>(), y = numbers<float>();
    std::vector<float> host(n, 1);
    check_against_debugging_page("A write outside", MESSAGE_OF(Error, clear(320, y)));
    check_against_debugging_page("A read outside", MESSAGE_OF(Error, smooth(n, x, y)));
    check_against_debugging_page("A write to memory that is for reading", MESSAGE_OF(Error, clear(n, in(host))));
    {
        const Mapping<float> view = y.map();
        check_against_debugging_page("A buffer that is mapped", MESSAGE_OF(Error, clear(n, y)));
    }
    clear(Launch(n).on(context.make_queue()), y);
    y.to_vector();
    check_against_debugging_page("A missing event", warning());
    context.finish();
    smooth(128, Buffer<float>(context, n), y);
    check_against_debugging_page("Memory that nothing wrote", warning());
    clear(128, out(host));
    check_against_debugging_page("An output that is partly written", warning());
    program.kernel("sum")(n, x, numbers<float>(1));
    check_against_debugging_page("A race", warning());
    clear({16, 16}, y);
    check_against_debugging_page("A dimension too many or too few", warning());
}
