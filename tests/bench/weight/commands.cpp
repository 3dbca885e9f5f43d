// Ordinary launches and small transfers, for callgrind to count; see run.sh in this folder.
#include <valgrind/callgrind.h>

#include <clwrap/clwrap.hpp>

namespace {

/// Leaves one dump of counts, for 100 calls of `work`. Those before them let the library learn and settle.
template <class Work>
void count(const clwrap::Context& context, const char* name, const Work& work) {
    for (int i = 0; i < 1000; ++i) work();
    CALLGRIND_START_INSTRUMENTATION;
    CALLGRIND_ZERO_STATS;
    for (int i = 0; i < 100; ++i) work();
    CALLGRIND_DUMP_STATS_AT(name);
    CALLGRIND_STOP_INSTRUMENTATION;
    context.finish();
}

}  // namespace

int main() {
    using namespace clwrap;
    const Context context;
    const Kernel scale =
        Program(context, "kernel void scale(global int* data, int factor) { data[get_global_id(0)] *= factor; }")
            .kernel();
    std::vector<int> host(4096, 1);
    const Buffer<int> data(context, host), other(context, host);

    std::size_t turn = 0;
    count(context, "a repeated launch", [&] { scale(host.size(), data, 1); });
    count(context, "launches of two sizes in turn", [&] { scale(host.size() >> (++turn % 2), data, 1); });
    count(context, "a launch with an event", [&] { scale.enqueue(host.size(), data, 1); });
    count(context, "a launch with inout()", [&] { scale(host.size(), inout(host), 1); });
    count(context, "a write", [&] { data.write(host); });
    count(context, "a read", [&] { data.read(host); });
    count(context, "an asynchronous write, and the wait", [&] { data.write_async(host).wait(); });
    count(context, "a fill", [&] { other.fill(1); });
    count(context, "a temporary buffer", [&] { scale(host.size(), Buffer<int>(context, host), 1); });
    const Queue queues[] = {context.queue(), context.make_queue()};
    count(context, "launches on two queues in turn",
          [&] { scale(Launch(host.size()).on(queues[++turn % 2]), data, 1); });
    return data.to_vector() == std::vector<int>(host.size(), 1) ? 0 : 1;
}
