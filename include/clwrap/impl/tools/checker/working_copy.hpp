#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <string>

#include "clwrap/impl/tools/checker/fillings.hpp"
#include "clwrap/impl/tools/checker/recorded_launch.hpp"

CLWRAP_IMPL_BEGIN
namespace detail {

/// A private, padded copy of one Region on the device, and what runs on it have shown; see `checker_source`.
class WorkingCopy final : public Counted {
public:
    /// `index` is that of the region in its launch.
    WorkingCopy(Scratch& scratch, Region& copied, const ByteSet& varied, std::size_t index)
        : region(copied), scratch_(scratch), index_(index), size_(scratch.vector_size) {
        // A margin holds a few rows of a large picture, and grows a little with the data.
        const std::size_t step = (std::max)(size_, scratch.device.alignment);
        const std::size_t margin =
            region.image_flags != 0
                ? step
                : (std::clamp<std::size_t>(region.bytes / 16, least_margin, 4 << 20) + step - 1) / step * step;
        const std::size_t beyond =
            (std::min<std::size_t>)(region.reach - (std::min)(region.reach, region.bytes), std::size_t{3} << 30);
        front_ = margin / size_;
        count_ = (region.bytes + size_ - 1) / size_;
        total_ = front_ + count_ + (beyond + margin) / size_ + 1;
        outside_.assign(size_, '\0')
            .replace(region.bytes - (count_ - 1) * size_, size_, count_ * size_ - region.bytes, '\xFF');
        if (std::uint64_t{count_ + 1} * size_ > UINT32_MAX) scratch.note(CL_INVALID_BUFFER_SIZE);
        // An index that is several times too large passes through the padding, and then needs room to do no harm in.
        // That room is neither filled nor inspected. It also takes an index that is one of the large fillings.
        const auto room =
            static_cast<std::size_t>((std::min<std::uint64_t>)(scratch.device.global_memory / 64, 256 << 20));
        const std::size_t spare =
            region.image_flags != 0 || total_ * size_ + 2 * room > scratch.device.max_allocation
                ? 0
                : (std::min)((std::max)({region.bytes, region.reach, std::size_t{2} << 20}), room) / step * step;
        start_ = spare / size_;
        work_ = scratch.buffer(spare + total_ * size_ + (std::min)(15 * spare, room));
        reference_ = varied_ = touched_ = input_ = scratch.buffer(count_ * size_);
        found_ = scratch.buffer(4 * (4 + most_edges));
        layout_ = scratch.buffer(region.layout.size());
        scratch.write(layout_, region.layout);
        scratch.copy(region.source_from(0), {input_}, region.bytes);
        if (!varied.empty()) make_mask(varied);
        if (region.image_flags != 0) make_image();
    }

    Region& region;
    Spot difference;  // The first byte in which the last run differs from the first.

    /// Whether the padding of any copy of `region` is sure to reach `offset` from its start.
    static bool pads(const Region& region, std::int64_t offset) noexcept {
        constexpr auto margin = static_cast<std::int64_t>(least_margin);
        return offset >= -margin && offset < static_cast<std::int64_t>((std::max)(region.bytes, region.reach)) + margin;
    }

    bool has_varied() const noexcept { return varied_ != input_; }

    /// Where the data starts, counted from the start of the padding before it.
    std::size_t origin() const noexcept { return front_ * size_; }

    /// The bytes of a part, counted in the same way.
    ByteSet bytes_of(Variation::Part part) const {
        if (part == Variation::varied) return region.varied.moved(0, origin());
        return part == Variation::before ? ByteSet(0, origin()) : ByteSet(origin() + region.bytes, total_ * size_);
    }

    /// What the kernel gets for a part of the region.
    cl_mem argument(std::size_t offset, std::size_t bytes) {
        return image_ ? image_.get() : scratch_.sub_buffer(work_, {data().offset + offset, bytes});
    }

