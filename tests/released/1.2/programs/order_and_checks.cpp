// What the manual of release 1.2 shows beyond that of 1.1. With an argument, it does one thing for environment.sh.
#include <clwrap/clwrap.hpp>

#include "checks.hpp"
#include "order.hpp"

#if CLWRAP_VERSION < 10200
#error "the version is wrong"
#endif

// clwrap.hpp has the tuner.
static_assert(sizeof(Tuner) + sizeof(Tuned) + sizeof(Trial) + sizeof(Candidate) > 0);

int main(int argc, char** argv) {
    const Context context;
    const std::string task = argc > 1 ? argv[1] : "";
    if (task == "findings") {
        refuses_first_nan(context);
        warning_throws(context);
    } else if (task == "transfers") {
        large_transfers(context);
    } else {
        for (const auto test : {streams_without_events, orders_every_kind_of_memory, orders_by_hand, waits_with_a_limit,
                                callback_enqueues, assertions_cost_nothing})
            test(context);
        large_transfers(Context(ContextOptions().staging(false)));
        names_in_the_profile();
        const Context checked(ContextOptions().check_strict().check_nan());
        for (const auto test : {checker_refuses, refuses_first_nan, warning_throws}) test(checked);
    }
    return failures == 0 ? 0 : 1;
}
