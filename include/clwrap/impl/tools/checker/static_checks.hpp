#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

#include "clwrap/impl/tools/checker/recorded_launch.hpp"
#include "clwrap/impl/tools/checker/variants.hpp"

CLWRAP_IMPL_BEGIN
namespace detail {

// The checks of a launch that need no rehearsal.

inline void check_dimensions(const KernelLaunch& launch, Findings& findings) {
    const BuiltInCalls& calls = notes_of(launch.kernel).calls;
    const Range& range = launch.range;
    for (cl_uint axis = 0; axis < 3 && range.global.product() > 1; ++axis) {
        if (range.global.at[axis] > 1 && calls.dimensions_maybe_asked != 0 &&
            (calls.dimensions_maybe_asked >> axis & 1) == 0) {
            findings.warn(
                npos, "dimension",
                {"the launch has ", range.global.text(range.dimensions),
                 " work-items, but the kernel never asks for an id in dimension ", axis, ", so ", range.global.at[axis],
                 " of them do the same work; give the launch only the dimensions that the kernel uses"});
        }
        // A kernel that asks for the range's sizes too, or for all three ids, may be meant for any number of
        // dimensions: it makes one index of them.
        const bool suits_any = launch.kernel.facts.notices_range || calls.dimensions_maybe_asked == 7;
        if (axis >= range.dimensions && !suits_any && (calls.dimensions_surely_asked >> axis & 1) != 0) {
            findings.warn(npos, "dimension",
                          {"the kernel asks for an id in dimension ", axis, ", but the launch of ",
                           range.global.text(range.dimensions), " work-items lacks that, so the id is always 0; ",
                           "give the launch that dimension, with a size of 1 if that is meant"});
        }
    }
}

inline void check_constant_memory(const KernelLaunch& launch, const DeviceState& device, Findings& findings) {
    std::uint64_t total = 0;
    for (std::size_t i = 0; i < launch.arguments.size(); ++i) {
        const MemoryView* const view = buffer_in(launch.arguments[i]);
        if (view == nullptr || launch.kernel.signature.parameters[i].space != AddressSpace::constant) continue;
        const auto limit = InfoReader(device.id).value<cl_ulong>(CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE);
        total += view->bytes;
        if (limit == 0 || total <= limit) continue;
        return findings.warn(i, "constant",
                             {"brings the constant arguments to ", total, " bytes, but '", device.name, "' has ", limit,
                              "; declare it as global const"});
    }
}

/// How the functions that suit a format end: "f", "i" or "ui".
inline std::string_view suffix_for(const ImageFormat& format) noexcept {
    if (format.type >= CL_SIGNED_INT8 && format.type <= CL_SIGNED_INT32) return "i";
    return format.type >= CL_UNSIGNED_INT8 && format.type <= CL_UNSIGNED_INT32 ? "ui" : "f";
}

inline void check_image(const KernelLaunch& launch, std::size_t index, Findings& findings) {
    const KernelState& kernel = launch.kernel;
    const ImageState& image = *image_in(launch.arguments[index]);
    const Parameter& parameter = kernel.signature.parameters[index];
    for (std::size_t other = 0; other < index; ++other) {
        const ImageState* const earlier = image_in(launch.arguments[other]);
        if (earlier != nullptr && earlier->handle.get() == image.handle.get() &&
            parameter.access != kernel.signature.parameters[other].access)
            findings.warn(index, "same image",
                          {"is the same image as ", kernel.argument_name(other),
                           ", so the kernel both reads and writes it, which is undefined; use two images"});
    }
    // The calls on this parameter by name, or without any, those that may be on any image.
    const auto is_named = [&](const ImageCall& call) { return call.image == parameter.name; };
    const bool named = notes_of(kernel).calls.image_calls.find_if(is_named) != nullptr;
    std::string_view wrong;
    for (const ImageCall& call : notes_of(kernel).calls.image_calls) {
        if ((named ? !is_named(call) : !call.image.empty()) || !parameter.access) continue;
        if (*parameter.access == (starts_with(call.function, "read") ? Access::write_only : Access::read_only))
            continue;
        const std::string_view suffix = std::string_view(call.function).substr(call.function.find("image") + 5);
        if ((suffix == "h" ? "f" : suffix) == suffix_for(image.format)) return;
        wrong = call.function;
    }
    if (wrong.empty()) return;
    // A call on an unknown image shows a fault only if the kernel has no other image.
    for (std::size_t other = 0; other < launch.arguments.size() && !named; ++other) {
        if (other != index && kernel.signature.parameters[other].access == parameter.access) return;
    }
    const char* const format =
        ends_with(wrong, "ui") ? "a format of unsigned integers, ImageFormat::of<Pixel>()"
        : ends_with(wrong, "i")
            ? "a format of signed integers, ImageFormat::of<Pixel>()"
            : "ImageFormat::normalized<Pixel>(), which is CL_UNORM_INT8 for bytes, or a format of floats";
    findings.warn(
        index, "format",
        {"has the format ", format_name(image.format), ", for which ", wrong, " is undefined; make the image with ",
         format, ", or call ", wrong.substr(0, wrong.find("image") + 5), suffix_for(image.format)});
}

/// One number in a host's struct.
struct PlacedNumber {
    std::size_t offset;
    Scalar scalar;
};

/// The numbers of a host's struct; none if they cannot be found.
inline List<PlacedNumber> host_numbers(SampleMaker make_sample) {
    HostSample sample;
    make_sample(sample);
    List<PlacedNumber> numbers;
    for (std::size_t i = 0, at = 0; i < sample.count; ++i) {
        const bool is_bool = sample.scalars[i] == Scalar::untyped;
        const Scalar scalar = is_bool ? Scalar::u8 : sample.scalars[i];
        at = sample.bytes.find(std::string(size_of(scalar), static_cast<char>(is_bool ? 1 : i + 2)), at);
        if (at == npos) return {};
        numbers.push_back({at, scalar});
        at += size_of(scalar);
    }
    return numbers;
}

/// Warns of a kernel's member that lies on a number of another type on the host, or on the host's padding while a
/// number of the host's lies elsewhere.
inline void compare_members(const KernelLaunch& launch, std::size_t index, const List<PlacedNumber>& host,
                            Findings& findings) {
    const KernelState& kernel = launch.kernel;
    const List<StructMember> members = members_of_parameter(kernel, index);
    const std::string is_data = layout_of(kernel.parameters[index].rule.element, members);
    const auto agree = [](Scalar a, Scalar b) { return scalars_agree(a, b) || scalars_agree(b, a); };
    const auto is_padding = [&](const PlacedNumber& number) {
        return number.offset < is_data.size() && is_data[number.offset] == '\0';
    };
    const bool host_uses_padding = host.find_if(is_padding) != nullptr;

    List<std::size_t> taken;  // The offsets of the numbers in the kernel's earlier members.
    for (const StructMember& member : members) {
        const std::string name = lowered(member.name);
        // Of the members of an anonymous union, the host's struct shows only one.
        const auto overlaps = [&](const StructMember& other) {
            return &other != &member && other.offset < member.offset + member.count * member.element.size &&
                   member.offset < other.offset + other.count * other.element.size;
        };
        if (!member.element.is_built_in() || contains(name, "pad") || contains(name, "unused") ||
            contains(name, "reserved"))
            continue;
        const Scalar scalar = member.element.scalar;
        List<std::size_t> offsets;
        for (std::size_t i = 0; i < member.count * member.element.width; ++i) {
            const std::size_t offset = member.offset + i / member.element.width * member.element.size +
                                       i % member.element.width * size_of(scalar);
            const PlacedNumber* there = nullptr;
            for (const PlacedNumber& number : host)
                there = number.offset <= offset && offset < number.offset + size_of(number.scalar) ? &number : there;
            // Bytes can stand for anything.
            const bool suits = there == nullptr ? !host_uses_padding
                                                : size_of(there->scalar) == 1 || size_of(scalar) == 1 ||
                                                      (there->offset == offset && agree(there->scalar, scalar));
            offsets.push_back(offset);
            if (suits || members.find_if(overlaps) != nullptr) continue;
            // Its counterpart is taken to be the host's first number of its type that no earlier member lies on.
            const PlacedNumber* counterpart = nullptr;
            for (const PlacedNumber& number : host) {
                // One in the kernel's padding may be the unused fourth of a cl_float3, so a later one is preferred.
                if ((counterpart == nullptr || is_padding(*counterpart)) && agree(number.scalar, scalar) &&
                    !taken.contains(number.offset))
                    counterpart = &number;
            }
            return findings.warn(
                index, "members",
                {"has its member '", member.name, "' (", member.element.name(), ") at offset ", member.offset,
                 " in the kernel, but the host's struct has ",
                 there != nullptr ? built_in(there->scalar, 1).name() : "padding", " at offset ", offset,
                 counterpart != nullptr
                     ? join({", and its ", built_in(scalar, 1).name(), " at offset ", counterpart->offset})
                     : "",
                 "; give both the same members in the same order, in cl_ types"});
        }
        taken.append(offsets.begin(), offsets.end());
    }
}

inline void check_statically(const KernelLaunch& launch, const DeviceState& device, Findings& findings) {
    const KernelState& kernel = launch.kernel;
    check_dimensions(launch, findings);
    const std::string& comma = notes_of(kernel).decimal_comma;
    if (!comma.empty() && findings.is_new(comma))
        findings.all.push_back({Finding::Kind::warning, comma, join({subject_of(launch, npos), " ", comma})});
    check_constant_memory(launch, device, findings);
    for (std::size_t i = 0; i < launch.arguments.size(); ++i) {
        const Argument& argument = launch.arguments[i];
        if (image_in(argument) != nullptr) check_image(launch, i, findings);
        if (argument.sample == nullptr || !kernel.program ||
            kernel.parameters[i].rule.element.scalar != Scalar::structure)
            continue;
        const List<PlacedNumber> host = host_numbers(argument.sample);
        if (!host.empty()) compare_members(launch, i, host, findings);
    }
}

}  // namespace detail
CLWRAP_IMPL_END
