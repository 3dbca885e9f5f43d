#include <bitset>

#include "checked.hpp"

namespace {

/// A seeded source of small numbers that gives the same ones with every standard library.
struct Dice {
    std::mt19937 engine;
    explicit Dice(unsigned seed) : engine(seed) {}
    int roll(int low, int high) { return low + static_cast<int>(engine() % static_cast<unsigned>(high - low + 1)); }
};

/// The generated kernels are programs for this one: each step reads an input at an offset and combines it.
const char* const interpreter_code = R"(
    kernel void interpret(global int* a, global int* b, global int* y, constant int4* steps, int count, int stride,
                          int to) {
        int i = get_global_id(0);
        uint value = i;
        for (int k = 0; k < count; ++k) {
            int4 step = steps[k];
            uint read = (step.x ? b : a)[i * step.y + step.z];
            value = step.w == 0 ? value + read : step.w == 1 ? value * 5 - read : rotate(value, 7u) + 3 * read;
        }
        y[i * stride + to] = value;
    })";

}  // namespace

TEST_CASE_METHOD(Checked, "checker: generated kernels are silent, and each planted fault is named") {
    SKIP_ON_SLOW_DRIVERS();
    const unsigned first_seed = GENERATE(0U, 7U, 14U, 21U);
    const Program program(context, interpreter_code);
    for (unsigned seed = first_seed; seed < first_seed + 7; ++seed) {
        INFO("seed " << seed);
        Dice dice(seed);
        std::vector<cl_int4> steps(static_cast<std::size_t>(dice.roll(1, 5)));
        int sizes[] = {1, 1};
        for (cl_int4& step : steps) {
            step = {{dice.roll(0, 1), dice.roll(1, 3), dice.roll(0, 40), dice.roll(0, 2)}};
            sizes[step.s[0]] = std::max(sizes[step.s[0]], (n - 1) * step.s[1] + step.s[2] + 1);
        }
        const int stride = dice.roll(1, 3), last = (n - 1) * stride;
        int to = dice.roll(0, 9);
        Buffer<int> inputs[] = {numbers(static_cast<std::size_t>(sizes[0])),
                                numbers(static_cast<std::size_t>(sizes[1]))};
        Buffer<int> y(context, static_cast<std::size_t>(last + to + 1));
        const auto run = [&] { program.kernel()(n, inputs[0], inputs[1], y, in(steps), steps.size(), stride, to); };
        run();
        CHECK(warnings().empty());

        cl_int4& step = steps.back();
        const std::string input = step.s[0] == 0 ? "argument 0 'a'" : "argument 1 'b'";
        Buffer<int>& read = inputs[step.s[0]];
        switch (seed % 7) {
            case 0:
                to += dice.roll(1, 3000);
                CHECK_NAMES(MESSAGE_OF(Error, run()), "argument 2 'y'", "wrote past its end");
                break;
            case 1:
                to = -dice.roll(1, 3000);
                CHECK_NAMES(MESSAGE_OF(Error, run()), "argument 2 'y'", "wrote before its start");
                break;
            case 2:
                step.s[2] = sizes[step.s[0]] - (n - 1) * step.s[1] + dice.roll(0, 3000);
                CHECK_NAMES(MESSAGE_OF(Error, run()), input, "read", "past its end");
                break;
            case 3:
                step.s[2] = -dice.roll(1, 3000);
                CHECK_NAMES(MESSAGE_OF(Error, run()), input, "read", "before its start");
                break;
            case 4: {
                const int unwritten = dice.roll(0, n - 1) * step.s[1] + step.s[2];
                const auto gap = static_cast<std::size_t>(unwritten);
                read = Buffer<int>(context, read.size());
                read.fill(1, 0, gap);
                read.fill(2, gap + 1, read.size() - gap - 1);
                run();
                CHECK_NAMES(warning(), input, "nothing has written");
                break;
            }
            case 5:
                y = numbers(y.size(), Access::read_only);
                CHECK_NAMES(MESSAGE_OF(Error, run()), "argument 2 'y'", "read_only");
                break;
            default:
                read = numbers(read.size(), Access::write_only);
                CHECK_NAMES(MESSAGE_OF(Error, run()), input, "write_only");
        }
    }
}

