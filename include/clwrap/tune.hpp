#pragma once

#include <chrono>
#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "clwrap/clwrap.hpp"
#include "clwrap/impl/kernel/trial_arguments.hpp"

CLWRAP_NAMESPACE_BEGIN

/// One combination that a Tuner tries.
struct Candidate {
    std::vector<std::pair<std::string, int>> defines;  ///< A value for each Tuner::define().
    std::vector<std::size_t> local_size;               ///< One of Tuner::local_sizes(); empty without those.

    /// The value of a define. Throws ArgumentError if it is not one that is tuned.
    int operator[](std::string_view name) const {
        for (const auto& define : defines) {
            if (define.first == name) return define.second;
        }
        detail::throw_argument_error(CL_INVALID_VALUE, {"the candidate '", to_string(), "' has no define '", name, "'"});
    }
    /// Such as `TILE=16 local=16x16`.
    std::string to_string() const {
        std::string text;
        for (const auto& define : defines) detail::append_item(text, " ", {define.first, "=", define.second});
        std::string sizes;
        for (const std::size_t size : local_size) detail::append_item(sizes, "x", {size});
        if (!sizes.empty()) detail::append_item(text, " ", {"local=", sizes});
        return text;
    }
};

/// How one candidate did.
struct Trial {
    Candidate candidate;              ///< What was tried.
    std::chrono::nanoseconds time{};  ///< Its shortest run on the device.
    std::string failure;              ///< Why it could not build or launch; empty if it ran.
};

/// The fastest candidate, ready to run as `kernel(launch, arguments...)`.
struct Tuned {
    Candidate candidate;            ///< The choice.
    Kernel kernel;                  ///< Built with its defines.
    Launch launch;                  ///< With its local size.
    std::chrono::nanoseconds time;  ///< Its shortest run on the device.
    std::vector<Trial> trials;      ///< All candidates; empty if the choice was remembered.
};

namespace detail {

constexpr int tuning_format_version = 1;

struct TuningTask {
    Context context;
    Source source;
    std::string kernel_name;
    BuildOptions options;
    std::vector<Candidate> combinations{1};  // Of the defines.
    std::vector<std::vector<std::size_t>> local_sizes{1};
    std::optional<std::string> directory{};
};

/// One Tuner::run().
class Tuning {
public:
    using Visit = std::function<void(Arguments)>;

    /// `with_arguments(candidate, visit)` calls `visit` with that candidate's arguments.
    Tuning(const TuningTask& task, std::function<Launch(const Candidate&)> launch_for,
           std::function<void(const Candidate&, const Visit&)> with_arguments)
        : task_(task),
          context_(Internals::state(task.context)),
          launch_for_(std::move(launch_for)),
          with_arguments_(std::move(with_arguments)),
          kernels_(task.combinations.size()) {
        for (const Candidate& combination : task.combinations) {
            for (const std::vector<std::size_t>& local_size : task.local_sizes)
                trials_.push_back({{combination.defines, local_size}, (std::chrono::nanoseconds::max)(), {}});
        }
        device_ = queue_for(context_, Internals::state(Internals::state(launch_of(0)).order)).device_index;
    }

