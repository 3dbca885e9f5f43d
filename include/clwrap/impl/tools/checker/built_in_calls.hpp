#pragma once

#include <string_view>

#include "clwrap/impl/analysis/analysis.hpp"

CLWRAP_IMPL_BEGIN
namespace detail {

/// A call of `read_image...` or `write_image...` that a kernel can reach.
struct ImageCall {
    std::string_view function;  // Such as "read_imagef".
    std::string_view image;     // The first argument, if the call is in the kernel's own body and that is a plain name.
};

/// How a kernel calls the built-in functions for ids and images. It points into the analysis that it is made from.
class BuiltInCalls {
public:
    // Bit d stands for dimension d, as in `get_global_id(d)`, `get_group_id(d)` or `get_local_id(d)`.
    unsigned dimensions_maybe_asked = 7;   // All three where an operand is no plain number, or for a linear id.
    unsigned dimensions_surely_asked = 0;  // In the kernel's own body, outside every #if, without `get_work_dim`.
    List<ImageCall> image_calls;           // Empty unless all of them are known.

    /// With null, it tells of a kernel whose source is not known.
    explicit BuiltInCalls(const SourceAnalysis* analysis = nullptr, std::string_view kernel = {}) {
        if (analysis == nullptr || analysis->list.has_unseen_text) return;
        const KernelReach reach = analysis->reach_of(kernel);
        if ((reach.abilities & ability::any_dimension) == 0 && reach.joinable(ids).empty()) dimensions_maybe_asked = 0;
        bool knows_images = reach.is_found && reach.joinable(images).empty();
        for (const TokenRange& text : reach.texts) {
            const bool is_own = reach.own != nullptr && text.first == reach.own->first && has_one_body(text);
            knows_images = read(text, is_own) && knows_images;
        }
        for (const ImageCall& call : image_calls) {
            knows_images = knows_images && analysis->list.find(call.function)->definitions.empty() &&
                           analysis->graph.declarations_of(call.function).empty();
        }
        if (!knows_images) image_calls.clear();
        if (analysis->reaches(reach, "get_work_dim")) dimensions_surely_asked = 0;
    }

private:
    static constexpr std::string_view ids = "get_global_id get_group_id get_local_id",
                                      images = "read_image* write_image*";

    static bool has_one_body(const TokenRange& tokens) noexcept {
        std::size_t at = 0;
        while (at < tokens.size && tokens[at].symbol != '{') ++at;
        return tokens.closing(at) + 1 == tokens.size;
    }

    /// False if a function for images is named without being called.
    bool read(const TokenRange& tokens, bool is_own) {
        bool are_calls = true;
        int conditionals = 0;
        std::size_t macro_end = 0;  // A macro may drop its arguments, or do anything with them.
        for (std::size_t at = 0; at < tokens.size; ++at) {
            const Lexeme token = tokens[at], operand = tokens[at + 2];
            conditionals += token.kind == Lexeme::Kind::open_if ? 1 : token.kind == Lexeme::Kind::end_if ? -1 : 0;
            const bool is_call = tokens[at + 1].symbol == '(';
            if (token.is_macro() && is_call && at >= macro_end) macro_end = tokens.closing(at + 1);
            const bool as_written = is_own && at >= macro_end && !token.is_macro();
            if (token.is_word(ids)) {
                const bool plain =
                    is_call && tokens[at + 3].symbol == ')' && operand.is_word("0 1 2 0u 1u 2u 0U 1U 2U");
                const unsigned bits = plain ? 1U << (operand.text()[0] - '0') : 7U;
                dimensions_maybe_asked |= bits;
                if (plain && as_written && conditionals == 0) dimensions_surely_asked |= bits;
            } else if (token.is_name() && matches_any(images, token.text())) {
                const bool named =
                    as_written && operand.is_name() && !operand.is_macro() && tokens[at + 3].symbol == ',';
                image_calls.push_back({token.text(), named ? operand.text() : ""});
                are_calls = are_calls && is_call;
            }
        }
        return are_calls;
    }
};

}  // namespace detail
CLWRAP_IMPL_END
