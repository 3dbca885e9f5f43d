#pragma once

#include <atomic>
#include <cstddef>
#include <mutex>
#include <string>
#include <utility>

#include "clwrap/detail/config.hpp"

#ifndef _WIN32
#include <unistd.h>

#include <csignal>
#endif

CLWRAP_IMPL_BEGIN
namespace detail {

#ifdef _WIN32

/// Windows has no signals for the threads of a driver, so nothing is printed there.
class CrashNotice {
public:
    explicit CrashNotice(const std::string& /*text*/) noexcept {}
};

#else

/// While it lives, a bad access or instruction on any thread first prints `text` to standard error. The signal then
/// goes where it would have gone. An empty text does nothing.
class CrashNotice {
public:
    explicit CrashNotice(std::string text) : text_(std::move(text)) {
        Shared& all = shared();
        const std::lock_guard<std::mutex> lock(all.mutex);
        for (std::size_t i = 0; i < most_notices && slot_ == nullptr && !text_.empty(); ++i) {
            if (all.texts[i].load() == nullptr) (slot_ = &all.texts[i])->store(&text_);
        }
        if (slot_ == nullptr) return;
        ++all.notices;
        for (Handled& handled : all.fatal_signals) {
            struct sigaction ours {};
            ours.sa_sigaction = on_signal;
            ours.sa_flags = SA_SIGINFO | SA_ONSTACK;
            if (!std::exchange(handled.is_installed, true)) sigaction(handled.number, &ours, &handled.previous);
        }
    }
    CrashNotice(const CrashNotice&) = delete;
    CrashNotice& operator=(const CrashNotice&) = delete;
    ~CrashNotice() {
        if (slot_ == nullptr) return;
        Shared& all = shared();
        const std::lock_guard<std::mutex> lock(all.mutex);
        const std::string* own = &text_;
        slot_->compare_exchange_strong(own, nullptr);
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
        Handled fatal_signals[3] = {{SIGSEGV}, {SIGBUS}, {SIGILL}};
    };

    static Shared& shared() {
        static auto* const all = new Shared;
        return *all;
    }

    static void on_signal(int number, siginfo_t* details, void* registers) {
        for (const std::atomic<const std::string*>& slot : shared().texts) {
            static std::atomic<const std::string*> last_printed{nullptr};  // Several threads may crash at once.
            const std::string* const text = slot.load();
            if (text != nullptr && last_printed.load() != text && write(STDERR_FILENO, text->data(), text->size()) > 0)
                last_printed = text;
        }
        for (const Handled& handled : shared().fatal_signals) {
            const struct sigaction& previous = handled.previous;
            if (handled.number != number) continue;
            if (previous.sa_handler == SIG_DFL || previous.sa_handler == SIG_IGN) {
                sigaction(number, &previous, nullptr);
                raise(number);
            } else if ((previous.sa_flags & SA_SIGINFO) != 0) {
                previous.sa_sigaction(number, details, registers);
            } else {
                previous.sa_handler(number);
            }
        }
    }

    const std::string text_;
    std::atomic<const std::string*>* slot_ = nullptr;
};

#endif

}  // namespace detail
CLWRAP_IMPL_END
