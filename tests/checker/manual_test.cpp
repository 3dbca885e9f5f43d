#include "checked.hpp"

namespace {

/// The text of faults.cl, which is the first block of C on the page.
std::string page_kernels() {
    const std::string page = read_file(CLWRAP_SOURCE_DIR "/docs/debugging.md");
    const std::size_t start = page.find("```c\n") + 5;
    return page.substr(start, page.find("```", start) - start);
}

}  // namespace

TEST_CASE_METHOD(Simulated, "checker: the manual shows its real messages", "[simulated]") {
    SKIP_WITHOUT_OCLGRIND();
    const Program program = build(page_kernels());
    const Kernel clear = program.kernel("clear"), smooth = program.kernel("smooth"), mirror = program.kernel("mirror");
    const Buffer<float> x = numbers<float>(), y = numbers<float>();
    std::vector<float> host(n, 1);
    check_against_debugging_page("A write outside", MESSAGE_OF(Error, clear(320, y)));
    check_against_debugging_page("A read outside", MESSAGE_OF(Error, smooth(n, x, y)));
    check_against_debugging_page("A write to memory that is for reading", MESSAGE_OF(Error, clear(n, in(y))));
    {
        const Mapping<float> view = y.map();
        check_against_debugging_page("A buffer that is mapped", MESSAGE_OF(Error, clear(n, y)));
    }
    smooth(128, Buffer<float>(context, n), y);
    check_against_debugging_page("Memory that nothing wrote", warning());
    clear(128, out(host));
    check_against_debugging_page("An output that is partly written", warning());
    program.kernel("sum")(n, x, numbers<float>(1));
    check_against_debugging_page("A race", warning());
    clear({16, 16}, y);
    check_against_debugging_page("A dimension too many or too few", warning());

    check_against_debugging_page("An overrun of a local or private array",
                                 MESSAGE_OF(Error, mirror(Launch(n).local(64), y, local<float>(16), n)));
    check_against_debugging_page("A barrier that some work-items miss",
                                 MESSAGE_OF(Error, mirror(Launch(200).local(64).round_up(), y, local<float>(64), 200)));
    program.kernel("hasty")(Launch(n).local(64), y, local<float>(64));
    check_against_debugging_page("A missing barrier", warning());
    mirror(Launch(192).local(48), y, local<float>(64), n);
    check_against_debugging_page("Local memory that nothing wrote", warning());

    const Queue upload = context.make_queue(QueueOptions().manual_order().name("upload"));
    context.finish();
    y.name("halo");
    clear(Launch(n).on(upload), y);
    y.to_vector();
    check_against_debugging_page("A missing event", warning());
}

TEST_CASE("checker: the manual shows its real messages for assertions and NaNs", "[simulated]") {
    SKIP_WITHOUT_OCLGRIND();
    Simulated checked(ContextOptions().check_nan());
    const Program program = checked.build(page_kernels());
    const Buffer<float> y = checked.numbers<float>();
    y.fill(-1, 41, 1);
    check_against_debugging_page("The first NaN", MESSAGE_OF(Error, program.kernel("root")(Checked::n, y)));
    check_against_debugging_page("Assertions", MESSAGE_OF(Error, program.kernel("expect")(Checked::n, y)));

    const ScopedVariable without("CLWRAP_OCLGRIND", "off");
    check_against_debugging_page("The place of a finding", MESSAGE_OF(Error, program.kernel("clear")(320, y)));
}
