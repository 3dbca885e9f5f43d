// One call is one command: whatever threads do at once, the outcome is that of some order of their calls.
//
// CLWRAP_TEST_SECONDS makes the test run longer, and CLWRAP_TEST_SEED gives its first seed. A seed fixes the calls of
// each thread, but not their timing.
#include "ordering/random_caller.hpp"
#include "support/watchdog.hpp"

namespace threaded {
namespace {

unsigned number_from(const char* variable, unsigned otherwise) {
    const char* const text = std::getenv(variable);
    return text != nullptr ? static_cast<unsigned>(std::stoul(text)) : otherwise;
}

/// Ends each user event a little later, and first makes a call of its own: no call that waits may hold that up.
void end_user_events(OpenEvents& events, RandomCaller& caller, const std::atomic<std::size_t>& working) {
    for (;;) {
        const bool is_last_look = working == 0;
        std::this_thread::sleep_for(std::chrono::microseconds(100));
        if (const UserEvent event = events.take()) {
            caller.call_without_waiting();
            event.complete();
        } else if (is_last_look) {
            return;
        }
    }
}

/// A few calls on each thread, so that their orders can be searched. `model` becomes what the arrays hold afterwards.
OrderSearch::Verdict run_round(SharedData& data, std::mt19937& seeds, Model& model, std::string& history) {
    const std::size_t threads = data.setup.threads;
    OpenEvents open_events;
    std::list<RandomCaller> callers;
    std::atomic<std::size_t> started{0}, working{threads};
    std::vector<std::future<void>> results;
    for (std::size_t i = 0; i < threads; ++i) {
        RandomCaller& caller = callers.emplace_back(data, "thread " + std::to_string(i), seeds,
                                                    data.setup.user_events ? &open_events : nullptr);
        results.push_back(std::async(std::launch::async, [&] {
            const std::shared_ptr<void> at_end(nullptr, [&](void*) { --working; });
            for (++started; started < threads;) std::this_thread::yield();
            for (std::size_t call = 0; call < 20 / threads; ++call) caller.any_call();
        }));
    }
    if (data.setup.user_events)
        end_user_events(open_events, callers.emplace_back(data, "the main thread", seeds), working);
    for (std::future<void>& result : results) result.get();
    for (RandomCaller& caller : callers) caller.wait();
    callers.emplace_back(data, "the main thread", seeds).read_everything();

    const Model start = model;
    std::vector<Call> calls;
    for (RandomCaller& caller : callers) caller.report(calls, model);
    std::sort(calls.begin(), calls.end(), [](const Call& a, const Call& b) { return a.began < b.began; });
    history = "A, B, C and the host array H start as";
    for (const auto& array : start) {
        history += "\n";
        for (const Element& cell : array) history += " " + std::to_string(cell[0]);
    }
    for (const Call& call : calls)
        history += "\n" + std::to_string(call.began) + "-" + std::to_string(call.returned) + " " + call.text;
    return OrderSearch::run(std::move(calls), start);
}

}  // namespace
}  // namespace threaded

TEST_CASE("what threads do at once on shared buffers and queues is some order of their calls", "[threads]") {
    using namespace threaded;
    SKIP_UNLESS(!running_on("Oclgrind"), "only one thread may use Oclgrind");
    const auto end = std::chrono::steady_clock::now() + std::chrono::seconds(number_from("CLWRAP_TEST_SECONDS", 5));
    Watchdog watchdog("the start");
    int rounds = 0, undecided = 0;
    unsigned seed = number_from("CLWRAP_TEST_SEED", 1);
    do {
        Setup setup(seed);
        const std::string place = "CLWRAP_TEST_SEED=" + std::to_string(seed++) + " (" + setup.text() + ")";
        watchdog.now_at(place);
        SharedData data(setup);
        Model model{};
        for (int round = 0; round < (under_checker() ? 1 : setup.size > 10'000 ? 8 : 24); ++round, ++rounds) {
            watchdog.now_at(place + ", round " + std::to_string(round));
            INFO(place << ", round " << round);
            std::string history;
            const OrderSearch::Verdict verdict = run_round(data, setup.random, model, history);
            if (verdict == OrderSearch::Verdict::none)
                FAIL("no order of these calls gives what was read:\n" << history);
            undecided += verdict == OrderSearch::Verdict::too_many_orders ? 1 : 0;
        }
    } while (std::chrono::steady_clock::now() < end);
    CAPTURE(rounds, seed);
    CHECK(undecided <= 1 + rounds / 10);
}

TEST_CASE("the search for an order of calls keeps to real time") {
    using namespace threaded;
    const auto set = [](unsigned began, unsigned returned, std::uint32_t value) {
        return Call{"", began, returned, [=](Model& model) { return (model[0][0][0] = value) == value; }};
    };
    const auto get = [](unsigned began, unsigned returned, std::uint32_t value) {
        return Call{"", began, returned, [=](Model& model) { return model[0][0][0] == value; }, true};
    };
    const auto found = OrderSearch::Verdict::found, none = OrderSearch::Verdict::none;
    CHECK(OrderSearch::run({set(1, 3, 7), set(2, 4, 8), get(5, 6, 7)}, {}) == found);
    CHECK(OrderSearch::run({set(1, 2, 7), set(3, 4, 8), get(5, 6, 7)}, {}) == none);
    CHECK(OrderSearch::run({set(1, 6, 7), get(2, 3, 0), get(4, 5, 7)}, {}) == found);
    CHECK(OrderSearch::run({set(1, 6, 7), get(2, 3, 7), get(4, 5, 0)}, {}) == none);
}
