// The line of a finding, and the faults that only Oclgrind sees.
#include "checked.hpp"

namespace simulated {

const std::string faults = R"(#include <assert.h>
#define I get_global_id(0)
#define L get_local_id(0)
kernel void overrun(global float* y) {
    local float t[64];
    t[L] = 1;
    y[I] = t[L % 64];
}
kernel void weigh(global float* y, int count) {
    float w[4];
    for (int k = 0; k < count; ++k) w[k] = k;
    y[I] = w[I % 4];
}
kernel void stage(global const float* x, global float* y, local float* t, int n) {
    if (I >= n) return;
    t[L] = 2 * x[I];
    barrier(CLK_LOCAL_MEM_FENCE); // First.
    y[I] = t[0];
}
kernel void mirror(global const float* x, global float* y) {
    local float t[64];
    t[L] = x[I];
    y[I] = t[63 - L];
}
kernel void total(global const float* x, global float* y, int set) {
    local float t[64];
    if (L < set) t[L] = x[I];
    barrier(CLK_LOCAL_MEM_FENCE);
    float sum = 0;
    for (int k = 0; k < 64; ++k) sum += t[k];
    y[I] = sum;
}
kernel void guarded(global float* y, int k) {
    float w[4] = {1, 2, 3, 4};
    assert(k < 4);
    y[I] = w[k];
}
kernel void gather(global const int* places, global const float* x, global float* y) {
    float first = x[0];
    float other = x[places[I]];
    y[I] = first;
    y[I] += other;
})";

/// Correct kernels with what Oclgrind, left to itself, takes for faults or might.
const std::string sound = R"(
#define I get_global_id(0)
#define L get_local_id(0)
#define SYNC barrier(CLK_LOCAL_MEM_FENCE)
typedef struct { char tag; float3 at; short mass; } Body;
kernel void triples(global float3* y) {
    local float3 t[64];
    float3 v;
    v.x = L; v.y = 1; v.z = 2;
    t[L].x = v.x; t[L].y = v.y; t[L].z = v.z;
    SYNC;
    y[I] = length(t[63 - L]) > 3 ? normalize(t[63 - L]) : cross(t[L], v);
    y[I] = t[63 - L];
}
kernel void padding(global Body* y) {
    local Body t[64];
    t[L].tag = 1; t[L].at.x = t[L].at.y = t[L].at.z = L; t[L].mass = 2;
    SYNC;
    Body own = t[63 - L];
    y[I] = own;
    y[I] = t[63 - L];
}
kernel void copies(global float* y) {
    local float t[64], u[256], whole[64];
    event_t copied = async_work_group_copy(t, y + get_group_id(0) * 64, 64, 0);
    wait_group_events(1, &copied);
    vstore4((float4)(t[L]), L, u);
    float part = fract(t[L], whole + L);
    SYNC;
    float4 v = vload4(63 - L, u);
    barrier(CLK_GLOBAL_MEM_FENCE);
    y[I] = v.x + v.w + part + whole[63 - L];
}
kernel void counts(global int* y) {
    local int bins[8], any;
    if (L < 8) bins[L] = 0;
    any = 0;
    SYNC;
    atomic_inc(bins + (y[I] & 7));
    if (y[I] > 3) any = 1;
    SYNC;
    y[I] = bins[L % 8] + any;
}
kernel void unused_tail(global int* y) {
    local int t[64];
    if (L < 48) t[L] = y[I];
    SYNC;
    int read = t[63 - L];
    y[I] = select(0, read, 63 - L < 48) + (63 - L < 48 ? read : 1);
}
kernel void flattened(global int* y) {
    local int t[8][8];
    int w[2][2] = {{1, 2}, {3, 4}}, sum = 0;
    ((local int*)t)[L] = L;
    SYNC;
    for (int* p = w[0]; p != &w[1][2]; ++p) sum += *p;
    y[I] = t[L % 8][L / 8] + sum;
}
kernel void early_group(global int* y) {
    local int t[64];
    if (get_group_id(0) == get_num_groups(0) - 1) return;
    t[L] = y[I];
    for (int s = 32; s != 0; s /= 2) {
        SYNC;
        if (L < s) t[L] += t[L + s];
    }
    if (L == 0) y[I] = t[0];
})";

struct Body {
    cl_char tag;
    cl_float3 at;
    cl_short mass;
};

}  // namespace simulated

using simulated::faults;