    /// Before a run.
    void prepare(const Variation& variation) {
        const Scalar scalar = region.element.scalar;
        noisy_ = 0;
        for (const Variation::Part part : {Variation::before, Variation::after, Variation::varied}) {
            const std::size_t variant = variation.filling_of(part, index_);
            if (has_noise(scalar, variant)) noisy_ |= part;
            fillings_[part / 2] = variant == edge_filling ? repeated_edge(part == Variation::before)
                                                          : filling(scalar, variant, index_, size_);
        }
        const std::size_t skipped = holds_input_ ? count_ - 1 : 0;
        run(Scratch::prepare, total_ - skipped, skipped, {});
        if (variation.cleared_region == index_) {
            for (const Interval& bytes : variation.cleared->runs())
                scratch_.fill(work_, start_ * size_ + bytes.first, bytes.end - bytes.first, 0);
        }
        if (image_) scratch_.copy(data(), pixels_, region.bytes);
    }

    /// After the kernel has run: sets `difference`, and returns the changed byte of padding that is nearest to the
    /// data. With `only_changed`, as after a part of the launch, bytes that it left alone are not compared.
    Spot inspect(bool only_changed) {
        if (image_) scratch_.copy(pixels_, data(), region.bytes);
        const std::size_t skipped = region.is_const ? count_ - 1 : 0;
        const Found found =
            search(Scratch::inspect, total_ - skipped, skipped,
                   {reference_, touched_, std::size_t{only_changed}, layout_, region.layout.size(), found_});
        difference = found.at[2] == none ? Spot() : Spot{index_, found.at[2], 1};
        holds_input_ = reference_ == input_ && !difference && !has_varied();
        if (found.at[0] != none) return {index_, -std::int64_t{found.at[0]}, 1};
        if (found.at[1] != none) return {index_, static_cast<std::int64_t>((count_ - 1) * size_) + found.at[1], 1};
        return {};
    }

    /// After a run, in place of inspect().
    std::string read(const Spot& spot) {
        if (image_) scratch_.copy(pixels_, data(), region.bytes);
        holds_input_ = false;
        std::string found(spot.size, '\0');
        scratch_.read(work_, data().offset + static_cast<std::size_t>(spot.offset), found.data(), spot.size);
        return found;
    }

    /// After prepare() or inspect().
    Spot first_nan() {
        const std::size_t period = region.layout.size(), elements = region.bytes / period;
        if (elements == 0 || region.layout.find_first_of("\2\4\10") == npos) return {};
        const cl_uint at = search(Scratch::find_nan, elements, 0, {elements, layout_, period, found_}).at[0];
        return at == none ? Spot() : Spot{index_, at, static_cast<std::size_t>(region.layout[at % period])};
    }

    /// Makes the last run the one that later ones are compared with.
    void keep_as_reference() {
        if (holds_input_) return;
        reference_ = scratch_.buffer(count_ * size_);
        scratch_.copy(data(), {reference_}, count_ * size_);
    }

    /// Tells the region what the first run changed, and of the varied bytes, what any run did. A part of an element
    /// counts as all of it.
    void note_written() {
        region.first_gap = 0;
        if (reference_ == input_) return;
        const Element& element = region.element;
        const std::size_t whole =
            element.is_built_in() && element.width != 3 && !image_ ? size_of(element.scalar) : element.size;
        const std::size_t grain = whole % 8 == 0 ? 8 : whole % 4 == 0 ? 4 : 1;
        const auto add = [&](ByteSet& set, std::size_t first, std::size_t end) {
            set.add(first / whole * whole, (std::min)((end + whole - 1) / whole * whole, region.bytes));
        };
        const Found found =
            search(Scratch::list_edges, count_ + 1, 0, {reference_, touched_, grain, most_edges, found_});
        const std::size_t count = none - found.at[3];
        if (count > most_edges) {
            add(region.written, found.at[0], found.at[1]);
            add(region.may_write, found.at[0], none - found.at[2]);
            if (found.at[0] < whole) region.first_gap = whole == grain ? found.at[1] : npos;
            return;
        }
        List<cl_uint> edges(count);
        if (count != 0) scratch_.read(found_, sizeof found, edges.data(), count * sizeof(cl_uint));
        std::sort(edges.begin(), edges.end());
        for (std::size_t i = 0; i + 1 < count; i += 2) add(region.written, edges[i], edges[i + 1]);
        region.may_write = region.written;
        const ByteSet gaps = ByteSet(0, region.bytes).without(region.written);
        region.first_gap = gaps.empty() ? npos : gaps.runs().front().first;
    }

private:
    static constexpr std::size_t most_edges = 65536, least_margin = 256 << 10;
    static constexpr cl_uint none = UINT32_MAX;

