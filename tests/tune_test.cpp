#include "support/support.hpp"

namespace {

// WORK decides the time by a factor of thousands, so the choice does not depend on the machine's mood.
const char* const busy_code = R"(
    #if WORK < 0
    #error negative work
    #endif
    kernel void busy(global uint* data, global uint* host, local uint* scratch) {
        uint x = data[get_global_id(0)];
        #define MIX x = (x ^ (x >> 7)) * 2654435761u;
        for (int i = 0; i < WORK; ++i) { MIX MIX MIX MIX MIX MIX MIX MIX }
        data[get_global_id(0)] = host[get_global_id(0)] = x + 1;
    })";

}  // namespace

TEST_CASE("the tuner passes over what cannot run, leaves data alone, and remembers") {
    const Context& context = shared_context();
    const TemporaryFolder folder;
    const Buffer<cl_uint> data(context, counting<cl_uint>(4));
    std::vector<cl_uint> host(4, 9);
    const int slow = running_on("Oclgrind") ? 600 : running_on("rusticl") ? 60000 : 400000;
    const auto tune = [&](const char* code) {
        return Tuner(context, code, "busy")
            .define("WORK", {slow, -1, 0})
            .local_sizes({{3}, {4}})
            .remember(folder.path())
            .run(4, data, inout(host),
                 [](const Candidate& candidate) { return local<cl_uint>(candidate.local_size[0]); });
    };
    const Tuned best = tune(busy_code);
    REQUIRE(best.trials.size() == 6);
    CHECK_NAMES(best.trials[0].failure, "not a multiple");
    CHECK_NAMES(best.trials[3].failure, "negative work");
    CHECK(data.to_vector() == counting<cl_uint>(4));
    CHECK(host == std::vector<cl_uint>(4, 9));
    CHECK(best.candidate.to_string() == "WORK=0 local=4");

    const Tuned again = tune(busy_code);
    CHECK(again.trials.empty());
    CHECK(again.candidate["WORK"] == 0);
    CHECK(again.time == best.time);
    again.kernel(again.launch, data, out(host), local<cl_uint>(4));
    CHECK(host == counting<cl_uint>(4, 1));
    CHECK_FALSE(tune((busy_code + "\n// changed"s).c_str()).trials.empty());
    CHECK_NAMES(MESSAGE_OF(Error, Tuner(context, busy_code, "busy").define("WORK", {-1}).run(4)), "no candidate",
                "WORK=-1");
}

TEST_CASE("trials leave shared memory and images alone") {
    const Context& context = shared_context();
    SKIP_UNLESS(supports_svm(context.device()) && context.device().supports_images(),
                "no shared virtual memory or no images");
    SvmVector<int> shared(context, 1);
    const Image<cl_uint> image(context, {1, 1}, std::vector<cl_uint>{7}, ImageFormat::of<cl_uchar4>());
    const Tuned best =
        Tuner(context,
              "kernel void f(global int* s, write_only image2d_t i) { ++*s; write_imageui(i, (int2)(0), (uint4)(1)); }",
              "f")
            .run({1, 1}, shared, image);
    CHECK(shared[0] == 0);
    CHECK(image.to_vector()[0] == 7);
    best.kernel(best.launch, shared, image);
    CHECK(shared[0] == 1);
    CHECK(image.to_vector()[0] == 0x01010101);
}

TEST_CASE("trials leave memory alone that is passed with raw()") {
    const Context& context = shared_context();
    const Buffer<int> count(context, {5});
    const char* const code = "kernel void f(global int* count, global int* none, ulong step) { *count += step; }";
    const Tuned best = Tuner(context, code, "f").run(1, raw(count.native()), raw(cl_mem{}), raw(cl_ulong{2}));
    CHECK(count.get(0) == 5);
    best.kernel(best.launch, raw(count.native()), raw(cl_mem{}), raw(cl_ulong{2}));
    CHECK(count.get(0) == 7);

    SKIP_UNLESS(context.device().supports_images(), "no images");
    const Image<cl_uint> image(context, {1, 1}, std::vector<cl_uint>{7}, ImageFormat::of<cl_uchar4>());
    Tuner(context, "kernel void f(write_only image2d_t i) { write_imageui(i, (int2)(0), (uint4)(1)); }", "f")
        .run({1, 1}, raw(image.native()));
    CHECK(image.to_vector()[0] == 7);
}

TEST_CASE("the tuner passes over an empty launch and a missing kernel") {
    const Buffer<int> data(shared_context(), 8);
    const char* const code =
        "#if TILE != 2\nkernel void f(global int* o) { o[get_global_id(0)] = 1; }\n#endif\nkernel void g(int x) {}";
    const auto groups = [](const Candidate& candidate) {
        return Launch::groups(8 / candidate["TILE"]).local(candidate["TILE"]);
    };
    const Tuned best = Tuner(shared_context(), code, "f").define("TILE", {16, 2, 4}).run(groups, data);
    CHECK(best.candidate["TILE"] == 4);
    CHECK_NAMES(best.trials[0].failure, "no work-items");
    CHECK_NAMES(best.trials[1].failure, "no kernel 'f'");
}

TEST_CASE("local sizes to try are listed as any integers") {
    const auto tried = [](const Tuner& tuner, const Launch& launch) {
        std::string all;
        for (const Trial& trial : tuner.run(launch, 0).trials) all += trial.candidate.to_string() + ";";
        return all;
    };
    Tuner tuner(shared_context(), "kernel void f(int x) {}", "f");
    const int two = static_cast<int>(counting(2).size());
    CHECK(tried(tuner.local_sizes({2, 4}), 4) == "local=2;local=4;");
    CHECK(tried(tuner.local_sizes({{two, 1}}), {4, 4}) == "local=2x1;");
    CHECK(tried(tuner.local_sizes({{}, {2}}), 4) == ";local=2;");
}
