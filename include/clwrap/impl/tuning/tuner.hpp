#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "clwrap/impl/program/program_state.hpp"
#include "clwrap/impl/tuning/trial_arguments.hpp"
#include "clwrap/tuner.hpp"

CLWRAP_IMPL_BEGIN

CLWRAP_API int Candidate::operator[](std::string_view name) const {
    for (const auto& define : defines) {
        if (define.first == name) return define.second;
    }
    detail::throw_argument_error(CL_INVALID_VALUE, {"the candidate '", to_string(), "' has no define '", name, "'"});
}

CLWRAP_API std::string Candidate::to_string() const {
    std::string text;
    for (const auto& define : defines) detail::append_item(text, " ", {define.first, "=", define.second});
    std::string sizes;
    for (const std::size_t size : local_size) detail::append_item(sizes, "x", {size});
    if (!sizes.empty()) detail::append_item(text, " ", {"local=", sizes});
    return text;
}

namespace detail {

/// One Tuner::run().
class Tuning {
public:
    Tuning(const TuningTask& task, LaunchOfCandidate launch_for, ArgumentsOfCandidate with_arguments)
        : task_(task),
          context_(Internals::state(task.context)),
          launch_for_(launch_for),
          with_arguments_(with_arguments),
          kernels_(task.combinations.size()) {
        for (const Candidate& combination : task.combinations) {
            for (const std::vector<std::size_t>& local_size : task.local_sizes)
                trials_.push_back({{combination.defines, local_size}, (std::chrono::nanoseconds::max)(), {}});
        }
        device_ = queue_for(context_, Internals::state(launch_of(0)).order)->device_index;
    }

    Tuned run() {
        std::optional<Store> store;
        if (task_.directory) store.emplace(*task_.directory, "tuning", 1);
        const std::string key = store ? make_key(PastingRules::current) : "";
        std::string payload;
        if (store && (store->load(key, payload) || migrate(*store, key, payload))) {
            FieldReader fields(payload);
            const std::size_t index = fields.number(trials_.size() - 1);
            const std::chrono::nanoseconds time(fields.wide_number());
            if (fields.ended_well() && build(index))
                return {trials_[index].candidate, kernel_of(index), launch_of(index), time, {}};
        }
        const std::size_t best = measure();
        payload.clear();
        put_fields(payload, {best, trials_[best].time.count()});
        if (store && (has_hidden_inputs_ || !store->save(key, payload, UINT64_MAX))) {
            context_.log.write(LogLevel::warning,
                               {"the tuning of ", task_.kernel_name, " is not remembered, because ",
                                has_hidden_inputs_ ? "not all of its inputs can be seen"
                                                   : join({"'", store->folder(), "' cannot be written"})});
        }
        return {trials_[best].candidate, kernel_of(best), launch_of(best), trials_[best].time, trials_};
    }

private:
    Kernel& kernel_of(std::size_t index) { return kernels_[index / task_.local_sizes.size()]; }

    BuildOptions options_of(const Candidate& candidate) const {
        BuildOptions options = task_.options;
        for (const auto& define : candidate.defines) options.define(define.first, define.second);
        return options;
    }

    Launch launch_of(std::size_t index) const {
        Launch launch = launch_for_(trials_[index].candidate);
        const std::vector<std::size_t>& local = trials_[index].candidate.local_size;
        if (!local.empty()) launch.local(span(local));
        return launch;
    }

    /// Finds what an earlier release stored, if that made other texts of the source, and stores it under `key`.
    bool migrate(const Store& store, const std::string& key, std::string& payload) {
        for (const PastingRules rules : {PastingRules::release_1_1, PastingRules::release_1_0}) {
            if (same_since_ <= rules || !store.load(make_key(rules), payload)) continue;
            store.save(key, payload, UINT64_MAX);
            return true;
        }
        return false;
    }

    std::string make_key(PastingRules rules) {
        std::string key = device_fields(context_);
        put_fields(key, {device_, task_.kernel_name, Internals::state(task_.options).flags,
                         Internals::state(task_.options).language_version});
        for (const Candidate& combination : task_.combinations) {
            const PastedSource source =
                pasted_as(rules, Internals::state(task_.source), Internals::state(options_of(combination)));
            if (source.same_since > same_since_) same_since_ = source.same_since;
            put_fields(key, {hexadecimal(checksum(source.pasted.text()), 16)});
        }
        for (std::size_t i = 0; i < trials_.size(); ++i) {
            const Launch launch = launch_of(i);
            put_fields(key, {trials_[i].candidate.to_string(), Internals::state(launch).geometry.size.text(3),
                             Internals::state(launch).geometry.local.text(3)});
        }
        return key;
    }

    bool build(std::size_t index) {
        if (kernel_of(index)) return true;
        const Failure failed = catch_errors([&] {
            const Result<Program> program =
                Program::try_build(task_.context, task_.source, options_of(trials_[index].candidate));
            if (!program) return make_error(program.error());
            has_hidden_inputs_ = has_hidden_inputs_ || Internals::state(*program).built->has_hidden_inputs;
            kernel_of(index) = program->kernel(task_.kernel_name);
            return Failure();
        });
        const std::size_t each = task_.local_sizes.size();
        for (std::size_t i = 0; i < each && failed; ++i)
            trials_[index / each * each + i].failure = failed->error().what();
        return !failed;
    }