    /// The numbers that a kernel has lowered from `none`.
    struct Found {
        cl_uint at[4] = {none, none, none, none};
    };

    Scratch::End data() const noexcept { return {work_, (start_ + front_) * size_}; }

    void run(Scratch::KernelName kernel, std::size_t items, std::size_t skipped, Scratch::Values more) {
        scratch_.run(
            kernel, items,
            {work_, input_, varied_, std::size_t{has_varied()}, start_, front_, count_, total_, outside_, fillings_[0],
             fillings_[1], fillings_[2], noisy_bits(region.element.scalar, size_), noisy_, skipped},
            more);
    }

    Found search(Scratch::KernelName kernel, std::size_t items, std::size_t skipped, Scratch::Values more) {
        Found found;
        scratch_.fill(found_, 0, sizeof found, 0xFF);
        run(kernel, items, skipped, more);
        scratch_.read(found_, 0, &found, sizeof found);
        return found;
    }

    /// One vector of the first or the last element of the data, or of as much of that as divides a vector.
    std::string repeated_edge(bool is_first) {
        // The lowest bit that is set in any of the three sizes is the largest power of two that divides them all.
        const std::size_t sizes = region.element.size | region.bytes | size_, each = sizes & (0 - sizes);
        std::string bytes(size_, '\0');
        scratch_.read(input_, is_first ? 0 : region.bytes - each, bytes.data(), each);
        for (std::size_t i = each; i < size_; ++i) bytes[i] = bytes[i - each];
        return bytes;
    }

    void make_mask(const ByteSet& varied) {
        varied_ = scratch_.buffer(count_ * size_);
        touched_ = scratch_.buffer(count_ * size_);
        scratch_.fill(touched_, 0, count_ * size_, 0);
        if (varied.runs().size() <= 16) {
            scratch_.fill(varied_, 0, count_ * size_, 0);
            for (const Interval& each : varied.runs()) scratch_.fill(varied_, each.first, each.end - each.first, 0xFF);
            return;
        }
        std::string mask(count_ * size_, '\0');
        for (const Interval& each : varied.runs()) std::memset(&mask[each.first], 0xFF, each.end - each.first);
        scratch_.write(varied_, mask);
    }

    void make_image() {
        cl_image_desc description = native_description(region.geometry);
        if (region.geometry.type == ImageType::image1d_buffer) description.buffer = scratch_.buffer(region.bytes);
        cl_int code = CL_SUCCESS;
        if (scratch_.ok())
            *image_.receiver() = driver().CreateImage(scratch_.context.handle.get(), region.image_flags, &region.format,
                                                      &description, nullptr, &code);
        scratch_.note(code);
        // PoCL 3.1 crashes on copying an image1d_buffer_t as an image.
        pixels_ = description.buffer != nullptr ? Scratch::End{description.buffer}
                                                : Scratch::End{image_.get(), 0, &region.geometry.size};
    }

    Scratch& scratch_;
    const std::size_t index_, size_;
    std::size_t start_ = 0, front_ = 0, count_ = 0, total_ = 0;
    std::string outside_;
    // `reference_`, `varied_` and `touched_` are `input_` until they are needed.
    cl_mem work_ = nullptr, input_ = nullptr, reference_ = nullptr, varied_ = nullptr, touched_ = nullptr,
           found_ = nullptr, layout_ = nullptr;
    Handle<cl_mem> image_;
    Scratch::End pixels_;      // Of that image.
    std::string fillings_[3];  // One vector each for the parts before, after and varied.
    std::size_t noisy_ = 0;
    bool holds_input_ = false;  // The data is as it was, so it need not be copied again.
};

}  // namespace detail
CLWRAP_IMPL_END
