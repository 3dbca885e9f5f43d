#include <atomic>
#include <thread>

#include "support/support.hpp"

// Drivers die of a failed user event only if it meets other work at the wrong moment, so these tests take many rounds.

namespace {

std::vector<Queue> queues_of_each_kind(const Context& context) {
    std::vector<Queue> queues{context.queue(), context.make_queue()};
    // Oclgrind flushes an out-of-order queue in order, and then spins on a user event that the command does not need.
    if (offers_out_of_order(context.device()) && !running_on("Oclgrind"))
        queues.push_back(context.make_queue(QueueOptions().out_of_order()));
    return queues;
}

void spin(std::size_t steps) {
    for (std::atomic<std::size_t> done{0}; done < steps;) ++done;
}

template <class Action>
bool succeeds(Action&& action) {
    try {
        action();
    } catch (const Error&) {
        return false;
    }
    return true;
}

/// Random commands behind two user events. Each command that does work writes the round's number to a cell of its own.
class GatedRound {
public:
    static constexpr std::size_t most_commands = 8;

    GatedRound(const Context& context, std::mt19937& random) : random_(random) {
        for (int i = 0; i < 2; ++i) {
            gates_.push_back(context.make_user_event());
            steps_.push_back({gates_.back(), random() % 3 != 0, {}});
        }
    }

    void enqueue(const Queue& queue, const Kernel& write, const Buffer<int>& cell, const BufferPool& pool, int number) {
        std::vector<Event> waits;
        bool doomed = false;
        for (auto left = random_() % 3; left > 0; --left) {
            const Step& step = steps_[random_() % steps_.size()];
            waits.push_back(step.event);
            doomed = doomed || step.doomed;
        }
        const Launch launch = Launch(1).on(queue).after(waits);
        switch (random_() % 6) {
            case 0: return steps_.push_back({cell.fill(number, on(queue).after(waits)), doomed, cell});
            case 1: return steps_.push_back({write.enqueue(launch, cell, number), doomed, cell});
            case 2: return steps_.push_back({queue.marker(waits), doomed, {}});
            case 3: return steps_.push_back({queue.barrier(waits), doomed, {}});
            case 4: return write(launch, pool.allocate<int>(1), number);
            default: queue.marker(waits);
        }
    }

    /// Returns whether all were completed.
    bool end_gates() {
        for (std::size_t i = 0; i < gates_.size(); ++i) {
            spin(random_() % 2000);
            if (steps_[i].doomed) {
                gates_[i].fail(-77);
            } else {
                gates_[i].complete();
            }
        }
        return !steps_[0].doomed && !steps_[1].doomed;
    }

    /// A command may also fail through its place in a queue, but it has done its work only if it reports success.
    void check(int number, bool all_completed) const {
        for (const Step& step : steps_) {
            const bool ended_well = succeeds([&] { step.event.wait(); });
            if (step.doomed || all_completed) REQUIRE(ended_well == all_completed);
            if (step.cell) REQUIRE((step.cell.to_vector()[0] == number) == ended_well);
        }
    }

private:
    struct Step {
        Event event;
        bool doomed;  // Its wait list leads to a user event that will fail.
        Buffer<int> cell;
    };

    std::mt19937& random_;
    std::vector<UserEvent> gates_;
    std::vector<Step> steps_;
};

}  // namespace

TEST_CASE("a user event may fail just as the work before it ends") {
    const Context context;
    const Buffer<int> earlier(context, 1), later(context, std::vector<int>{-1});
    for (const Queue& queue : queues_of_each_kind(context)) {
        for (int round = 0; round < 1000; ++round) {
            const UserEvent gate = context.make_user_event();
            const Event filled = earlier.fill(round, on(queue));
            later.fill(round, on(queue).after(gate, filled));
            spin(static_cast<std::size_t>(round) * 7 % 4000);
            gate.fail(-77);
            REQUIRE_THROWS_AS(queue.finish(), Error);
        }
    }
    CHECK(later.to_vector()[0] == -1);
}

TEST_CASE("any commands may wait behind user events that fail") {
    const Context context;
    const std::vector<Queue> queues = queues_of_each_kind(context);
    const Kernel write =
        kernel_from("kernel void write(global int* cell, int number) { *cell = number; }", {}, context);
    const BufferPool pool(context, 1 << 20);
    std::vector<Buffer<int>> cells;
    while (cells.size() < GatedRound::most_commands) cells.emplace_back(context, std::vector<int>{0});
    std::mt19937 random(1);
    for (int number = 1; number <= repetitions(1500); ++number) {
        INFO("round " << number);
        GatedRound round(context, random);
        for (std::size_t i = random() % cells.size() + 1; i-- > 0;)
            round.enqueue(queues[random() % queues.size()], write, cells[i], pool, number);
        const bool all_completed = round.end_gates();
        for (const Queue& queue : queues) {
            const bool finished = succeeds([&] { queue.finish(); });
            if (all_completed) REQUIRE(finished);
        }
        round.check(number, all_completed);
    }
}

TEST_CASE("another thread's launches may slip in behind a user event that fails", "[threads]") {
    SKIP_UNLESS(!running_on("Oclgrind"), "Oclgrind is not thread-safe");
    SKIP_UNLESS(!running_on("rusticl"), "rusticl 22.3 can deadlock on a user event of a queue that threads share");
    const Context context;
    const Kernel kernel = kernel_from(saxpy_code, {}, context);
    const Buffer<float> x(context, std::vector<float>{1}), y(context, std::vector<float>{0}), z(context, {0});
    for (std::size_t round = 0; round < static_cast<std::size_t>(repetitions(300)); ++round) {
        const UserEvent gate = context.make_user_event();
        std::atomic<bool> started{false};
        std::thread other([&] {
            for (int i = 0; i < 20; ++i, started = true) kernel(1, 0, x, z);
        });
        while (!started) std::this_thread::yield();
        y.fill(1, after(gate));
        other.join();
        gate.fail(-77);
        REQUIRE_THROWS_AS(context.finish(), Error);
    }
    CHECK(y.to_vector()[0] == 0);
}