TEST_CASE_METHOD(Simulated, "checker: overruns and divergent barriers are errors with their line", "[simulated]") {
    SKIP_WITHOUT_OCLGRIND();
    const Program program = build(faults);
    const Kernel stage = program.kernel("stage");
    const Buffer<float> x = numbers<float>(), y = numbers<float>();
    for (int again = 0; again < 2; ++again)
        CHECK_NAMES(MESSAGE_OF(Error, program.kernel("overrun")(Launch(n).local(128), y)),
                    "wrote outside a local array", line_of(faults, "t[L] = 1") + "work-item (192): t[L] = 1;");
    CHECK_NAMES(MESSAGE_OF(Error, program.kernel("weigh")(n, y, 6)), "private array, at index 4 of 4",
                line_of(faults, "w[k] = k"));
    CHECK_NAMES(MESSAGE_OF(Error, stage(Launch(n).local(64), x, y, local<float>(16), n)),
                "argument 2 't' is local memory of 16 elements", "offset 16", line_of(faults, "2 * x[I]"));
    CHECK_NAMES(MESSAGE_OF(Error, stage(Launch(200).local(64).round_up(), x, y, local<float>(64), 200)),
                "only 8 work-items", line_of(faults, "First.") + "work-group (3)");
    CHECK_NAMES(MESSAGE_OF(Error, program.kernel("guarded")(n, y, 1 << 20)), "assert",
                line_of(faults, "assert(k") + "work-item (");
    CHECK(y.to_vector() == x.to_vector());
}

TEST_CASE_METHOD(Simulated, "checker: a missing barrier and unwritten local memory are warnings with their lines",
                 "[simulated]") {
    SKIP_WITHOUT_OCLGRIND();
    const Program program = build(faults);
    const Buffer<float> x = numbers<float>(), y = numbers<float>();
    for (int again = 0; again < 2; ++again) program.kernel("mirror")(Launch(n).local(64), x, y);
    CHECK_NAMES(warning(), "barrier is missing", line_of(faults, "t[L] = x[I];"), line_of(faults, "t[63 - L]"));
    // Often, since on Intel's CPU runtime only some launches have results that follow the padding, like a stray read.
    for (int again = 0; again < 20; ++again) program.kernel("total")(Launch(n).local(64), x, y, 48);
    CHECK_NAMES(warning(), "local memory that nothing has written", line_of(faults, "y[I] = sum"));
}

TEST_CASE_METHOD(Simulated, "checker: a result that varies is traced to a race or to a variable", "[simulated]") {
    SKIP_WITHOUT_OCLGRIND();
    // What an unset variable holds is up to the driver. So in `unset` it is a race between distant work-items that
    // makes the result vary for sure, and the simulation of a few neighbours sees only the variable.
    const std::string code = R"(
        kernel void unset(global int* y, int zero) {
            int i = get_global_id(0), counts[4];
            counts[zero] = 1;
            y[i] = y[(i + 128) % 256] + counts[zero + 1] * zero;
        }
        kernel void in_place(global int* y) {
            int k = get_global_id(0) + 1;
            y[k] = max(y[k], y[k - 1]);
        })";
    const Program program = build(code);
    program.kernel("unset")(n, numbers(), 0);
    CHECK_NAMES(warning(), "a variable that has no value yet", line_of(code, "y[i] ="));

    // The 1 crosses the middle only if the first half runs first, so its writer changes nothing when it runs alone.
    std::vector<int> values(n + 1);
    values[n / 2] = 1;
    program.kernel("in_place")(n, inout(values));
    CHECK_NAMES(warning(), "work-items race", line_of(code, "y[k] ="));
}

TEST_CASE("checker: correct kernels are simulated once for each size, and draw nothing", "[simulated]") {
    SKIP_WITHOUT_OCLGRIND();
    const ScopedVariable oclgrind("CLWRAP_OCLGRIND", "on"), check("CLWRAP_CHECK", "strict");
    const LoggedContext logged;
    const Program program(logged.context, simulated::sound);
    const Launch launch = Launch(256).local(64);
    const Buffer<int> y(logged.context, counting(256));
    CHECK_NOTHROW(program.kernel("triples")(launch, Buffer<cl_float3>(logged.context, 256)));
    CHECK_NOTHROW(program.kernel("padding")(launch, Buffer<simulated::Body>(logged.context, 256)));
    CHECK_NOTHROW(program.kernel("copies")(launch, Buffer<float>(logged.context, 256, 1.5F)));
    for (const char* name : {"counts", "unused_tail", "flattened", "early_group", "counts"})
        CHECK_NOTHROW(program.kernel(name)(launch, y));
    INFO(logged.log.str());
    CHECK(logged.count("simulated by Oclgrind") == 7);
    program.kernel("counts")(Launch(128).local(64), y);
    CHECK(logged.count("simulated by Oclgrind") == 8);
}

TEST_CASE_METHOD(Simulated, "checker: the line is found in large buffers that are read all over", "[simulated]") {
    SKIP_WITHOUT_OCLGRIND();
    const Kernel gather = build(faults).kernel("gather");
    const int count = 1 << 18;
    std::vector<int> places(count);
    for (std::size_t i = 0; i < places.size(); ++i) places[i] = static_cast<int>(i * 7919 % count);
    const Buffer<float> x = numbers<float>(count), y = numbers<float>(count);
    places[123456] = count + 5;
    CHECK_NAMES(MESSAGE_OF(Error, gather(count, in(places), x, y)), "at offset 262149;",
                line_of(faults, "x[places[I]]") + "work-item (123456): float other = x[places[I]];");
    places[123456] = 0;
    const Buffer<float> gappy(context, count);
    gappy.fill(1, 0, count - 1);
    gather(count, in(places), gappy, y);
    CHECK_NAMES(warning(), "element 262143;", line_of(faults, "x[places[I]]"));
    CHECK_NAMES(MESSAGE_OF(Error, gather(count, in(places), x, in(y))), "in()", line_of(faults, "y[I] += other"));
}

