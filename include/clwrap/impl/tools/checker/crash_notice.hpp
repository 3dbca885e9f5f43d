#pragma once

#include <atomic>
#include <cstddef>
#include <mutex>
#include <string>
#include <utility>

#include "clwrap/impl/base/counted.hpp"

#ifndef _WIN32
#include <unistd.h>

#include <csignal>
#endif

CLWRAP_IMPL_BEGIN
namespace detail {

#ifdef _WIN32

/// Windows has no signals for the threads of a driver, so nothing is printed there.
class CrashNotice final : public Counted {
public:
    explicit CrashNotice(const std::string& /*text*/) noexcept {}
};

#else

/// While it lives, a signal on any thread that ends the process first prints `text` to standard error. Signals go where
/// they would have gone, and one that the application handles, as a garbage collector does, prints nothing.
class CrashNotice final : public Counted {
public:
    explicit CrashNotice(std::string text) : text_(std::move(text)) {
        Shared& all = shared();
        const std::lock_guard<std::mutex> lock(all.mutex);
        for (std::size_t i = 0; i < most_notices && slot_ == nullptr; ++i) {
            if (all.texts[i].load() == nullptr) (slot_ = &all.texts[i])->store(&text_);
        }
        if (slot_ == nullptr) return;
        ++all.notices;
        for (Handled& handled : all.fatal_signals) {
            if (!std::exchange(handled.is_installed, true)) install(handled.number, &handled.previous);
        }
    }
    ~CrashNotice() {
        if (slot_ == nullptr) return;
        Shared& all = shared();
        const std::lock_guard<std::mutex> lock(all.mutex);
        slot_->store(nullptr);
        if (--all.notices != 0) return;
        for (Handled& handled : all.fatal_signals) {
            // A handler that was installed meanwhile, as by the driver's compiler, passes signals on to this one.
            struct sigaction now {};
            sigaction(handled.number, nullptr, &now);
            if (now.sa_sigaction != on_signal) continue;
            sigaction(handled.number, &handled.previous, nullptr);
            handled.is_installed = false;
        }
    }

private:
    static constexpr std::size_t most_notices = 16;

    struct Handled {
        int number;
        bool is_installed = false;
        struct sigaction previous {};
    };

    struct Shared {
        std::mutex mutex;
        std::size_t notices = 0;
        std::atomic<const std::string*> texts[most_notices] = {};
        Handled fatal_signals[4] = {{SIGSEGV}, {SIGBUS}, {SIGILL}, {SIGABRT}};
    };

    static Shared& shared() {
        static auto* const all = new Shared;
        return *all;
    }

    static void install(int number, struct sigaction* previous) {
        struct sigaction ours {};
        ours.sa_sigaction = on_signal;
        ours.sa_flags = SA_SIGINFO | SA_ONSTACK;
        sigaction(number, &ours, previous);
    }

    static bool is_fatal(const struct sigaction& action) noexcept {
        return action.sa_handler == SIG_DFL || action.sa_handler == SIG_IGN;
    }

    static void print() {
        for (const std::atomic<const std::string*>& slot : shared().texts) {
            static std::atomic<const std::string*> last_printed{nullptr};  // Several threads may crash at once.
            const std::string* const text = slot.load();
            if (text != nullptr && last_printed.load() != text && write(STDERR_FILENO, text->data(), text->size()) > 0)
                last_printed = text;
        }
    }

    static void on_signal(int number, siginfo_t* details, void* registers) {
        for (Handled& handled : shared().fatal_signals) {
            if (handled.number != number) continue;
            const struct sigaction previous = handled.previous;
            if (is_fatal(previous)) {
                print();
                sigaction(number, &previous, nullptr);
                raise(number);
                return;
            }
            // A handler for one signal only is a crash reporter, and that of Intel's runtime never returns from a
            // kernel's fault. It may stand in front of a collector's handler, though, whose faults are on protected
            // pages.
            const bool is_for_one_signal = (static_cast<unsigned>(previous.sa_flags) & SA_RESETHAND) != 0;
            if (is_for_one_signal) handled.previous.sa_handler = SIG_DFL;
            if (is_for_one_signal && details->si_code > 0 && (number != SIGSEGV || details->si_code != SEGV_ACCERR))
                print();
            struct sigaction before {};
            struct sigaction after {};
            sigaction(number, nullptr, &before);
            if ((previous.sa_flags & SA_SIGINFO) != 0) previous.sa_sigaction(number, details, registers);
            if ((previous.sa_flags & SA_SIGINFO) == 0) previous.sa_handler(number);
            // A handler that only tidies up, as that of LLVM does, puts back the one before it, and the fault comes
            // again.
            sigaction(number, nullptr, &after);
            if (is_fatal(after)) return print();
            if (after.sa_handler != before.sa_handler && after.sa_sigaction != on_signal)
                install(number, &handled.previous);
        }
    }

    const std::string text_;
    std::atomic<const std::string*>* slot_ = nullptr;
};

#endif

}  // namespace detail
CLWRAP_IMPL_END
