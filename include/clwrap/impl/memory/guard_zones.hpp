#pragma once

#include <string>
#include <vector>

#include "clwrap/impl/memory/buffer_commands.hpp"

CLWRAP_NAMESPACE_BEGIN
namespace detail {

/// The bytes just before or after one argument of a launch.
struct GuardZone final : Counted {
    std::string subject;
    Ref<MemoryView> view;   // Dropped once the reads are enqueued, since a context must not own itself.
    std::size_t start = 0;  // In the root buffer.
    std::size_t view_offset = 0, view_bytes = 0, element = 1;
    bool painted = false;  // Else it is the neighbouring data of a slice, and compared with how it was.
    std::string before, after;
};

/// Watches the surroundings of a launch's buffers.
///
/// Painted zones are read after the kernel and painted anew. A slice's neighbours are read before and after, which
/// proves something only if nothing else can have written them.
class GuardCheck final : public DeferredCheck {
public:
    /// Names one buffer argument. All must be named before read_before().
    void watch(MemoryView& view, std::size_t element, const std::string& subject) {
        if (view.bytes == 0) return;
        const Allocation& whole = *view.allocation;
        const std::size_t reach = guard_size(*view.context);
        const std::size_t end = view.offset + view.bytes;
        const std::size_t data_end = whole.bytes - whole.guard;
        const auto add = [&](std::size_t first, std::size_t last, bool painted) {
            const Ref<GuardZone> zone = new GuardZone;
            zone->subject = subject;
            zone->view = &view;
            zone->start = first;
            zone->view_offset = view.offset;
            zone->view_bytes = view.bytes;
            zone->element = element;
            zone->painted = painted;
            zone->before.assign(last - first, static_cast<char>(guard_pattern));
            zone->after = zone->before;
            zones_.emplace_back(zone.get());
        };
        // Even an empty zone stays in the list, where it stands for its view.
        add(view.offset - whole.guard < reach ? whole.guard : view.offset - reach, view.offset, false);
        add(end, data_end - end < reach ? data_end : end + reach, false);
        if (view.offset - whole.guard < reach) add(0, whole.guard, true);
        if (data_end - end < reach) add(data_end, whole.bytes, true);
    }

    /// `alone` says that no other command can run beside the launch.
    void read_before(Command& command, bool alone) {
        for (const Ref<Counted>& entry : zones_) {
            auto& zone = static_cast<GuardZone&>(*entry);
            if (zone.painted) continue;
            const Allocation& whole = *zone.view->allocation;
            if (!alone || whole.mappings.load() != 0 || whole.host != nullptr) zone.before.clear();
            for (const Ref<Counted>& other : zones_) cut_out(zone, *static_cast<GuardZone&>(*other).view);
            zone.after.resize(zone.before.size());
            move(command, zone, zone.before, Direction::to_host);
        }
    }

    void read_after(Command& command) {
        for (const Ref<Counted>& entry : zones_) {
            auto& zone = static_cast<GuardZone&>(*entry);
            move(command, zone, zone.after, Direction::to_host);
        }
        for (const Ref<Counted>& entry : zones_) {
            auto& zone = static_cast<GuardZone&>(*entry);
            if (zone.painted) move(command, zone, zone.before, Direction::to_device);
            zone.view = {};
        }
        if (command.last_event()) last_ = command.last_event();
    }

    /// For when another thread has enqueued something meanwhile, or an argument may be any buffer.
    void distrust_neighbours() noexcept { trust_neighbours_ = false; }

    bool ready() const noexcept override { return !last_ || status_of(last_->handle.get()) <= CL_COMPLETE; }

    void verify() override {
        if (!last_ || wait_for(last_->handle.get(), false) != CL_SUCCESS) return;
        for (const Ref<Counted>& entry : zones_) {
            const auto& zone = static_cast<const GuardZone&>(*entry);
            if (equal(zone.before, zone.after) || (!zone.painted && !trust_neighbours_)) continue;
            const bool past_end = zone.start >= zone.view_offset + zone.view_bytes;
            std::size_t nearest = past_end ? 0 : zone.before.size() - 1;
            while (zone.before[nearest] == zone.after[nearest]) nearest = past_end ? nearest + 1 : nearest - 1;
            const std::size_t byte = zone.start + nearest;
            const std::size_t index = past_end ? (byte - zone.view_offset) / zone.element
                                               : (zone.view_offset - byte + zone.element - 1) / zone.element;
            throw_error(CL_OUT_OF_RESOURCES,
                 {zone.subject, " has ", zone.view_bytes / zone.element, " elements, but the kernel wrote ",
                  past_end ? "past its end, at offset " : "before its start, at offset -", index});
        }
    }

private:
    /// Shrinks a zone of neighbours to the part next to its slice that `argument` does not cover.
    static void cut_out(GuardZone& zone, const MemoryView& argument) {
        const std::size_t end = zone.start + zone.before.size();
        const std::size_t argument_end = argument.offset + argument.bytes;
        if (argument.root() != zone.view->root() || argument.offset >= end || argument_end <= zone.start) return;
        if (zone.start >= zone.view_offset + zone.view_bytes) {
            zone.before.resize(argument.offset > zone.start ? argument.offset - zone.start : 0);
        } else {
            zone.start = argument_end < end ? argument_end : end;
            zone.before.resize(end - zone.start);
        }
    }

    static void move(Command& command, const GuardZone& zone, std::string& bytes, Direction direction) {
        if (bytes.empty()) return;
        const cl_int code =
            direction == Direction::to_host
                ? driver().EnqueueReadBuffer(command.queue(), zone.view->root(), CL_FALSE, zone.start, bytes.size(),
                                             bytes.data(), command.wait_count(), command.wait_list(), command.event())
                : driver().EnqueueWriteBuffer(command.queue(), zone.view->root(), CL_FALSE, zone.start, bytes.size(),
                                              bytes.data(), command.wait_count(), command.wait_list(), command.event());
        check(command.step(code), "checking the guard zones of a buffer");
    }

    std::vector<Ref<Counted>> zones_;
    EventRef last_;
    bool trust_neighbours_ = true;
};

}  // namespace detail
CLWRAP_NAMESPACE_END
