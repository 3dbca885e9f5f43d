#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

#include "clwrap/detail/criterion.hpp"
#include "clwrap/impl/base/failure.hpp"
#include "clwrap/impl/device/device_state.hpp"

CLWRAP_IMPL_BEGIN
namespace detail {

/// Whether a criterion says which device is wanted, rather than what the device must be able to do.
inline bool names_device(const Criterion& wanted) noexcept {
    return wanted.kind <= Criterion::Kind::platform || wanted.kind == Criterion::Kind::index;
}

inline std::string describe(const Criterion& wanted) {
    using Kind = Criterion::Kind;
    switch (wanted.kind) {
        case Kind::type: return join({"type ", device_type_name(static_cast<DeviceType>(wanted.number))});
        case Kind::text: return join({"'", wanted.text, "' in its name, vendor or platform"});
        case Kind::vendor: return join({"'", wanted.text, "' in its vendor"});
        case Kind::name: return join({"'", wanted.text, "' in its name"});
        case Kind::uuid: return join({"UUID ", wanted.text});
        case Kind::pci_address: return join({"PCI address ", wanted.text});
        case Kind::platform: return join({"'", wanted.text, "' in its platform"});
        case Kind::extension: return join({"extension ", wanted.text});
        case Kind::compute_units: return join({"at least ", wanted.number, " compute units"});
        case Kind::memory: return join({"at least ", wanted.number, " bytes of memory"});
        case Kind::fp64: return "fp64";
        case Kind::index: return join({"index ", wanted.number});
        case Kind::local_rank: return "one for this local rank";
        default: return wanted.text;
    }
}

/// The 32 digits of a UUID, with or without hyphens, braces or the "GPU-" of NVIDIA's tools; empty if it is none.
inline std::string uuid_digits(std::string_view text) {
    const std::string plain = lowered(trimmed(text));
    std::string digits;
    for (const char c : std::string_view(plain).substr(starts_with(plain, "gpu-") ? 4 : 0)) {
        if (c != '-' && c != '{' && c != '}') digits += c;
    }
    return digits.size() == 32 && digits.find_first_not_of("0123456789abcdef") == npos ? digits : "";
}

/// A PCI address as Device::pci_address() gives it, from one whose domain has up to 8 digits or is left out; empty if
/// it is none.
inline std::string normal_pci_address(std::string_view text) {
    std::string plain = lowered(trimmed(text));
    constexpr std::string_view form = "x:xx:xx.x";
    if (plain.size() == form.size() - 2) plain.insert(0, "0:");
    if (plain.size() < form.size() || plain.size() > form.size() + 7) return {};
    const std::size_t extra = plain.size() - form.size();
    for (std::size_t i = 0; i < plain.size(); ++i) {
        const char wanted = form[i < extra ? 0 : i - extra];
        if (wanted == 'x' ? !is_digit(plain[i]) && (plain[i] < 'a' || plain[i] > 'f') : plain[i] != wanted) return {};
    }
    plain.insert(0, 8, '0');
    const std::size_t colon = plain.find(':');
    return plain.substr(plain.find_first_not_of('0') < colon - 4 ? colon - 8 : colon - 4);
}

/// Why `device` does not meet the demand; empty if it does.
inline std::string objection_to(const Device& device, const Criterion& wanted) {
    using Kind = Criterion::Kind;
    const DeviceState& facts = Internals::state(device);
    const auto found_in = [&](const std::string& fact) { return contains(lowered(fact), lowered(wanted.text)); };
    const auto unless = [&](bool met, const Piece& instead) {
        const std::string has = join({instead});
        return met ? std::string() : join({"does not have ", describe(wanted), has.empty() ? "" : ", but ", has});
    };
    switch (wanted.kind) {
        case Kind::type: return unless(static_cast<DeviceType>(wanted.number) == facts.type, "");
        case Kind::text:
            return unless(found_in(facts.name) || found_in(facts.vendor) || found_in(facts.platform_name), "");
        case Kind::vendor: return unless(found_in(facts.vendor), join({"'", facts.vendor, "'"}));
        case Kind::name: return unless(found_in(facts.name), "");
        case Kind::uuid: return unless(uuid_digits(uuid_of(facts)) == uuid_digits(wanted.text), uuid_of(facts));
        case Kind::pci_address:
            return unless(pci_address_of(facts) == normal_pci_address(wanted.text), pci_address_of(facts));
        case Kind::platform: return unless(found_in(facts.platform_name), "");
        case Kind::extension: return unless(has_word(facts.extensions, wanted.text), "");
        case Kind::compute_units: return unless(facts.compute_units >= wanted.number, facts.compute_units);
        case Kind::memory: return unless(facts.global_memory >= wanted.number, facts.global_memory);
        case Kind::fp64: return unless(facts.fp64, "");
        case Kind::predicate: return unless(wanted.predicate(device), "");
        default: return {};
    }
}

inline void add_criterion(Criteria& criteria, Criterion::Kind kind, std::uint64_t number, std::string_view text = {}) {
    if (kind == Criterion::Kind::type && static_cast<DeviceType>(number) == DeviceType::any) return;
    criteria.push_back({kind, number, std::string(text)});
}

/// Reads "type:text:index", where each part may be left out. `origin` names the text in a message.
inline Failure parse_criteria(std::string_view text, const char* origin, Criteria& criteria) {
    std::string_view fields[3];
    std::size_t count = 1;
    for (const char c : text) count += c == ':' ? 1 : 0;
    std::string_view rest = text;
    for (std::string_view& field : fields) field = trimmed(take_until(rest, ':'));

    std::size_t first = fields[0].empty() ? 1 : 0;
    for (int type = 0; type <= static_cast<int>(DeviceType::custom); ++type) {
        if (lowered(fields[0]) != device_type_name(static_cast<DeviceType>(type))) continue;
        add_criterion(criteria, Criterion::Kind::type, static_cast<std::uint64_t>(type));
        first = 1;
    }
    std::size_t index = 0;
    const bool indexed = count <= 3 && count > first && parse_number(fields[count - 1], index);
    if (indexed || (count <= 3 && count > first && fields[count - 1].empty())) --count;
    const bool negative_index =
        count == first + 1 && starts_with(fields[first], "-") && parse_number(fields[first].substr(1), index);
    if (count > first + 1 || negative_index) {
        return make_argument_error(
            CL_INVALID_VALUE,
            {origin, " '", text,
             "' is not of the form type:text:index, such as 'gpu:nvidia:1'. Each part is optional; the "
             "types are any, cpu, gpu, accelerator and custom, and the index counts from 0"});
    }
    if (count > first && !fields[first].empty()) add_criterion(criteria, Criterion::Kind::text, 0, fields[first]);
    if (indexed) add_criterion(criteria, Criterion::Kind::index, index);
    return {};
}

}  // namespace detail
CLWRAP_IMPL_END
