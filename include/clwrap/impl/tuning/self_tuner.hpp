#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <utility>

#include "clwrap/impl/program/built_program.hpp"
#include "clwrap/impl/tuning/shape_search.hpp"

CLWRAP_IMPL_BEGIN
namespace detail {

/// Learns the fastest shape for each of a kernel's recent ranges. With the cache on, it keeps them between runs.
class SelfTuner final : public Planner {
public:
    /// The kernel owns this, and destroys it before its context and its program.
    explicit SelfTuner(const KernelState& kernel)
        : kernel_(kernel),
          store_(kernel.program && kernel.required_group.at[0] == 0 ? kernel.program->learning_store() : std::nullopt) {
        if (store_) load();
    }

    ~SelfTuner() override {
        if (!kernel_.context->is_in_forked_child()) ignore_exceptions([&] { save(); });
    }

    Plan plan(const QueueState& queue, const Range& range, bool may_split, bool may_time) override {
        ShapeSearch& search =
            *(current_ = &search_for({queue.device_index, range.dimensions, range.global, may_split}));
        if (!may_time) return {search.best(), false, 0};
        const Shape before = search.best();
        const bool was_settled = search.is_settled();
        Plan next = search.next();
        if (search.best() == before && search.is_settled() == was_settled) return next;
        unsaved_ = unsaved_ || search.has_learnt();
        if (kernel_.context->log.wants(LogLevel::debug)) {
            next.debug_message =
                join({"launches of ", kernel_.signature.name, " on ", range.global.text(range.dimensions),
                      " work-items ", search.is_settled() ? "have settled on" : "now use", " the local size ",
                      search.best().text(range.dimensions)});
        }
        return next;
    }

    void repeated(std::uint32_t count) noexcept override {
        if (current_ != nullptr) std::exchange(current_, nullptr)->count_launches(count);
    }
    void timed(const EventRef& first, const EventRef& last) override { current_->timed(first, last); }
    void refused() noexcept override {
        if (current_ != nullptr) current_->refused();
    }

private:
    static constexpr std::size_t most_searches = 32;

    /// Moves the search to the front, or makes one there in the place of the one that was used longest ago.
    ShapeSearch& search_for(const ShapeSearch::Subject& subject) {
        std::size_t at = 0;
        while (at < searches_.size() && !(searches_[at]->subject == subject)) ++at;
        if (at == searches_.size()) {
            // Sizes that keep changing must not push out what has been learnt, so that goes last.
            std::size_t unlearnt = at;
            while (unlearnt > most_searches / 4 && searches_[unlearnt - 1]->has_learnt()) --unlearnt;
            if (at < most_searches) searches_.emplace_back();
            if (at == most_searches) at = unlearnt > most_searches / 4 ? unlearnt - 1 : at - 1;
            searches_[at] = new ShapeSearch(subject, kernel_.context->device(subject.device),
                                            kernel_.limits[subject.device].most_chosen);
        }
        for (; at > 0; --at) std::swap(searches_[at], searches_[at - 1]);
        return *searches_.front();
    }

    std::string key() const {
        std::string fields;
        put_fields(fields, {kernel_.program->identity(), kernel_.signature.name});
        return fields;
    }

    void load() {
        std::string payload;
        if (!store_->load(key(), payload)) return;
        FieldReader fields(payload);
        const auto triple = [&] {
            return Triple{{static_cast<std::size_t>(fields.number(SIZE_MAX)),
                           static_cast<std::size_t>(fields.number(SIZE_MAX)),
                           static_cast<std::size_t>(fields.number(SIZE_MAX))}};
        };
        for (auto left = fields.number(most_searches); left > 0; --left) {
            // A braced list is evaluated from left to right.
            const ShapeSearch::Subject subject{static_cast<std::size_t>(fields.number(kernel_.limits.size() - 1)),
                                               static_cast<cl_uint>(fields.number(3)), triple(), fields.number(1) == 1};
            const Shape shape{static_cast<Shape::Kind>(fields.number(2)), triple()};
            const bool settled = fields.number(1) == 1;
            if (!subject.size.has_zero()) search_for(subject).restore(shape, settled);
        }
        if (!fields.ended_well()) searches_.clear();
    }

    void save() const {
        if (!store_ || !unsaved_) return;
        std::string entries;
        std::size_t count = 0;
        for (const Ref<ShapeSearch>& search : searches_) {
            if (!search->has_learnt()) continue;
            const ShapeSearch::Subject& subject = search->subject;
            const Shape& shape = search->best();
            put_fields(entries,
                       {subject.device, subject.dimensions, subject.size.at[0], subject.size.at[1], subject.size.at[2],
                        subject.may_split ? 1 : 0, static_cast<int>(shape.kind), shape.local.at[0], shape.local.at[1],
                        shape.local.at[2], search->is_settled() ? 1 : 0});
            ++count;
        }
        std::string payload;
        put_fields(payload, {count});
        store_->save(key(), payload + entries, kernel_.program->cache_limit);
    }

    const KernelState& kernel_;
    const std::optional<Store> store_;
    List<Ref<ShapeSearch>> searches_;  // The one that was used last comes first.
    ShapeSearch* current_ = nullptr;   // That of the last plan.
    bool unsaved_ = false;
};

}  // namespace detail
CLWRAP_IMPL_END