TEST_CASE_METHOD(Simulated, "checker: the line is that of the user's own file, through includes", "[simulated]") {
    SKIP_WITHOUT_OCLGRIND();
    const TemporaryFolder folder;
    folder.write("lib/put it.h",
                 "#pragma once\r\n\r\nvoid put(global int* y, int at) {\r\n    y[at] = VALUE;\r\n}\r\n");
    const fs::path file =
        folder.write("main.cl", "// Puts.\n#include \"lib/put it.h\"\nkernel void f(global int* y, int a, int b) {\n"
                                "    put(y, get_global_id(0) + a);\n    if (b) y[b] = 2;\n}\n");
    const Kernel f = Program(context, Source::file(file), BuildOptions().define("VALUE", 7)).kernel();
    CHECK_NAMES(MESSAGE_OF(Error, f(n, numbers(), 1, 0)), "put it.h:4: work-item (255): y[at] = VALUE;");
    CHECK_NAMES(MESSAGE_OF(Error, f(n, numbers(), 0, -1)), "main.cl:5: work-item (0): if (b) y[b] = 2;");
}

TEST_CASE_METHOD(Simulated, "checker: options reach Oclgrind as they are, whatever a shell would make of them",
                 "[.][once]") {
    SKIP_WITHOUT_OCLGRIND();
    const std::string code = "kernel void f(global int* y) { int w[40] = {0}; y[0] = w[y[0] + MARK]; }";
    const Program program(context, Source::text(code, "faults.cl"), BuildOptions().flag("-DMARK='$'*(1<<1)"));
    CHECK_NAMES(MESSAGE_OF(Error, program.kernel()(1, numbers())), "private array, at index 73 of 40");
}

TEST_CASE_METHOD(Simulated, "checker: a finding stands where Oclgrind fails, and says why it has no line",
                 "[simulated]") {
    SKIP_WITHOUT_OCLGRIND();
    const Kernel put = kernel("put");
    const TemporaryFolder folder;
    const auto reason_with = [&](const std::string& name, const std::string& script) {
        const fs::path program = folder.write(name, "#!/bin/sh\n" + script + "\n");
        fs::permissions(program, fs::perms::owner_all);
        const ScopedVariable other("CLWRAP_OCLGRIND", program.string());
        return MESSAGE_OF(Error, put(n, numbers(), 7, 1, 1));
    };
    CHECK_NAMES(reason_with("refuses", "echo 'input.cl:1:1: error: no such type' >&2; exit 1"), "offset 256",
                "work-item (255)", "Oclgrind cannot run the kernel: no such type");
    // It spins only under the shortest limit, which is that of the first simulation.
    CHECK_NAMES(reason_with("spins", "[ $(ulimit -t) = 1 ] && while :; do :; done; kill -XCPU $$"), "work-item (255)",
                "out of time");
    CHECK_NAMES(reason_with("stopped early", "kill -KILL $$"), "work-item (255)", "out of time");
    const ScopedVariable path("PATH", folder.path().string());
    CHECK_NAMES(MESSAGE_OF(Error, put(n, numbers(), 7, 1, 1)), "work-item (255)", "install Oclgrind");
}

#ifndef _WIN32
TEST_CASE("checker: a saved launch replays in Oclgrind", "[simulated]") {
    SKIP_WITHOUT_OCLGRIND();
    const TemporaryFolder folder;
    const fs::path saved = folder / "it's here";
    const ScopedVariable save("CLWRAP_SAVE", saved.string());
    Checked checked;
    const Kernel put = checked.kernel("put");
    put(Checked::n, checked.numbers(), 7, 1, 0);
    CHECK_FALSE(fs::exists(saved));
    const std::string message = MESSAGE_OF(Error, put(Checked::n, checked.numbers(), 7, 1, 1));
    CHECK_NAMES(read_file(saved / "put-1/finding.txt"), "offset 256", "work-item (255)");
    REQUIRE(holds(message, "run: sh "));
    const std::string command =
        "printf 'continue\\nprint value\\nquit\\n' | " + message.substr(message.find("run: ") + 5);
    CHECK(std::system((command + " >" + (folder / "log").string() + " 2>&1").c_str()) == 0);
    CHECK_NAMES(read_file(folder / "log"), "Invalid write of size 4", "stride + to] = value", "value = 7");

    put({16, 16}, checked.numbers(), 1, 1, 0);
    CHECK_NAMES(checked.warning(), "dimension", "put-2/replay.sh");
    const ScopedVariable nowhere("CLWRAP_SAVE", (folder / "log/below").string());
    Checked other;
    CHECK_NAMES(MESSAGE_OF(Error, other.kernel("put")(1, other.numbers(), 7, 1, -1)), "offset -1", "cannot be written");
}
#endif
