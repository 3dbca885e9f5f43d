#pragma once

#include <cstddef>
#include <string>

#include "clwrap/impl/kernel/kernel_state.hpp"
#include "clwrap/impl/program/built_program.hpp"
#include "clwrap/impl/tools/checker/scratch.hpp"
#include "clwrap/impl/tools/checker/whole_range.hpp"

CLWRAP_IMPL_BEGIN
namespace detail {

inline bool has_assertions(const Recipe& recipe) { return recipe.mentions("CLWRAP_KERNEL_ASSERT"); }

inline bool writes_images(const KernelState& kernel) {
    for (const Parameter& parameter : kernel.signature.parameters) {
        if (parameter.access && parameter.access != Access::read_only) return true;
    }
    return false;
}

/// Text with which a write outside an image is left out, and fails like an assertion. Its condition is a newline and
/// the expression for the image.
inline std::string checked_image_writes(const Recipe& recipe) {
    struct Kind {
        const char *type, *coordinates, *is_inside;
    };
    constexpr Kind kinds[] = {
        {"image1d_t", "int", "IN(at, width)"},
        {"image1d_buffer_t", "int", "IN(at, width)"},
        {"image1d_array_t", "int2", "IN(at.x, width) && IN(at.y, array_size)"},
        {"image2d_t", "int2", "IN(at.x, width) && IN(at.y, height)"},
        {"image2d_array_t", "int4", "IN(at.x, width) && IN(at.y, height) && IN(at.z, array_size)"},
        {"image3d_t", "int4", "IN(at.x, width) && IN(at.y, height) && IN(at.z, depth)"},
    };
    constexpr const char* colors[][2] = {{"f", "float4"}, {"i", "int4"}, {"ui", "uint4"}, {"h", "half4"}};
    std::string text = "#define IN(i, size) (uint)i < (uint)get_image_##size(image)\n";
    for (const char* extension : {"cl_khr_3d_image_writes", "cl_khr_fp16"})
        append(text, {"#ifdef ", extension, "\n#pragma OPENCL EXTENSION ", extension, " : enable\n#endif\n"});
    for (const auto& color : colors) {
        const std::string name = join({"write_image", color[0]});
        if (color[0][0] == 'h' && !recipe.mentions(name)) continue;
        for (const Kind& kind : kinds) {
            for (const char* access : {"write_only", "read_write"}) {
                if (!recipe.mentions(kind.type) || !recipe.mentions(access)) continue;
                append(text,
                       {"#if ", contains(kind.type, "3d") ? "defined(cl_khr_3d_image_writes)" : "1",
                        access[0] == 'r' ? " && (__OPENCL_C_VERSION__ == 200 || defined(__opencl_c_read_write_images))"
                                         : "",
                        "\nCLWRAP_OWN __attribute__((overloadable)) void clwrap_", name,
                        "(uint line, constant char* text, ", access, " ", kind.type, " image, ", kind.coordinates,
                        " at, ", color[1], " color) {\n    if (", kind.is_inside, ") ", name,
                        "(image, at, color); else clwrap_fail(line, text);\n}\n#endif\n"});
            }
        }
        append(text, {"#undef ", name, "\n#define ", name, "(image, at, color) clwrap_", name,
                      "(__LINE__, __FILE__ \"\\n\\n\" #image, image, at, color)\n"});
    }
    return join({text, "#undef IN\n"});
}

/// Text that makes assert() report a failure and go on.
inline constexpr const char* continuing_assert =
    "#define CLWRAP_KERNEL_ASSERT(holds, text) (holds ? (void)0 : clwrap_fail(__LINE__, __FILE__ \"\\n\" text))\n";

/// Text with which a failure in the body of `kernel` also ends the work-item, before it does what the assertion guards
/// against. Other functions may have to return a value, so in them the `return` is compiled but never reached.
inline std::string stopping_assert(const std::string& kernel) {
    std::string is_kernel = join({"sizeof(__func__) == ", kernel.size() + 1});
    for (std::size_t i = 0; i < kernel.size(); ++i) append(is_kernel, {" && __func__[", i, "] == ", int{kernel[i]}});
    const char* const start =
        "#ifdef __clang__\n#pragma clang diagnostic ignored \"-Wreturn-type\"\n"
        "#pragma clang diagnostic ignored \"-Wreturn-mismatch\"\n#endif\n"
        "#if defined(__clang__) && !defined(__cplusplus)\n#define CLWRAP_KERNEL_ASSERT(holds, text) "
        "({ if (!holds) { clwrap_fail(__LINE__, __FILE__ \"\\n\" text); if (";
    return join({start, is_kernel, ") return; } (void)0; })\n#else\n", continuing_assert, "#endif\n"});
}

/// Where the first work-item whose assert() fails says so. It is no argument of the kernel, since helper functions
/// could not reach that: its address is part of the program's text.
struct AssertionRecord {
    cl_uint has_failed, line;
    cl_ulong ids[3];
    char text[Scratch::record_size - 32];  // The file, a newline and the condition.
};

/// Text for the start of a program, which defines `clwrap_fail` for the record at `address`, and checks the writes to
/// images.
inline std::string recording_checks(const KernelState& kernel, cl_ulong address) {
    const Recipe& recipe = kernel.program->recipe;
    return join({own_function_macro(recipe), "#define CLWRAP_RECORD ((size_t)", address,
                 "UL)\n#define CLWRAP_TEXT_SIZE ", sizeof AssertionRecord::text, R"(
CLWRAP_OWN void clwrap_fail(uint clwrap_line, constant char* clwrap_text) {
    if (atomic_xchg((volatile global uint*)CLWRAP_RECORD, 1u) != 0) return;
    ((volatile global uint*)CLWRAP_RECORD)[1] = clwrap_line;
    for (uint d = 0; d < 3; ++d) ((volatile global ulong*)CLWRAP_RECORD)[1 + d] = get_global_id(d);
    for (uint i = 0; i + 1 < CLWRAP_TEXT_SIZE && clwrap_text[i]; ++i)
        ((volatile global char*)CLWRAP_RECORD)[32 + i] = clwrap_text[i];
}
)",
                 writes_images(kernel) ? checked_image_writes(recipe) : ""});
}

}  // namespace detail
CLWRAP_IMPL_END
