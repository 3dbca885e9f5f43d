#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "clwrap/detail/element.hpp"
#include "clwrap/impl/base/list.hpp"
#include "clwrap/impl/base/text.hpp"

CLWRAP_IMPL_BEGIN
namespace detail {

/// Reads the little that clwrap needs from a SPIR-V module: whether it is whole, and the types of kernels' parameters.
class SpirvModule {
public:
    explicit SpirvModule(std::string_view bytes)
        : bytes_(bytes), little_endian_(starts_with(bytes, "\x03\x02\x23\x07")) {
        constexpr std::size_t header_words = 5;
        if (bytes.size() % 4 != 0 || (!little_endian_ && !starts_with(bytes, "\x07\x23\x02\x03"))) return;
        std::size_t at = header_words, last = 0;
        for (; at < bytes.size() / 4 && length(at) != 0; at += length(at)) {
            last = at;
            const std::uint32_t code = opcode(at);
            if (code == entry_point || code == type_int || code == type_float || code == type_vector ||
                code == function)
                instructions_.push_back(at);
        }
        is_whole_ = at == bytes.size() / 4 && opcode(last) == function_end;
    }

    /// Whether the bytes are complete instructions after a header. Drivers abort the process on anything less.
    bool is_whole() const noexcept { return is_whole_; }

    /// For each parameter of a kernel, its number or vector type, or else an untyped element. Integers have no sign in
    /// a kernel's module, and are given as signed.
    List<Element> parameter_types(std::string_view kernel) const {
        List<Element> types;
        for (const std::size_t entry : instructions_) {
            if (opcode(entry) != entry_point || text(entry + 3) != kernel) continue;
            for (const std::size_t start : instructions_) {
                if (opcode(start) != function || word(start + 2) != word(entry + 2)) continue;
                for (std::size_t at = start + length(start); length(at) != 0 && opcode(at) != label; at += length(at)) {
                    if (opcode(at) == function_parameter) types.push_back(element(word(at + 1), 1));
                }
            }
            break;
        }
        return types;
    }

private:
    static constexpr std::uint32_t entry_point = 15, type_int = 21, type_float = 22, type_vector = 23, function = 54,
                                   function_parameter = 55, function_end = 56, label = 248;

    /// 0 past the end.
    std::uint32_t word(std::size_t at) const noexcept {
        std::uint32_t value = 0;
        for (std::size_t i = 0; i < 4 && at < bytes_.size() / 4; ++i)
            value = value << 8 | static_cast<unsigned char>(bytes_[4 * at + (little_endian_ ? 3 - i : i)]);
        return value;
    }
    std::uint32_t opcode(std::size_t at) const noexcept { return word(at) & 0xFFFF; }
    std::size_t length(std::size_t at) const noexcept { return word(at) >> 16; }

    std::string text(std::size_t at) const {
        std::string out;
        for (;;) {
            const auto c = static_cast<char>(word(at + out.size() / 4) >> (8 * (out.size() % 4)) & 0xFF);
            if (c == '\0') return out;
            out += c;
        }
    }

    /// The type `id`, as the components of a vector of `width`.
    Element element(std::uint32_t id, std::uint32_t width) const {
        for (const std::size_t at : instructions_) {
            if (word(at + 1) != id) continue;
            const std::uint32_t bits = word(at + 2);
            const bool integer = opcode(at) == type_int;
            if (opcode(at) == type_vector && width == 1 && has_word("2 3 4 8 16", join({word(at + 3)})))
                return element(word(at + 2), word(at + 3));
            if (!integer && opcode(at) != type_float) continue;
            if (bits == 8 && integer) return built_in(Scalar::i8, width);
            if (bits == 16) return built_in(integer ? Scalar::i16 : Scalar::f16, width);
            if (bits == 32) return built_in(integer ? Scalar::i32 : Scalar::f32, width);
            if (bits == 64) return built_in(integer ? Scalar::i64 : Scalar::f64, width);
        }
        return {};
    }

    std::string_view bytes_;
    bool little_endian_;
    bool is_whole_ = false;
    List<std::size_t> instructions_;  // Where the entry points, number types and functions start, in words.
};

}  // namespace detail
CLWRAP_IMPL_END
