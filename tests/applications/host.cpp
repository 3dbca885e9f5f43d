// An application with two shared libraries and a plug-in. `host SCENARIO PLUGIN [on-thread]` runs one scenario.
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <future>
#include <map>
#include <thread>

#include "entry.hpp"
#include "plugin.hpp"

#ifndef _WIN32
#include <sys/wait.h>
#include <unistd.h>
#endif

extern "C" const Module* first_module();
extern "C" const Module* second_module();

using namespace clwrap;
using namespace std::chrono_literals;

namespace {

std::vector<const Module*> all_modules(const Plugin& plugin) {
    return {&this_module(), first_module(), second_module(), plugin.module()};
}

Kernel kernel_in(const Context& context, const char* name) { return Program(context, module_kernels).kernel(name); }

/// Launches with each of `ours` just before each of `theirs`.
template <class Argument, class Launcher>
int alternate(const std::vector<Argument>& ours, const std::vector<Argument>& theirs, Launcher launch) {
    for (const Argument& first : ours) {
        for (const Argument& second : theirs) {
            launch(first);
            launch(second);
        }
    }
    return static_cast<int>(ours.size() * theirs.size());
}

void launches_tell_arguments_apart(const std::string& path) {
    const Plugin plugin(path);
    const Context context;
    const Kernel add = kernel_in(context, "add"), add_left_of = kernel_in(context, "add_left_of");
    Arguments ours;
    first_module()->make_arguments(context, 1, Addressing::clamp_to_edge, ours);
    for (const Module* other : {&this_module(), second_module(), plugin.module()}) {
        Arguments theirs;
        other->make_arguments(context, 0, Addressing::clamp, theirs);
        alternate(ours.buffers, theirs.buffers, [&](const Buffer<int>& buffer) { add(1, buffer, 1); });
        for (const Buffer<int>& buffer : theirs.buffers)
            EXPECT(buffer.to_vector()[0] == static_cast<int>(ours.buffers.size()));

        // Only our images hold a 1, and only our samplers reach it.
        const Buffer<int> sum(context, {0});
        int ones = alternate(ours.images, theirs.images,
                             [&](const Image<int>& image) { add_left_of(1, image, ours.samplers[0], sum); });
        EXPECT(sum.to_vector()[0] == ones);
        ones += alternate(ours.samplers, theirs.samplers,
                          [&](const Sampler& sampler) { add_left_of(1, ours.images[0], sampler, sum); });
        EXPECT(sum.to_vector()[0] == ones);
    }
}

void objects_pass_both_ways(const std::string& path) {
    const Plugin plugin(path);
    const std::vector<const Module*> modules = all_modules(plugin);
    for (std::size_t maker = 0; maker < modules.size(); ++maker) {
        std::optional<Context> context;
        modules[(maker + 1) % modules.size()]->make_context(context);
        Objects objects;
        modules[maker]->make(*context, objects);
        for (std::size_t i = 1; i <= modules.size(); ++i) modules[(maker + i) % modules.size()]->use(*context, objects);
        std::string refusal;
        try {
            modules[maker]->launch_wrongly(objects.add);
        } catch (const ArgumentError& error) {
            refusal = error.what();
        }
        EXPECT(refusal.find("'data'") != std::string::npos);
        context.reset();
        modules[(maker + 2) % modules.size()]->drop(objects);
    }
}

void objects_outlive_their_plugin(const std::string& path) {
    const Context context;
    Objects objects;
    const Plugin plugin(path);
    plugin->make(context, objects);
    plugin.close();
    EXPECT(!plugin.is_loaded());
    this_module().use(context, objects);
    first_module()->use(context, objects);
}

// The plug-in is the first to need what a context makes late, such as its pool and the kernel's checked types.
void a_context_outlives_a_plugin_that_used_it(const std::string& path) {
    const Context context;
    Objects objects;
    this_module().make(context, objects);
    for (int round = 0; round < 2; ++round) {
        const Plugin plugin(path);
        plugin->use(context, objects);
        Objects own;
        plugin->make(context, own);
        plugin->use(context, own);
        plugin->drop(own);
        plugin.close();
        EXPECT(!plugin.is_loaded());
        this_module().use(context, objects);
    }
}

// In the next three, clwrap keeps the plug-in loaded, since its code may still be called.

void a_context_outlives_the_plugin_that_made_it(const std::string& path) {
    std::optional<Context> context;
    Objects objects;
    const Plugin plugin(path);
    plugin->make_context(context);
    plugin->make(*context, objects);
    plugin.close();
    this_module().use(*context, objects);
}

void a_callback_outlives_its_plugin(const std::string& path) {
    static std::atomic<int> completions{0};
    const Context context;
    const UserEvent gate = context.make_user_event();
    const Plugin plugin(path);
    plugin->count_completion(Buffer<int>(context, 1).fill(0, after(gate)), completions);
    plugin.close();
    gate.complete();
    context.finish();
    for (int i = 0; i < 1000 && completions == 0; ++i) std::this_thread::sleep_for(10ms);
    EXPECT(completions == 1);
}

void a_transfer_outlives_its_plugin(const std::string& path) {
    const Context context;
    const Buffer<int> buffer(context, 1024);
    const UserEvent gate = context.make_user_event();
    const Plugin plugin(path);
    plugin->write_temporary(buffer, 7, gate);
    plugin.close();
    gate.complete();
    EXPECT(buffer.to_vector() == std::vector<int>(1024, 7));
}

void wrapped_handles_mix_with_their_originals(const std::string& path) {
    const Plugin plugin(path);
    for (const Module* module : all_modules(plugin)) {
        const Context context;
        const Kernel add = kernel_in(context, "add"), slow = kernel_in(context, "slow");
        const Queue queue = context.make_queue();
        const Buffer<int> theirs(context, {0, 0}), ours(context, {0, 0});
        slow(1, theirs);
        EXPECT(module->read_first(theirs.native(), context.queue().native()) == 42);

        const Event filled = theirs.fill(1);
        Wrapped wrapped;
        module->wrap(theirs.native(), queue.native(), add.native(), filled.native(), wrapped);
        add(2, wrapped.buffer, 1);
        wrapped.buffer.copy_to(ours).wait();
        const Event added = wrapped.add.enqueue(Launch(2).on(queue).after(filled), ours, 1);
        add(Launch(2).on(wrapped.queue).after(wrapped.event, added), ours, 1);
        ours.copy_to(wrapped.buffer, on(wrapped.queue)).wait();
        EXPECT(theirs.to_vector() == std::vector<int>(2, 4));

        // A command behind the host's user event holds up one of the module's, which shares the event's fate.
        for (const bool fails : {false, true}) {
            const UserEvent gate = context.make_user_event();
            const Event held = ours.fill(fails ? 9 : 5, on(context.make_queue()).after(gate));
            const Event follower = wrapped.buffer.fill(fails ? 9 : 5, on(context.make_queue()).after(held));
            EXPECT(!follower.is_complete());
            fails ? gate.fail() : gate.complete();
            bool has_failed = false;
            try {
                follower.wait();
            } catch (const Error&) {
                has_failed = true;
            }
            EXPECT(has_failed == fails && wrapped.buffer.to_vector()[0] == 5);
        }

        // The two have met, and so share their default queue.
        slow(1, theirs);
        EXPECT(wrapped.buffer.to_vector()[0] == 42);
    }
}

void borrowing_waits_long_for_another_threads_event(const std::string& /*path*/) {
    static std::vector<int> host{1};
    const Context context;
    const Kernel add = kernel_in(context, "add");
    std::promise<Event> made;
    const std::future<void> other = std::async(std::launch::async, [&] {
        const UserEvent gate = context.make_user_event();
        made.set_value(gate);
        std::this_thread::sleep_for(4s);
        gate.complete();
    });
    add(Launch(1).after(made.get_future().get()), Buffer<int>::borrow(context, host), 1);
    EXPECT(host[0] == 2);
}

void borrowing_fails_its_own_threads_event(const std::string& /*path*/) {
    static std::vector<int> host{1};
    const Context context;
    const UserEvent gate = context.make_user_event();
    kernel_in(context, "add")(Launch(1).after(gate), Buffer<int>::borrow(context, host), 1);
    EXPECT(gate.status() < 0 && host[0] == 1);
}

#ifndef _WIN32
void a_forked_child_exits_while_work_is_pending(const std::string& /*path*/) {
    // The child's exit destroys the library's context and its buffer, but not the host's, which is on the stack.
    static std::optional<Context> of_library;
    static Buffer<int> data;
    first_module()->make_context(of_library);
    Context of_host;
    for (const Context* each : {&*of_library, &of_host}) {
        const Context& context = *each;
        data = Buffer<int>(context, {0});
        // Through the C API, so that to clwrap the queue is merely busy, and it stays so for as long as it takes.
        cl_event hold = clCreateUserEvent(context.native(), nullptr);
        EXPECT(clEnqueueMarkerWithWaitList(context.queue().native(), 1, &hold, nullptr) == CL_SUCCESS);
        data.fill(7);
        context.queue().flush();
        std::this_thread::sleep_for(100ms);  // Lets the driver's threads come to rest, holding no lock.
        const pid_t child = fork();
        if (child == 0) {
            alarm(10);
            std::exit(0);  // NOLINT(concurrency-mt-unsafe): that is the scenario
        }
        int status = -1;
        waitpid(child, &status, 0);
        clSetUserEventStatus(hold, CL_COMPLETE);
        clReleaseEvent(hold);
        EXPECT(status == 0);
        EXPECT(data.to_vector()[0] == 7);
    }
}
#endif

}  // namespace

int main(int argc, char** argv) {
    const std::map<std::string, void (*)(const std::string&)> scenarios{
        {"arguments", launches_tell_arguments_apart},
        {"both-ways", objects_pass_both_ways},
        {"unload-maker", objects_outlive_their_plugin},
        {"unload-user", a_context_outlives_a_plugin_that_used_it},
        {"close-with-context", a_context_outlives_the_plugin_that_made_it},
        {"close-with-callback", a_callback_outlives_its_plugin},
        {"close-with-transfer", a_transfer_outlives_its_plugin},
        {"wrapped", wrapped_handles_mix_with_their_originals},
        {"borrow-waits", borrowing_waits_long_for_another_threads_event},
        {"borrow-fails-event", borrowing_fails_its_own_threads_event},
#ifndef _WIN32
        {"fork", a_forked_child_exits_while_work_is_pending},
#endif
    };
    const std::vector<std::string> words(argv, argv + argc);
    try {
        const auto policy = words.back() == "on-thread" ? std::launch::async : std::launch::deferred;
        std::async(policy, scenarios.at(words.at(1)), words.at(2)).get();
    } catch (const std::exception& error) {
        std::puts(error.what());
        return 1;
    }
}
