#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <utility>

#include "clwrap/impl/program/built_program.hpp"
#include "clwrap/impl/tuning/shape_search.hpp"

CLWRAP_COMMAND_BEGIN
namespace detail {

/// Learns the fastest shape for each of a kernel's recent ranges. With the cache on, it keeps them between runs.
class SelfTuner final : public Planner {
public:
    /// The kernel owns this, and destroys it before its context and its program.
    explicit SelfTuner(const KernelState& kernel)
        : kernel_(kernel),
          store_(kernel.program && kernel.required_group.at[0] == 0 ? kernel.program->learning_store : std::nullopt) {
        if (store_) load();
    }

    ~SelfTuner() override {
        if (!kernel_.context->is_in_forked_child()) ignore_exceptions([&] { save(); });
    }

    Plan plan(const QueueState& queue, const Range& range, bool may_split, bool may_time) override {
        ShapeSearch& search =
            *(current_ = &search_for(tuned_range(queue.device_index, range.dimensions, range.global, may_split), true));
        const Triple before = search.best();
        const bool was_settled = search.is_settled();
        const Plan next = search.next(queue.progress->last(), may_time);
        if (search.best() == before && search.is_settled() == was_settled) return next;
        unsaved_ = unsaved_ || search.has_learnt();
        if (kernel_.context->log.wants(LogLevel::debug)) {
            kernel_.context->debug_lines.push_back(
                join({"launches of ", kernel_.signature.name, " on ", range.global.text(range.dimensions),
                      " work-items ", search.is_settled() ? "have settled on" : "now use", " the local size ",
                      search.shape().text(range.dimensions)}));
        }
        return next;
    }

    void repeated(std::uint32_t count) noexcept override {
        if (current_ != nullptr) std::exchange(current_, nullptr)->count_launches(count);
    }
    bool resize(Range& range, const Triple& size, std::uint32_t count) noexcept override {
        if (current_ == nullptr || !current_->is_changing() || !current_->follow(size, count)) return false;
        const Shape& shape = current_->shape();
        if (shape.kind == Shape::Kind::groups_and_tails) return false;
        range = {range.dimensions, size, range.offset, shape.local, shape.kind == Shape::Kind::groups};
        return true;
    }
    void timed(const EventRef& first, const EventRef& last) override { current_->timed(first, last); }
    void refused() noexcept override {
        if (current_ != nullptr) current_->refused();
    }

private:
    static constexpr std::size_t most_searches = 32;

    TunedRange tuned_range(std::size_t device, cl_uint dimensions, const Triple& size, bool may_split) const {
        return {&kernel_.facts, &kernel_.context->device(device),
                device,         kernel_.limits[device].most_chosen,
                dimensions,     size,
                may_split};
    }

    /// Moves the search for `range` to the front. If there is none, that of a near size follows the range. Failing
    /// that, a new one starts from what the near one has learnt, in the place of the one that was used longest ago.
    ShapeSearch& search_for(const TunedRange& range, bool uses_near_sizes) {
        std::size_t at = 0, nearby = npos;
        for (; at < searches_.size(); ++at) {
            const TunedRange& known = searches_[at]->range();
            if (known.device != range.device || known.dimensions != range.dimensions ||
                known.may_split != range.may_split)
                continue;
            if (known.size == range.size) break;
            if (nearby == npos && uses_near_sizes && known.is_near(range.size)) nearby = at;
        }
        if (at == searches_.size() && nearby != npos && searches_[nearby]->follow(range.size)) at = nearby;
        if (at == searches_.size()) {
            const Ref<ShapeSearch> search = new ShapeSearch(range);
            if (nearby != npos && searches_[nearby]->has_learnt()) search->restore(searches_[nearby]->best(), false);
            // Sizes that keep changing must not push out what has been learnt, so that goes last.
            std::size_t unlearnt = at;
            while (unlearnt > most_searches / 4 && searches_[unlearnt - 1]->has_learnt()) --unlearnt;
            if (at < most_searches) searches_.emplace_back();
            if (at == most_searches) at = unlearnt > most_searches / 4 ? unlearnt - 1 : at - 1;
            searches_[at] = search;
        }
        for (; at > 0; --at) std::swap(searches_[at], searches_[at - 1]);
        return *searches_.front();
    }

    CLWRAP_DETAIL_IMPL std::string key() const {
        std::string fields;
        put_fields(fields, {kernel_.program->identity(), kernel_.signature.name});
        return fields;
    }

    CLWRAP_DETAIL_IMPL void load() {
        std::string payload;
        if (!store_->load(key(), payload)) return;
        FieldReader fields(payload);
        const auto triple = [&] {
            return Triple{{static_cast<std::size_t>(fields.number(SIZE_MAX)),
                           static_cast<std::size_t>(fields.number(SIZE_MAX)),
                           static_cast<std::size_t>(fields.number(SIZE_MAX))}};
        };
        for (auto left = fields.number(most_searches); left > 0; --left) {
            const auto device = static_cast<std::size_t>(fields.number(kernel_.limits.size() - 1));
            const auto dimensions = static_cast<cl_uint>(fields.number(3));
            const Triple size = triple();
            const bool may_split = fields.number(1) == 1, has_local = fields.number(2) != 0;
            const Triple local = triple();
            const bool settled = fields.number(1) == 1;
            if (size.has_zero()) continue;
            search_for(tuned_range(device, dimensions, size, may_split), false)
                .restore(has_local ? local : Triple{}, settled);
        }
        if (!fields.ended_well()) searches_.clear();
    }

    CLWRAP_DETAIL_IMPL void save() const {
        if (!store_ || !unsaved_) return;
        std::string entries;
        std::size_t count = 0;
        for (const Ref<ShapeSearch>& search : searches_) {
            if (!search->has_learnt()) continue;
            const TunedRange& range = search->range();
            const Triple& local = search->best();
            const Shape::Kind kind = local.has_zero() ? Shape::Kind::drivers_choice : Shape::Kind::groups_and_tails;
            put_fields(entries, {range.device_index, range.dimensions, range.size.at[0], range.size.at[1],
                                 range.size.at[2], range.may_split ? 1 : 0, static_cast<int>(kind), local.at[0],
                                 local.at[1], local.at[2], search->is_settled() ? 1 : 0});
            ++count;
        }
        std::string payload;
        put_fields(payload, {count});
        store_->save(key(), join({payload, entries}), kernel_.program->cache_limit);
    }

    const KernelState& kernel_;
    const std::optional<Store> store_;
    List<Ref<ShapeSearch>> searches_;  // The one that was used last comes first.
    ShapeSearch* current_ = nullptr;   // That of the last plan.
    bool unsaved_ = false;
};

}  // namespace detail
CLWRAP_COMMAND_END