    Tuned run() {
        std::optional<Store> store;
        if (task_.directory) store.emplace(*task_.directory, "tuning", tuning_format_version);
        const std::string key = store ? make_key() : "";
        std::string payload;
        if (store && store->load(key, payload)) {
            FieldReader fields(payload);
            const std::size_t index = fields.number(trials_.size() - 1);
            const std::chrono::nanoseconds time(fields.number(SIZE_MAX));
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
        if (local.size() == 1) launch.local(local[0]);
        if (local.size() == 2) launch.local(local[0], local[1]);
        if (local.size() == 3) launch.local(local[0], local[1], local[2]);
        return launch;
    }

    std::string make_key() const {
        std::string key;
        put_devices(key, context_);
        put_fields(key, {device_, task_.kernel_name, Internals::state(task_.options).flags,
                         Internals::state(task_.options).language_version});
        for (const Candidate& combination : task_.combinations) {
            const BuildOptions options = options_of(combination);
            put_fields(key, {hexadecimal(checksum(released_text(Internals::state(task_.source), Internals::state(options))), 16)});
        }
        for (std::size_t i = 0; i < trials_.size(); ++i) {
            const Launch launch = launch_of(i);
            put_fields(key, {trials_[i].candidate.to_string(), Internals::state(launch).size.text(3),
                             Internals::state(launch).local.text(3)});
        }
        return key;
    }

    bool build(std::size_t index) {
        if (kernel_of(index)) return true;
        if (!trials_[index].failure.empty()) return false;
        const Result<Kernel> kernel = attempt<Kernel, KernelState>([&](Ref<KernelState>& made) {
            const Result<Program> program =
                Program::try_build(task_.context, task_.source, options_of(trials_[index].candidate));
            if (!program) return make_error(program.error());
            has_hidden_inputs_ = has_hidden_inputs_ || Internals::state(*program).built->has_hidden_inputs;
            made = Internals::state(*program).kernel(task_.kernel_name);
            return Failure();
        });
        const std::size_t each = task_.local_sizes.size();
        for (std::size_t i = 0; i < each && !kernel; ++i)
            trials_[index / each * each + i].failure = kernel.error().what();
        if (kernel) kernel_of(index) = *kernel;
        return kernel.has_value();
    }

    void time_once(std::size_t index, const Queue& queue, TrialArguments& stand_ins) {
        Trial& trial = trials_[index];
        const Launch launch = launch_of(index).on(queue);
        if (Internals::state(launch).size.has_zero()) {
            trial.failure = "its launch has no work-items";
            return;
        }
        const Result<Event> run = attempt<Event, EventState>([&](Ref<EventState>& event) {
            with_arguments_(trial.candidate, [&](Arguments given) {
                const std::vector<Argument> arguments = stand_ins.fresh(given);
                queue.finish();
                const std::int64_t start = host_time();
                event = launch_kernel(Internals::state(kernel_of(index)), Internals::state(launch),
                                      {arguments.data(), arguments.size(), given.borrow_host_memory}, true);
                std::chrono::nanoseconds time = Internals::make<Event>(event).duration();
                // rusticl 22.3 makes its times up, and no real launch is that short.
                if (time.count() < 10) time = std::chrono::nanoseconds(host_time() - start);
                if (time < trial.time) trial.time = time;
            });
            return Failure();
        });
        if (!run) trial.failure = run.error().what();
    }

    /// Rounds over all candidates, so that a slow spell of the machine hits each alike. The hopeless drop out early.
    std::size_t measure() {
        constexpr int rounds = 16;
        task_.context.finish();
        const Queue queue = task_.context.make_queue(context_.devices[device_], QueueOptions().profiling());
        TrialArguments stand_ins(context_, Internals::state(on(queue)));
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
    std::function<Launch(const Candidate&)> launch_for_;
    std::function<void(const Candidate&, const Visit&)> with_arguments_;
    std::vector<Kernel> kernels_;  // For each combination of defines.
    std::vector<Trial> trials_;
    std::size_t device_ = 0;
    bool has_hidden_inputs_ = false;
};

/// `given`, or what it returns for the candidate if it is a function.
template <class T>
decltype(auto) for_candidate(const T& given, [[maybe_unused]] const Candidate& candidate) {
    if constexpr (std::is_invocable_v<const T&, const Candidate&>) {
        return given(candidate);
    } else {
        return given;
    }
}

}  // namespace detail

/// Finds the fastest values of defines and the fastest local size for a kernel, by timing every combination.
class Tuner {
public:
    /// Tunes the kernel `kernel_name` of `source`, built with `options` and each candidate's defines.
    Tuner(const Context& context, const Source& source, std::string kernel_name, const BuildOptions& options = {})
        : task_{context, source, std::move(kernel_name), options} {}

    /// Tries each of `values` for the define `name`.
    Tuner& define(const std::string& name, const std::vector<int>& values) {
        if (values.empty())
            detail::throw_argument_error(CL_INVALID_VALUE, {"the define '", name, "' needs at least one value to try"});
        for (const auto& earlier : task_.combinations.front().defines) {
            if (earlier.first == name) detail::throw_argument_error(CL_INVALID_VALUE, {"the define '", name, "' is tuned already"});
        }
        std::vector<Candidate> combinations;
        for (const Candidate& earlier : task_.combinations) {
            for (const int value : values) combinations.emplace_back(earlier).defines.emplace_back(name, value);
        }
        task_.combinations = std::move(combinations);
        return *this;
    }
    /// Tries each of these local sizes, such as `{{8, 8}, {16, 16}}`. An empty one leaves the launch as it is.
    Tuner& local_sizes(const std::vector<std::vector<std::size_t>>& sizes) {
        bool usable = !sizes.empty();
        for (const std::vector<std::size_t>& size : sizes) usable = usable && size.size() <= 3;
        if (!usable)
            detail::throw_argument_error(CL_INVALID_VALUE, {"local_sizes needs at least one size, each of at most 3 dimensions"});
        task_.local_sizes = sizes;
        return *this;
    }
    /// The same for a list in which none is empty, of any integers: `{64, 128}`, or `{{width, 1}, {8, 8}}`.
    Tuner& local_sizes(std::initializer_list<Launch> sizes) {
        std::vector<std::vector<std::size_t>> lists;
        for (const Launch& size : sizes) {
            const detail::LaunchState& state = detail::Internals::state(size);
            lists.emplace_back(state.size.at, state.size.at + state.dimensions);
        }
        return local_sizes(lists);
    }
    /// Stores the choice in a private folder within `directory`, by default the user's cache folder. It is used
    /// without trials while device, driver, source, options, candidates and launch sizes stay the same.
    Tuner& remember(const std::filesystem::path& directory = {}) {
        task_.directory = detail::path_text(directory);
        return *this;
    }

    /// Times the candidates on copies of the arguments, and returns the fastest. `launch`, and any argument, may be a
    /// function of the Candidate. Those that cannot build or launch are passed over; if none can, throws Error.
    template <class LaunchOrFunction = Launch, class... Values>
    Tuned run(const LaunchOrFunction& launch, const Values&... arguments) const {
        const auto launch_for = [&](const Candidate& candidate) {
            return Launch(detail::for_candidate(launch, candidate));
        };
        const auto with_arguments = [&]([[maybe_unused]] const Candidate& candidate,
                                        const detail::Tuning::Visit& visit) {
            [&](const auto&... values) {
                visit(detail::PackedArguments<std::decay_t<decltype(values)>...>(values...));
            }(detail::for_candidate(arguments, candidate)...);
        };
        return detail::Tuning(task_, launch_for, with_arguments).run();
    }

private:
    detail::TuningTask task_;
};

CLWRAP_NAMESPACE_END
