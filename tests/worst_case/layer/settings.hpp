#pragma once

// What the environment asks of the layer. ../README.md describes the variables.

#include <array>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <random>
#include <sstream>
#include <string>

namespace worst_case {

enum class Behaviour {
    early_writes,
    early_returns,
    early_reads,
    needs_flush,
    reordering,
    no_overtaking,
    shared_queues,
    callbacks_in_calls,
    mapping_copies,
    device_copies,
    released_objects,
    released_queues
};

inline std::string variable(const char* name, const char* otherwise) {
    const char* const value = std::getenv(name);
    return value != nullptr && *value != '\0' ? value : otherwise;
}

/// Ends the process. Catch2 then names the test that was running.
[[noreturn]] inline void fail_run(const std::string& reason) {
    std::fprintf(stderr, "worst case: %s (WORST_CASE=%s WORST_CASE_SEED=%s)\n", reason.c_str(),
                 variable("WORST_CASE", "").c_str(), variable("WORST_CASE_SEED", "1").c_str());
    std::abort();
}

inline unsigned long number_in(const char* name, const char* otherwise) {
    const std::string text = variable(name, otherwise);
    if (text.find_first_not_of("0123456789") != std::string::npos) fail_run(name + std::string(" is not a number"));
    return std::strtoul(text.c_str(), nullptr, 10);
}

class Settings {
public:
    Settings() {
        std::istringstream list(variable("WORST_CASE", ""));
        for (std::string item; std::getline(list, item, ',');) {
            if (!item.empty()) apply(item);
        }
    }

    /// Whether the behaviour shows this time.
    bool happens(Behaviour behaviour) {
        const How how = switches_.at(static_cast<std::size_t>(behaviour)).how;
        return how == How::always || (how == How::sometimes && random_() % 2 == 0);
    }

    const std::string platform = variable("WORST_CASE_PLATFORM", "Worst Case");
    const std::string vendor = variable("WORST_CASE_VENDOR", "Unknown Vendor");
    const std::string device = variable("WORST_CASE_DEVICE", "Worst Case GPU");
    const std::chrono::seconds patience{number_in("WORST_CASE_PATIENCE", "60")};

private:
    enum class How { never, sometimes, always };
    struct Switch {
        const char* name;
        How how;
    };

    void apply(const std::string& item) {
        const std::string name = item.substr(0, item.find('=')), word = item.substr(name.size());
        if (word != "=never" && word != "=sometimes" && word != "=always")
            fail_run("'" + item + "' must end in =never, =sometimes or =always");
        std::string names = "all";
        bool is_known = false;
        for (Switch& each : switches_) {
            names += std::string(", ") + each.name;
            if (name != "all" && name != each.name) continue;
            each.how = word == "=never" ? How::never : word == "=always" ? How::always : How::sometimes;
            is_known = true;
        }
        if (!is_known) fail_run("'" + name + "' is none of " + names);
    }

    // In the order of Behaviour.
    std::array<Switch, 12> switches_{{{"early_writes", How::sometimes},
                                      {"early_returns", How::sometimes},
                                      {"early_reads", How::never},
                                      {"needs_flush", How::sometimes},
                                      {"reordering", How::sometimes},
                                      {"no_overtaking", How::never},
                                      {"shared_queues", How::sometimes},
                                      {"callbacks_in_calls", How::sometimes},
                                      {"mapping_copies", How::always},
                                      {"device_copies", How::always},
                                      {"released_objects", How::always},
                                      {"released_queues", How::always}}};
    std::mt19937_64 random_{number_in("WORST_CASE_SEED", "1")};
};

/// Like all the layer's state, it is never destroyed, since static objects of the program use the driver to the end.
inline Settings& settings() {
    static auto* const only = new Settings;
    return *only;
}

inline bool happens(Behaviour behaviour) { return settings().happens(behaviour); }

}  // namespace worst_case
