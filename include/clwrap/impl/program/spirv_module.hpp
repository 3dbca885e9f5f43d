#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "clwrap/impl/base/list.hpp"
#include "clwrap/impl/memory/element.hpp"
#include "clwrap/impl/source/name_index.hpp"

CLWRAP_IMPL_BEGIN
namespace detail {

/// Reads the little that clwrap needs from a SPIR-V module: whether it is whole, and the types of kernels' parameters.
class SpirvModule {
public:
    explicit SpirvModule(std::string_view bytes) noexcept : bytes_(bytes) {}

    /// Whether the bytes are complete instructions after a header. Drivers abort the process on anything less.
    bool is_whole() const noexcept {
        std::size_t at = header_words, last = 0;
        for (; length(at) != 0; at += length(at)) last = at;
        return word(0) == 0x07230203 && 4 * at == bytes_.size() && opcode(last) == function_end;
    }

    /// For each parameter of a kernel, its number or vector type, or else an untyped element. Integers have no sign in
    /// a kernel's module, and are given as signed.
    List<Element> parameter_types(std::string_view kernel) const {
        List<Element> types;
        NameIndex declared;  // From an id to the instruction that makes it a number or a vector.
        std::uint32_t wanted = 0, current = 0;
        for (std::size_t at = header_words; length(at) != 0; at += length(at)) {
            const std::uint32_t code = opcode(at);
            if (code == entry_point && text(at + 3) == kernel) wanted = word(at + 2);
            if (code == type_int || code == type_float || code == type_vector) declared.set(join({word(at + 1)}), at);
            if (code == function) current = word(at + 2);
            if (code != function_parameter || current != wanted) continue;
            const std::size_t type = declared.find(join({word(at + 1)}));
            types.push_back(opcode(type) != type_vector
                                ? element(type, "")
                                : element(declared.find(join({word(type + 2)})), join({word(type + 3)})));
        }
        return types;
    }

private:
    static constexpr std::size_t header_words = 5;
    static constexpr std::uint32_t entry_point = 15, type_int = 21, type_float = 22, type_vector = 23, function = 54,
                                   function_parameter = 55, function_end = 56;

    /// 0 past the end.
    std::uint32_t word(std::size_t at) const noexcept {
        std::uint32_t value = 0;
        for (std::size_t i = 0; i < 4 && at < bytes_.size() / 4; ++i)
            value = value << 8 | static_cast<unsigned char>(bytes_[4 * at + (bytes_[0] == 3 ? 3 - i : i)]);
        return value;
    }
    std::uint32_t opcode(std::size_t at) const noexcept { return word(at) & 0xFFFF; }
    std::size_t length(std::size_t at) const noexcept { return word(at) >> 16; }

    std::string text(std::size_t at) const {
        std::string out;
        while (const auto c = static_cast<char>(word(at + out.size() / 4) >> (8 * (out.size() % 4)) & 0xFF)) out += c;
        return out;
    }

    /// The number type that the instruction at `at` declares, or with a `width`, a vector of that.
    Element element(std::size_t at, std::string_view width) const {
        const std::uint32_t bits = word(at + 2);
        const char* const integer = bits == 8    ? "char"
                                    : bits == 16 ? "short"
                                    : bits == 32 ? "int"
                                    : bits == 64 ? "long"
                                                 : "";
        const char* const real = bits == 16 ? "half" : bits == 32 ? "float" : bits == 64 ? "double" : "";
        return built_in_named(join({opcode(at) == type_int ? integer : opcode(at) == type_float ? real : "", width}));
    }

    std::string_view bytes_;
};

}  // namespace detail
CLWRAP_IMPL_END