namespace {

/// A random graph of commands on three queues, with just the events that order all that touch the same buffer.
struct QueueGraph {
    static constexpr std::size_t size = 12;
    enum Kind { launch, copy, fill, read };
    struct Command {
        int kind;
        std::size_t queue, from, to;
        std::vector<std::size_t> waits;

        bool writes(std::size_t buffer) const { return kind != read && buffer == to; }
        bool touches(std::size_t buffer) const { return writes(buffer) || (kind != fill && buffer == from); }
        bool conflicts_with(const Command& other) const {
            return (writes(to) && other.touches(to)) || (other.writes(other.to) && touches(other.to));
        }
    };
    std::vector<Command> commands;

    QueueGraph(Dice& dice, bool last_is_out_of_order) {
        std::vector<std::bitset<size>> earlier(size);
        for (std::size_t i = 0; i < size; ++i) {
            const auto pick = [&](int count) { return static_cast<std::size_t>(dice.roll(0, count - 1)); };
            Command command{dice.roll(launch, read), pick(3), pick(4), 0, {}};
            command.to = (command.from + 1 + pick(3)) % 4;
            const auto follow = [&](std::size_t other) { (earlier[i] |= earlier[other]).set(other); };
            for (std::size_t other = 0; other < i; ++other) {
                if (commands[other].queue == command.queue && !(last_is_out_of_order && command.queue == 2))
                    follow(other);
            }
            for (std::size_t other = i; other-- > 0;) {
                if (earlier[i][other] || !command.conflicts_with(commands[other])) continue;
                command.waits.push_back(other);
                follow(other);
            }
            commands.push_back(command);
        }
    }
};

}  // namespace

TEST_CASE_METHOD(Checked, "checker: generated queue graphs are silent, and each missing event is named") {
    SKIP_ON_SLOW_DRIVERS();
    const bool loose = offers_out_of_order(context.device());
    const unsigned first_seed = GENERATE(0U, 3U, 6U, 9U, 12U, 15U);
    for (unsigned seed = first_seed; seed < first_seed + 3; ++seed) {
        INFO("seed " << seed);
        Dice dice(seed);
        QueueGraph graph(dice, loose);
        const auto run = [&] {
            const Kernel ints = kernel("ints");
            const Queue queues[] = {context.make_queue(), context.make_queue(QueueOptions().manual_order()),
                                    context.make_queue(QueueOptions().manual_order().out_of_order(loose))};
            const Buffer<int> buffers[] = {numbers(), numbers(), numbers(), numbers()};
            std::vector<std::vector<int>> host(QueueGraph::size, std::vector<int>(n));
            std::vector<Transfer> reads;
            std::vector<Event> events;
            context.finish();
            for (const QueueGraph::Command& command : graph.commands) {
                std::vector<Event> waits;
                for (const std::size_t other : command.waits) waits.push_back(events[other]);
                const Queue& queue = queues[command.queue];
                const Order order = on(queue).after(waits);
                const Buffer<int>&from = buffers[command.from], &to = buffers[command.to];
                if (command.kind == QueueGraph::launch)
                    events.push_back(ints.enqueue(Launch(n).on(queue).after(waits), from, to, how::accumulate, 0, 0));
                if (command.kind == QueueGraph::copy) events.push_back(from.copy_to(to, order));
                if (command.kind == QueueGraph::fill) events.push_back(to.fill(dice.roll(1, 1000), order));
                if (command.kind == QueueGraph::read)
                    events.push_back(reads.emplace_back(from.read_async(host[events.size()], order)));
            }
            context.finish();
            return warnings();
        };
        CHECK(run().empty());
        if (seed != first_seed + 2) continue;

        const auto has_waits = [](const QueueGraph::Command& command) { return !command.waits.empty(); };
        const auto victim = std::find_if(graph.commands.begin() + dice.roll(0, 6), graph.commands.end(), has_waits);
        REQUIRE(victim != graph.commands.end());
        victim->waits.erase(victim->waits.begin());
        CHECK_NAMES(run(), "after(");
    }
}

