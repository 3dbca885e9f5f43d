#pragma once

#include <chrono>
#include <cstddef>
#include <filesystem>
#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#include "clwrap/program.hpp"

CLWRAP_NAMESPACE_BEGIN

/// One combination that a Tuner tries.
struct Candidate {
    std::vector<std::pair<std::string, int>> defines;  ///< A value for each Tuner::define().
    std::vector<std::size_t> local_size;               ///< One of Tuner::local_sizes(); empty without those.

    /// The value of a define. Throws ArgumentError if it is not one that is tuned.
    int operator[](std::string_view name) const;
    /// Such as `TILE=16 local=16x16`.
    std::string to_string() const;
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

/// What a Tuner has been asked for.
struct TuningTask {
    Context context;
    Source source;
    std::string kernel_name;
    BuildOptions options;
    std::vector<Candidate> combinations{1};  // Of the defines.
    std::vector<std::vector<std::size_t>> local_sizes{1};
    std::optional<std::string> directory{};
};

using LaunchOfCandidate = FunctionRef<Launch(const Candidate&)>;

using UseArguments = FunctionRef<void(Arguments)>;

/// Calls its second argument with the arguments for a candidate.
using ArgumentsOfCandidate = FunctionRef<void(const Candidate&, UseArguments)>;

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
    Tuner(const Context& context, const Source& source, std::string kernel_name, const BuildOptions& options = {});

    /// Tries each of `values` for the define `name`.
    Tuner& define(const std::string& name, const std::vector<int>& values);
    /// Tries each of these local sizes, such as `{{8, 8}, {16, 16}}`. An empty one leaves the launch as it is.
    Tuner& local_sizes(const std::vector<std::vector<std::size_t>>& sizes);
    /// The same for a list in which none is empty, of any integers: `{64, 128}`, or `{{width, 1}, {8, 8}}`.
    Tuner& local_sizes(std::initializer_list<Launch> sizes);
    /// Stores the choice in a private folder within `directory`, by default the user's cache folder. It is used
    /// without trials while device, driver, source, options, candidates and launch sizes stay the same.
    Tuner& remember(const std::filesystem::path& directory = {});

    /// Times the candidates on copies of the arguments, and returns the fastest. `launch`, and any argument, may be a
    /// function of the Candidate. Those that cannot build or launch are passed over; if none can, throws Error.
    template <class LaunchOrFunction = Launch, class... Values>
    Tuned run(const LaunchOrFunction& launch, const Values&... arguments) const {
        const auto launch_for = [&](const Candidate& candidate) {
            return Launch(detail::for_candidate(launch, candidate));
        };
        const auto with_arguments = [&]([[maybe_unused]] const Candidate& candidate, detail::UseArguments visit) {
            [&](const auto&... values) {
                visit(detail::PackedArguments<std::decay_t<decltype(values)>...>(values...));
            }(detail::for_candidate(arguments, candidate)...);
        };
        return run_trials(launch_for, with_arguments);
    }

private:
    Tuned run_trials(detail::LaunchOfCandidate launch_for, detail::ArgumentsOfCandidate with_arguments) const;

    detail::TuningTask task_;
};

CLWRAP_NAMESPACE_END
