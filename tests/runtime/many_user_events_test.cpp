#include "support/support.hpp"

namespace {

enum class Sequence { oldest_first, newest_first, shuffled };

/// Launches that each wait for a user event of their own, and then add 1 to a cell of their own.
class OpenLaunches {
public:
    static constexpr std::size_t count = 200;

    explicit OpenLaunches(bool out_of_order)
        : queue_(context_.make_queue(QueueOptions().out_of_order(out_of_order))),
          cells_(context_, std::vector<int>(count)) {
        const Kernel add = kernel_from("kernel void add(global int* cells, int i) { cells[i] += 1; }", {}, context_);
        for (std::size_t i = 0; i < count; ++i) {
            gates_.push_back(context_.make_user_event());
            launches_.push_back(add.enqueue(Launch(1).on(queue_).after(gates_.back()), cells_, i));
        }
    }

    template <class Fails>
    void end(Sequence sequence, Fails fails) const {
        std::vector<std::size_t> order = counting<std::size_t>(count);
        if (sequence == Sequence::newest_first) std::reverse(order.begin(), order.end());
        if (sequence == Sequence::shuffled) std::shuffle(order.begin(), order.end(), std::mt19937(1));
        for (const std::size_t i : order) {
            if (fails(i)) {
                gates_[i].fail();
            } else {
                gates_[i].complete();
            }
        }
    }

    bool succeeded(std::size_t i) const {
        try {
            launches_[i].wait();
        } catch (const Error&) {
            return false;
        }
        return true;
    }

    std::vector<int> cells() const { return cells_.to_vector(); }

private:
    Context context_;
    Queue queue_;
    Buffer<int> cells_;
    std::vector<UserEvent> gates_;
    std::vector<Event> launches_;
};

}  // namespace

TEST_CASE("hundreds of user events are open at once, and are completed in any order") {
    const Sequence sequence = GENERATE(Sequence::oldest_first, Sequence::newest_first, Sequence::shuffled);
    const bool out_of_order = GENERATE(false, true);
    CAPTURE(sequence, out_of_order);
    SKIP_UNLESS(!out_of_order || offers_out_of_order(shared_context().device()), "no out-of-order queues");
    const OpenLaunches launches(out_of_order);
    launches.end(sequence, [](std::size_t) { return false; });
    for (std::size_t i = 0; i < OpenLaunches::count; ++i) REQUIRE(launches.succeeded(i));
    CHECK(launches.cells() == std::vector<int>(OpenLaunches::count, 1));
}

TEST_CASE("of hundreds of open user events some fail, and their commands never run") {
    const Sequence sequence = GENERATE(Sequence::oldest_first, Sequence::newest_first, Sequence::shuffled);
    const bool out_of_order = GENERATE(false, true);
    CAPTURE(sequence, out_of_order);
    SKIP_UNLESS(!out_of_order || offers_out_of_order(shared_context().device()), "no out-of-order queues");
    constexpr std::size_t first_failure = 120;
    const auto fails = [](std::size_t i) { return i >= first_failure && i % 10 == 0; };
    const OpenLaunches launches(out_of_order);
    launches.end(sequence, fails);
    std::vector<bool> succeeded;
    for (std::size_t i = 0; i < OpenLaunches::count; ++i) succeeded.push_back(launches.succeeded(i));
    const std::vector<int> cells = launches.cells();
    for (std::size_t i = 0; i < OpenLaunches::count; ++i) {
        CAPTURE(i);
        // A command that follows a failed one in its queue may fail with it. But if it reports success, it has run.
        if (fails(i)) REQUIRE_FALSE(succeeded[i]);
        if (i < first_failure) REQUIRE(succeeded[i]);
        if (fails(i) || succeeded[i]) REQUIRE(cells[i] == (fails(i) ? 0 : 1));
        REQUIRE(cells[i] <= 1);
    }
}
