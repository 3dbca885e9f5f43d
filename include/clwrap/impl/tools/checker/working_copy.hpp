#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <string>

#include "clwrap/impl/tools/checker/fillings.hpp"
#include "clwrap/impl/tools/checker/recorded_launch.hpp"
#include "clwrap/impl/tools/checker/scratch.hpp"

CLWRAP_IMPL_BEGIN
namespace detail {

/// A private, padded copy of one Region on the device, and what runs on it have shown; see `checker_source`.
class WorkingCopy final : public Counted {
public:
    /// Which filling each part gets.
    struct Fillings {
        std::size_t before = 0, after = 0, varied = 0;
    };

    /// The bytes that the kernel wrote, from the region's start. The two differ only where they are very scattered.
    struct Written {
        ByteSet surely, possibly;
        std::size_t first_gap = npos;  // The first byte that it left out, if that is known.
    };

    WorkingCopy(Scratch& scratch, const Region& copied, const ByteSet& varied, std::size_t salt)
        : region(copied), scratch_(scratch), salt_(salt), size_(scratch.vector_size) {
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
        meaningful_ = scratch.buffer(region.meaningful.size());
        scratch.write(meaningful_, region.meaningful);
        if (region.source_is_image) scratch.copy_image(region.source.get(), region.geometry.size, input_, 0);
        if (!region.source_is_image) scratch.copy(region.source.get(), region.offset, input_, region.bytes);
        if (!varied.empty()) make_mask(varied);
        if (region.image_flags != 0) make_image();
    }

    const Region& region;
    // Of the last run; npos for none.
    std::size_t stray_before = npos, stray_after = npos;  // The distance from the data in bytes, from 1 and from 0.
    std::size_t first_difference = npos;                  // From the first run.

    /// Whether the padding of any copy of `region` is sure to reach `offset` from its start.
    static bool pads(const Region& region, std::int64_t offset) noexcept {
        constexpr auto margin = static_cast<std::int64_t>(least_margin);
        return offset >= -margin && offset < static_cast<std::int64_t>((std::max)(region.bytes, region.reach)) + margin;
    }

    bool has_varied() const noexcept { return varied_ != input_; }

    /// Where the data starts, and where the padding after it ends, counted from the start of the padding before it.
    std::size_t origin() const noexcept { return front_ * size_; }
    std::size_t extent() const noexcept { return total_ * size_; }

    /// What the kernel gets for a part of the region.
    cl_mem argument(std::size_t offset, std::size_t bytes) {
        return image_ ? image_.get() : scratch_.sub_buffer(work_, {data_offset() + offset, bytes});
    }

    /// Before a run. The `cleared` bytes, counted as origin() is, get zeros in place of their filling.
    void prepare(const Fillings& fillings, const ByteSet& cleared) {
        fillings_ = fillings;
        const std::size_t skipped = holds_input_ ? count_ - 1 : 0;
        set_common_arguments(Scratch::prepare, skipped);
        scratch_.run(Scratch::prepare, total_ - skipped);
        for (const ByteSet::Run& run : cleared.runs())
            scratch_.fill(work_, start_ * size_ + run.first, run.end - run.first, 0);
        const std::size_t corner[3] = {};
        if (image_buffer_ != nullptr) return scratch_.copy(work_, data_offset(), image_buffer_, region.bytes);
        if (image_ && scratch_.ok())
            scratch_.note(driver().EnqueueCopyBufferToImage(scratch_.queue(), work_, image_.get(), data_offset(),
                                                            corner, region.geometry.size.at, 0, nullptr, nullptr));
    }

    /// After the kernel has run. With `only_changed`, as after a part of the launch, bytes that it left alone are not
    /// compared.
    void inspect(bool only_changed) {
        fetch_image();
        scratch_.fill(found_, 0, 16, 0xFF);
        const std::size_t skipped = region.is_const ? count_ - 1 : 0;
        set_common_arguments(Scratch::inspect, skipped);
        scratch_.set(Scratch::inspect, common_arguments,
                     {reference_, touched_, std::size_t{only_changed}, meaningful_, region.meaningful.size(), found_});
        scratch_.run(Scratch::inspect, total_ - skipped);
        cl_uint found[3] = {UINT32_MAX, UINT32_MAX, UINT32_MAX};
        scratch_.read(found_, 0, found, sizeof found);
        stray_before = found[0] == UINT32_MAX ? npos : found[0];
        stray_after = found[1] == UINT32_MAX ? npos : found[1] + (count_ - 1) * size_ - region.bytes;
        first_difference = found[2] == UINT32_MAX ? npos : found[2];
        holds_input_ = reference_ == input_ && first_difference == npos && !has_varied();
    }

    /// After a run, in place of inspect(): `bytes` at `offset` from the data's start.
    std::string read(std::int64_t offset, std::size_t bytes) {
        fetch_image();
        holds_input_ = false;
        std::string found(bytes, '\0');
        scratch_.read(work_, data_offset() + static_cast<std::size_t>(offset), found.data(), bytes);
        return found;
    }

    /// After prepare() or inspect().
    ByteSet::Run first_nan() {
        return scratch_.first_nan(work_, start_ + front_, region.bytes, region.element.size, region.real_numbers);
    }