namespace {

/// A kernel of random statements, one to a line. A fault can be planted in any of them.
class GeneratedKernel {
public:
    static constexpr int group = 32, items = 8 * group, kinds = 7;

    /// It holds a statement of the kind `wanted`, which is broken in `faulty`.
    GeneratedKernel(Dice& dice, int wanted) {
        const int count = dice.roll(3, 8), chosen = dice.roll(0, count - 1);
        for (int i = 0; i < count; ++i) {
            for (int blank = dice.roll(0, 2); blank > 0; --blank) add("    // Nothing happens here.");
            add_statement(i == chosen ? wanted : dice.roll(0, kinds - 1), std::to_string(i), dice, i == chosen);
        }
        add("    y[i] = v;\n}");
    }

    std::string correct =
        "kernel void generated(global const uint* x, global uint* y, global uint* z, int zero) {\n"
        "    local uint t[8][32], spare[32];\n"
        "    const int i = get_group_id(0) * get_local_size(0) + get_local_id(0), l = get_local_id(0);\n"
        "    uint v = i, w[4] = {1, 2, 3, 4};\n";
    std::string faulty = correct;
    std::string guilty;  // The text of the line with the fault.

private:
    void add(const std::string& line) {
        correct += line + "\n";
        faulty += line + "\n";
    }

    void add_statement(int kind, const std::string& row, Dice& dice, bool is_chosen) {
        const std::string small = std::to_string(dice.roll(1, 30)), barrier = "barrier(CLK_LOCAL_MEM_FENCE);";
        const std::string stored = "t[" + row + "][l] = v + 1; ", mixed = "v += t[" + row + "][31 - l];";
        const std::pair<std::string, std::string> forms[kinds] = {
            {"v = v * 3 + x[(i + " + small + ") % 256];", "v = v * 3 + x[i + " + small + "];"},
            {"z[i] = v;", "z[i - " + small + "] = v | 1;"},
            {"v += w[(v + zero) % 4];", "v += w[zero + 4 + l % " + small + "];"},
            {"spare[l] = v; v += spare[l] / 2;", "spare[l + zero + " + small + "] = v;"},
            {stored + barrier + mixed, stored + "if (l < " + small + ") " + barrier},
            {stored + barrier + mixed, stored + mixed},
            {stored + barrier + mixed,
             "if (l < " + small + ") " + stored + barrier + " if (t[" + row + "][31 - l] > 9) ++v;"}};
        if (!is_chosen) return add("    " + forms[kind].first);
        guilty = forms[kind].second;
        correct += "    " + forms[kind].first + "\n";
        faulty += "    " + guilty + "\n";
    }
};

}  // namespace

TEST_CASE("checker: a fault planted on a random line of a generated kernel is reported on that line", "[.][once]") {
    SKIP_WITHOUT_OCLGRIND();
    // CLWRAP_TEST_SEEDS=70 makes a longer run.
    const char* const asked = std::getenv("CLWRAP_TEST_SEEDS");
    for (int seed = 0; seed < (asked != nullptr ? std::stoi(asked) : GeneratedKernel::kinds); ++seed) {
        Dice dice(static_cast<unsigned>(seed));
        const GeneratedKernel generated(dice, seed % GeneratedKernel::kinds);
        INFO("seed " << seed << "\n" << generated.faulty);
        Simulated strict(ContextOptions().check_strict());
        const Buffer<cl_uint> x = strict.numbers<cl_uint>(), y = strict.numbers<cl_uint>(),
                              z = strict.numbers<cl_uint>();
        const auto run = [&](const std::string& code) {
            strict.build(code).kernel()(Launch(GeneratedKernel::items).local(GeneratedKernel::group), x, y, z, 0);
        };
        CHECK_NOTHROW(run(generated.correct));
        CHECK_NAMES(MESSAGE_OF(Error, run(generated.faulty)),
                    line_of(generated.faulty, generated.guilty + "\n") + "work-", generated.guilty);
    }
}