    void time_once(std::size_t index, const Queue& queue, TrialArguments& stand_ins) {
        Trial& trial = trials_[index];
        KernelState& kernel = Internals::state(kernel_of(index));
        const Launch launch = launch_of(index).on(queue);
        const Failure failed = catch_errors([&] {
            if (Internals::state(launch).geometry.size.has_zero())
                return make_argument_error(CL_INVALID_VALUE, {"its launch has no work-items"});
            with_arguments_(trial.candidate, [&](Arguments given) {
                const List<Argument> arguments = stand_ins.fresh(given, kernel.signature);
                queue.finish();
                const std::int64_t start = host_time();
                const Event event = as_event(
                    context_.code.launch(kernel, Internals::state(launch), {arguments.data(), arguments.size()}, true));
                event.wait();
                std::chrono::nanoseconds time(host_time() - start);
                if (context_.device(device_).gives_times() && event.duration().count() != 0) time = event.duration();
                if (time < trial.time) trial.time = time;
            });
            return Failure();
        });
        if (failed) trial.failure = failed->error().what();
    }

    /// Rounds over all candidates, so that a slow spell of the machine hits each alike. The hopeless drop out early.
    std::size_t measure() {
        constexpr int rounds = 16;
        task_.context.finish();
        const Queue queue = task_.context.make_queue(
            context_.devices[device_], QueueOptions().manual_order().profiling(context_.device(device_).gives_times()));
        TrialArguments stand_ins(context_, on(queue));
        std::size_t best = npos;
        for (int round = 0; round < rounds; ++round) {
            for (std::size_t i = 0; i < trials_.size(); ++i) {
                if (!is_hopeless(i, best, round) && trials_[i].failure.empty() && build(i))
                    time_once(i, queue, stand_ins);
            }
            best = fastest();
        }
        for (Trial& trial : trials_) {
            if (!trial.failure.empty()) trial.time = {};
        }
        return best;
    }

    /// A short run can be held up for many times its length, so a candidate goes only once it has cost real time.
    bool is_hopeless(std::size_t index, std::size_t best, int rounds_done) const {
        constexpr double enough_nanoseconds = 2e8;
        if (rounds_done < 2) return false;
        const auto time = static_cast<double>(trials_[index].time.count());
        const double margin = rounds_done < 5 ? 3 : 1.5;
        return time * rounds_done >= enough_nanoseconds &&
               time > margin * static_cast<double>(trials_[best].time.count());
    }

    std::size_t fastest() const {
        std::size_t best = npos;
        for (std::size_t i = 0; i < trials_.size(); ++i) {
            if (trials_[i].failure.empty() && (best == npos || trials_[i].time < trials_[best].time)) best = i;
        }
        if (best != npos) return best;
        std::string reasons;
        for (const Trial& trial : trials_) append(reasons, {"\n  ", trial.candidate.to_string(), ": ", trial.failure});
        throw_error(CL_INVALID_OPERATION, {"no candidate for ", task_.kernel_name, " could run:", reasons});
    }

    const TuningTask& task_;
    ContextState& context_;
    LaunchOfCandidate launch_for_;
    ArgumentsOfCandidate with_arguments_;
    std::vector<Kernel> kernels_;  // For each combination of defines.
    std::vector<Trial> trials_;
    std::size_t device_ = 0;
    PastingRules same_since_ = PastingRules::release_1_0;  // Of all combinations; see PastedSource.
    bool has_hidden_inputs_ = false;
};

}  // namespace detail

CLWRAP_API Tuner::Tuner(const Context& context, const Source& source, std::string kernel_name,
                        const BuildOptions& options)
    : task_{context, source, std::move(kernel_name), options} {}

CLWRAP_API Tuner& Tuner::define(const std::string& name, const std::vector<int>& values) {
    if (values.empty())
        detail::throw_argument_error(CL_INVALID_VALUE, {"the define '", name, "' needs at least one value to try"});
    for (const auto& earlier : task_.combinations.front().defines) {
        if (earlier.first == name)
            detail::throw_argument_error(CL_INVALID_VALUE, {"the define '", name, "' is tuned already"});
    }
    std::vector<Candidate> combinations;
    for (const Candidate& earlier : task_.combinations) {
        for (const int value : values) combinations.emplace_back(earlier).defines.emplace_back(name, value);
    }
    task_.combinations = std::move(combinations);
    return *this;
}

CLWRAP_API Tuner& Tuner::local_sizes(const std::vector<std::vector<std::size_t>>& sizes) {
    bool usable = !sizes.empty();
    for (const std::vector<std::size_t>& size : sizes) usable = usable && size.size() <= 3;
    if (!usable)
        detail::throw_argument_error(CL_INVALID_VALUE,
                                     {"local_sizes needs at least one size, each of at most 3 dimensions"});
    task_.local_sizes = sizes;
    return *this;
}

CLWRAP_API Tuner& Tuner::local_sizes(std::initializer_list<Launch> sizes) {
    std::vector<std::vector<std::size_t>> lists;
    for (const Launch& size : sizes) {
        const detail::LaunchGeometry& state = detail::Internals::state(size).geometry;
        lists.emplace_back(state.size.at, state.size.at + state.dimensions);
    }
    return local_sizes(lists);
}

CLWRAP_API Tuner& Tuner::remember(const std::filesystem::path& directory) {
    task_.directory = detail::path_text(directory);
    return *this;
}

CLWRAP_API Tuned Tuner::run_trials(detail::LaunchOfCandidate launch_for,
                                   detail::ArgumentsOfCandidate with_arguments) const {
    return detail::Tuning(task_, launch_for, with_arguments).run();
}

CLWRAP_IMPL_END