    /// Makes the last run the one that later ones are compared with.
    void keep_as_reference() {
        if (holds_input_) return;
        reference_ = scratch_.buffer(count_ * size_);
        scratch_.copy(work_, data_offset(), reference_, count_ * size_);
    }

    /// What the first run changed, and of the varied bytes, what any run did. A part of an element counts as all of it.
    Written written() {
        if (reference_ == input_) return {{}, {}, 0};
        const Element& element = region.element;
        const std::size_t whole =
            element.is_built_in() && element.width != 3 && !image_ ? size_of(element.scalar) : element.size;
        const std::size_t grain = whole % 8 == 0 ? 8 : whole % 4 == 0 ? 4 : 1;
        scratch_.fill(found_, 0, 8, 0xFF);
        scratch_.fill(found_, 8, 8, 0);
        scratch_.set(Scratch::list_edges, 0,
                     {input_, reference_, varied_, touched_, std::size_t{has_varied()}, count_, outside_, grain,
                      most_edges, found_});
        scratch_.run(Scratch::list_edges, count_ + 1);
        List<cl_uint> found(4);
        scratch_.read(found_, 0, found.data(), 4 * sizeof(cl_uint));
        const auto add = [&](ByteSet& set, std::size_t first, std::size_t end) {
            set.add(first / whole * whole, (std::min)((end + whole - 1) / whole * whole, region.bytes));
        };
        Written result;
        if (found[3] > most_edges) {
            add(result.surely, found[0], found[1]);
            add(result.possibly, found[0], found[2]);
            if (found[0] >= whole || whole == grain) result.first_gap = found[0] >= whole ? 0 : found[1];
            return result;
        }
        found.resize(4 + found[3]);
        scratch_.read(found_, 0, found.data(), found.size() * sizeof(cl_uint));
        std::sort(found.begin() + 4, found.end());
        for (std::size_t i = 4; i + 1 < found.size(); i += 2) add(result.surely, found[i], found[i + 1]);
        result.possibly = result.surely;
        const ByteSet gaps = ByteSet(0, region.bytes).without(result.surely);
        if (!gaps.empty()) result.first_gap = gaps.runs().front().first;
        return result;
    }

private:
    static constexpr std::size_t most_edges = 65536, least_margin = 256 << 10;
    static constexpr cl_uint common_arguments = 15;

    std::size_t data_offset() const noexcept { return (start_ + front_) * size_; }

    void fetch_image() {
        if (image_buffer_ != nullptr) scratch_.copy(image_buffer_, 0, work_, region.bytes, data_offset());
        if (image_buffer_ == nullptr && image_)
            scratch_.copy_image(image_.get(), region.geometry.size, work_, data_offset());
    }

    void set_common_arguments(Scratch::KernelName kernel, std::size_t skipped) {
        const Scalar scalar = region.element.scalar;
        const std::size_t noisy = (has_noise(scalar, fillings_.before) ? 1U : 0U) |
                                  (has_noise(scalar, fillings_.after) ? 2U : 0U) |
                                  (has_noise(scalar, fillings_.varied) ? 4U : 0U);
        const auto bytes = [&](std::size_t variant, bool is_before) {
            return variant == edge_filling ? repeated_edge(is_before) : filling(scalar, variant, salt_, size_);
        };
        scratch_.set(kernel, 0,
                     {work_, input_, varied_, std::size_t{has_varied()}, start_, front_, count_, total_, outside_,
                      bytes(fillings_.before, true), bytes(fillings_.after, false), bytes(fillings_.varied, false),
                      noisy_bits(scalar, size_), noisy, skipped});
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
            for (const ByteSet::Run& run : varied.runs()) scratch_.fill(varied_, run.first, run.end - run.first, 0xFF);
            return;
        }
        std::string mask(count_ * size_, '\0');
        for (const ByteSet::Run& run : varied.runs()) std::memset(&mask[run.first], 0xFF, run.end - run.first);
        scratch_.write(varied_, mask);
    }

    void make_image() {
        cl_image_desc description = native_description(region.geometry);
        if (region.geometry.type == ImageType::image1d_buffer)
            description.buffer = image_buffer_ = scratch_.buffer(region.bytes);
        cl_int code = CL_SUCCESS;
        if (scratch_.ok())
            *image_.receiver() = driver().CreateImage(scratch_.context.handle.get(), region.image_flags, &region.format,
                                                      &description, nullptr, &code);
        scratch_.note(code);
    }

    Scratch& scratch_;
    const std::size_t salt_, size_;
    std::size_t start_ = 0, front_ = 0, count_ = 0, total_ = 0;
    std::string outside_;
    // `reference_`, `varied_` and `touched_` are `input_` until they are needed.
    cl_mem work_ = nullptr, input_ = nullptr, reference_ = nullptr, varied_ = nullptr, touched_ = nullptr,
           found_ = nullptr, meaningful_ = nullptr;
    Handle<cl_mem> image_;
    cl_mem image_buffer_ = nullptr;  // Of an image1d_buffer_t, which PoCL 3.1 crashes on copying as an image.
    Fillings fillings_;
    bool holds_input_ = false;  // The data is as it was, so it need not be copied again.
};

}  // namespace detail
CLWRAP_IMPL_END
