// tune.hpp, clhpp.hpp and embedded kernels. It writes files to the working directory.
#include <clwrap/clhpp.hpp>
#include <clwrap/tune.hpp>

#include "common.hpp"
#include "kernels.hpp"
#include "sums.hpp"

static void tuning(const Context& context) {
    // Only N = 2 builds, and only a local size of 2 divides the range.
    const char* const code =
        "#if N != 2\n#error\n#endif\nkernel void add(global int* x, int n) { x[get_global_id(0)] += n + MORE; }";
    const Buffer<int> buffer(context, Ints(4));
    Tuner tuner(context, code, "add", BuildOptions().define("MORE", 10));
    tuner.define("N", {1, 2}).local_sizes({3, 2}).remember("tuning");
    const auto launch_of = [](const Candidate& candidate) { return Launch(2 * candidate["N"]); };
    const auto n_of = [](const Candidate& candidate) { return candidate["N"]; };
    const Tuned tuned = tuner.run(launch_of, buffer, n_of);
    CHECK(tuned.candidate["N"] == 2 && tuned.candidate.local_size == Sizes{2} && tuned.trials.size() == 4);
    for (const Trial& trial : tuned.trials)
        CHECK(trial.failure.empty() == (trial.candidate.to_string() == tuned.candidate.to_string()));
    CHECK(tuned.candidate.to_string() == "N=2 local=2" && tuned.candidate.defines.at(0).first == "N");
    CHECK_IS(std::chrono::nanoseconds, tuned.trials.back().time, tuned.time);
    CHECK_THROWS(ArgumentError, tuned.candidate["OTHER"]);
    tuned.kernel(tuned.launch, buffer, 1);
    CHECK(buffer.to_vector() == Ints(4, 11) && count_files("tuning") == 1);
    CHECK(tuner.run(launch_of, buffer, n_of).trials.empty());

    Tuner plain(context, scale_code, "scale");
    CHECK(Tuner(plain).local_sizes(std::vector<Sizes>{{3}, {}}).run(4, buffer, 1).candidate.local_size.empty());
    CHECK(plain.local_sizes({{3, 1}, {2, 1}}).remember().run({4, 1}, buffer, 1).candidate.local_size == Sizes{2, 1});
}

/// Checks the classes on both sides, and that the handle is the same all the way.
template <class Theirs, class Ours>
static void round_trip(const Ours& ours) {
    static_assert(std::is_same_v<decltype(to_clhpp(ours)), Theirs>);
    const Theirs theirs = to_clhpp(ours);
    static_assert(std::is_same_v<decltype(from_clhpp(theirs)), Ours>);
    CHECK(theirs() == ours.native() && from_clhpp(theirs).native() == ours.native());
}

static void conversions(const Context& context) {
    const Program program(context, scale_code);
    const Buffer<int> buffer(context, {1, 2});
    const UserEvent gate = context.make_user_event();
    round_trip<cl::Platform>(Platform::of(context.device()));
    round_trip<cl::Device>(context.device());
    round_trip<cl::Context>(context);
    round_trip<cl::CommandQueue>(context.queue());
    round_trip<cl::Event>(context.queue().marker());
    round_trip<cl::UserEvent>(gate);
    round_trip<cl::Program>(program);
    round_trip<cl::Kernel>(program.kernel());
    round_trip<cl::Buffer>(buffer.as_bytes());
    gate.complete();
    CHECK(from_clhpp<int>(to_clhpp(buffer)).to_vector() == Ints{1, 2});
    CHECK(from_clhpp(cl::Context(to_clhpp(context.device())), ContextOptions().profiling()).queue().is_profiling());
    const CompiledSource object(context, scale_code);
    CHECK(to_clhpp(object)() == object.native());
    CHECK_THROWS(ArgumentError, from_clhpp(cl::Kernel()));
    if (!available(context.device().supports_images(), "images")) return;
    round_trip<cl::Sampler>(Sampler(context));
    const Image picture(context, {2, 1}, Ints{3, 4});
    const cl::Image2D theirs = to_clhpp(picture);
    CHECK(from_clhpp<int>(theirs).to_vector() == Ints{3, 4});
    CHECK(from_clhpp<int>(to_clhpp<cl::Image3D>(Image<int>(context, {2, 2, 3}))).depth() == 3);
    CHECK_THROWS(ArgumentError, to_clhpp<cl::Image3D>(picture));
}

static void embedded(const Context& context) {
    const Program program(context, kernels() + sums());
    Ints first(1), second(1);
    program.kernel("first")(1, out(first));
    program.kernel("second")(1, out(second));
    CHECK(first[0] == 1 && second[0] == 321);
}

int main() {
    const Context context;
    tuning(context);
    conversions(context);
    embedded(context);
    return failures == 0 ? 0 : 1;
}
