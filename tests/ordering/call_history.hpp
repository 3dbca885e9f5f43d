#pragma once

// Decides whether what some threads have seen is the outcome of any one order of their calls.

#include <algorithm>
#include <array>
#include <cstdint>
#include <functional>
#include <set>
#include <string>
#include <utility>
#include <vector>

namespace threaded {

/// Twelve bytes, so that no driver fills a buffer with it in one command.
using Element = std::array<std::uint32_t, 3>;

/// Every array of the test has five cells. Commands work on whole cells, and keep all elements of a cell equal. So the
/// model needs one element for each cell, and a cell with two values shows that a command has been torn.
constexpr std::size_t cell_count = 5, buffer_count = 3, host_array = buffer_count;
using Model = std::array<std::array<Element, cell_count>, buffer_count + 1>;

struct Call {
    std::string text;
    unsigned began = 0, returned = 0;  // On a counter that all threads share.
    /// Does to the model what the call does, and returns whether the call has seen what the model holds.
    std::function<bool(Model&)> effect;
    bool only_reads = false;
};

/// Searches for an order in which no call comes before one that had returned when it began. That includes each thread's
/// own order.
class OrderSearch {
public:
    enum class Verdict { found, none, too_many_orders };

    static Verdict run(std::vector<Call> calls, const Model& start) {
        std::sort(calls.begin(), calls.end(), [](const Call& a, const Call& b) { return a.returned < b.returned; });
        OrderSearch search(std::move(calls));
        if (search.completes(std::string(search.calls_.size(), 0), start)) return Verdict::found;
        return search.tried_.size() < most_states ? Verdict::none : Verdict::too_many_orders;
    }

private:
    static constexpr std::size_t most_states = 20000;

    explicit OrderSearch(std::vector<Call> calls) : calls_(std::move(calls)) {}

    /// `done` has a 1 for each call that has led to `model`.
    bool completes(std::string done, const Model& model) {
        const std::size_t first = done.find('\0');
        if (first == std::string::npos) return true;
        const std::string state = done + std::string(reinterpret_cast<const char*>(&model), sizeof model);
        if (tried_.size() >= most_states || !tried_.insert(state).second) return false;

        std::vector<std::pair<std::size_t, Model>> choices;
        for (std::size_t i = first; i < calls_.size(); ++i) {
            Model next = model;
            if (done[i] != 0 || calls_[i].began > calls_[first].returned || !calls_[i].effect(next)) continue;
            // To put off a read that fits now opens no further order.
            if (calls_[i].only_reads) choices.clear();
            choices.emplace_back(i, next);
            if (calls_[i].only_reads) break;
        }
        for (const auto& [call, next] : choices) {
            done[call] = 1;
            if (completes(done, next)) return true;
            done[call] = 0;
        }
        return false;
    }

    std::vector<Call> calls_;
    std::set<std::string> tried_;
};

}  // namespace threaded
