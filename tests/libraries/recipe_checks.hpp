#pragma once

// Runs a recipe of docs/other-libraries.md between clwrap's own launches, with no events.

#include <cmath>
#include <functional>

#include "support/support.hpp"

using Floats = std::vector<float>;
using FloatBuffers = std::vector<Buffer<float>>;

/// One call of a library, and what the host says that it does.
struct Recipe {
    std::string name;  // The one that it gives to run_native().
    /// Its arguments before the call. Only the last may be written, and that one starts unwritten if it is empty here.
    std::vector<Floats> arguments;
    Floats expected;  // The last argument afterwards.
    float tolerance;
    std::function<void(const Queue&, const FloatBuffers&)> run;
};

/// Small whole numbers, which add up exactly in any order.
inline Floats scattered_numbers(std::size_t count, std::size_t seed) {
    Floats values(count);
    for (std::size_t i = 0; i < count; ++i) values[i] = static_cast<float>((i * i + i * seed + seed) % 101) - 40;
    return values;
}

inline std::size_t count_different(const Floats& found, const Floats& expected, float tolerance = 0) {
    REQUIRE(found.size() == expected.size());
    std::size_t count = 0;
    for (std::size_t i = 0; i < found.size(); ++i) count += std::abs(found[i] - expected[i]) <= tolerance ? 0U : 1U;
    return count;
}

/// A kernel for one work-item, which copies `n` floats after `rounds` of other work.
inline Kernel late_copy_kernel(const Context& context) {
    return kernel_from(R"(
        kernel void late_copy(global const float* from, global float* to, int n, int rounds) {
            uint x = 1;
            for (int i = 0; i < rounds; ++i) x = (x ^ x >> 7) * 2654435761u;
            for (int i = 0; i < n; ++i) to[i] = x ? from[i] : 0;
        })",
                       {}, context);
}

enum class Placement { whole_buffers, aligned_slices, unaligned_slices };

/// Launches on `ours` write the arguments late, the library runs on `theirs`, and commands on `ours` then overwrite
/// what it reads and copy what it writes. So a missing wait on either side of the library gives wrong numbers.
inline void check_between_launches(const Recipe& recipe, const Kernel& late_copy, int rounds, const Context& context,
                                   const Queue& ours, const Queue& theirs, Placement placement) {
    constexpr float filler = -77;
    constexpr std::size_t spacing = 4096;  // A multiple of every device's alignment.
    const std::size_t count = recipe.arguments.size(), shift = placement == Placement::unaligned_slices ? 2 : 0;
    const Buffer<float> arena(context, (count + 1) * spacing, filler), result(context, recipe.expected.size());
    FloatBuffers sources, arguments;
    for (std::size_t i = 0; i < count; ++i) {
        const Floats& values = recipe.arguments[i];
        const std::size_t size = values.empty() ? result.size() : values.size();
        sources.emplace_back(context, values);
        arguments.push_back(placement == Placement::whole_buffers ? Buffer<float>(context, size)
                                                                  : arena.slice((i + 1) * spacing + shift, size));
    }
    context.finish();

    for (std::size_t i = 0; i < count; ++i) {
        if (!sources[i].empty()) late_copy(Launch(1).on(ours), sources[i], arguments[i], sources[i].size(), rounds);
    }
    recipe.run(theirs, arguments);
    for (std::size_t i = 0; i + 1 < count; ++i) arguments[i].fill(filler, on(ours));
    late_copy(Launch(1).on(ours), arguments.back(), result, result.size(), 0);
    CHECK(count_different(result.to_vector(on(ours)), recipe.expected, recipe.tolerance) == 0);

    if (placement == Placement::whole_buffers) return;
    arguments.back().fill(filler, on(ours));
    CHECK(count_different(arena.to_vector(), Floats(arena.size(), filler)) == 0);
}

/// Runs `recipe` on two queues and on an out-of-order one, each with every placement. Returns how often that was.
inline std::uint64_t check_everywhere(const Recipe& recipe, const Context& context, int rounds) {
    const Kernel late_copy = late_copy_kernel(context);
    std::uint64_t runs = 0;
    const auto check_on = [&](const Queue& ours, const Queue& theirs) {
        for (const Placement placement :
             {Placement::whole_buffers, Placement::aligned_slices, Placement::unaligned_slices}) {
            INFO(recipe.name << ", placement " << static_cast<int>(placement) << ", out of order "
                             << theirs.is_out_of_order());
            check_between_launches(recipe, late_copy, rounds, context, ours, theirs, placement);
            ++runs;
        }
    };
    check_on(context.queue(), context.make_queue());
    if (offers_out_of_order(context.device())) {
        const Queue queue = context.make_queue(QueueOptions().out_of_order());
        check_on(queue, queue);
    } else {
        std::printf("SKIPPED [%s on an out-of-order queue] the device has none\n", recipe.name.c_str());
    }
    return runs;
}

/// Checks the recipes that `recipes_for` makes for a context: without tools, and under each tool.
inline void check_recipes(const std::function<std::vector<Recipe>(const Context&)>& recipes_for) {
    constexpr int slow = 2'000'000;
    SECTION("its data orders it") {
        const Context context;
        for (const Recipe& recipe : recipes_for(context)) check_everywhere(recipe, context, slow);
    }
    SECTION("the profile has it as one command") {
        const Context context(ContextOptions().collect_profile());
        for (const Recipe& recipe : recipes_for(context)) {
            const std::uint64_t runs = check_everywhere(recipe, context, slow);
            context.finish();
            const Profile profile = context.profile();
            INFO(profile);
            const auto row = std::find_if(profile.rows.begin(), profile.rows.end(),
                                          [&](const ProfileRow& each) { return each.name == recipe.name; });
            REQUIRE(row != profile.rows.end());
            CHECK(row->count == runs);
            CHECK(row->total.count() > 0);
        }
    }
    SECTION("guard zones raise no false alarm, and go on watching its buffers") {
        const Context context(ContextOptions().guard_zones());
        const Kernel late_copy = late_copy_kernel(context);
        for (const Recipe& recipe : recipes_for(context)) {
            check_everywhere(recipe, context, 0);
            const std::size_t size = recipe.expected.size();
            FloatBuffers arguments;
            for (const Floats& values : recipe.arguments)
                arguments.emplace_back(context, values.empty() ? recipe.expected : values);
            recipe.run(context.queue(), arguments);
            const Buffer<float> longer(context, size + 1, 1.0f);
            CHECK_NAMES(MESSAGE_OF(Error, late_copy(1, longer, arguments.back(), size + 1, 0)), "past its end");
        }
    }
    SECTION("the checker raises no false alarm, and counts what it writes as written") {
        const Context context(ContextOptions().check_strict());
        const Kernel late_copy = late_copy_kernel(context);
        for (const Recipe& recipe : recipes_for(context)) check_everywhere(recipe, context, 0);
        // Without the library, the same launch is a finding.
        const Buffer<float> unwritten(context, 16), result(context, 16);
        CHECK_NAMES(MESSAGE_OF(Error, late_copy(1, unwritten, result, 16, 0)), "nothing has written");
    }
}
