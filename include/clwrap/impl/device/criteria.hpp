#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "clwrap/impl/base/result.hpp"
#include "clwrap/impl/device/device.hpp"

CLWRAP_NAMESPACE_BEGIN
namespace detail {

/// One demand on a device.
struct Criterion {
    enum class Kind {
        type,
        text,
        vendor,
        name,
        platform,
        extension,
        compute_units,
        memory,
        fp64,
        predicate,
        index,
        local_rank,
        otherwise
    };

    Kind kind;
    std::uint64_t number = 0;
    std::string text{};
    std::function<bool(const Device&)> predicate{};

    /// Whether it says which device is wanted, rather than what the device must be able to do.
    bool names_device() const noexcept { return kind <= Kind::platform || kind == Kind::index; }

    std::string description() const {
        switch (kind) {
            case Kind::type: return join({"type ", device_type_name(static_cast<DeviceType>(number))});
            case Kind::text: return join({"'", text, "' in its name, vendor or platform"});
            case Kind::vendor: return join({"'", text, "' in its vendor"});
            case Kind::name: return join({"'", text, "' in its name"});
            case Kind::platform: return join({"'", text, "' in its platform"});
            case Kind::extension: return join({"extension ", text});
            case Kind::compute_units: return join({"at least ", number, " compute units"});
            case Kind::memory: return join({"at least ", number, " bytes of memory"});
            case Kind::fp64: return "fp64";
            case Kind::index: return join({"index ", number});
            case Kind::local_rank: return "one for this local rank";
            default: return text;
        }
    }

    /// Why `device` does not meet the demand; empty if it does.
    std::string objection(const Device& device) const {
        const DeviceState& facts = Internals::state(device);
        bool met = true;
        std::string has;
        switch (kind) {
            case Kind::type: met = static_cast<DeviceType>(number) == facts.type; break;
            case Kind::text:
                met = found_in(facts.name) || found_in(facts.vendor) || found_in(facts.platform_name);
                break;
            case Kind::vendor:
                met = found_in(facts.vendor);
                has = join({"'", facts.vendor, "'"});
                break;
            case Kind::name: met = found_in(facts.name); break;
            case Kind::platform: met = found_in(facts.platform_name); break;
            case Kind::extension: met = has_word(facts.extensions, text); break;
            case Kind::compute_units:
                met = facts.compute_units >= number;
                has = join({facts.compute_units});
                break;
            case Kind::memory:
                met = facts.global_memory >= number;
                has = join({facts.global_memory});
                break;
            case Kind::fp64: met = facts.fp64; break;
            case Kind::predicate: met = predicate(device); break;
            default: break;
        }
        return met ? std::string() : join({"does not have ", description(), has.empty() ? "" : ", but ", has});
    }

private:
    bool found_in(const std::string& fact) const { return contains(lowered(fact), lowered(text)); }
};

/// Alternatives, each a run of criteria, separated by `Kind::otherwise`.
using Criteria = std::vector<Criterion>;

inline void add_criterion(Criteria& criteria, Criterion::Kind kind, std::uint64_t number,
                                      std::string_view text = {}) {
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
        if (!equal(lowered(fields[0]), device_type_name(static_cast<DeviceType>(type)))) continue;
        add_criterion(criteria, Criterion::Kind::type, static_cast<std::uint64_t>(type));
        first = 1;
    }
    std::size_t index = 0;
    const bool indexed = count <= 3 && count > first && parse_number(fields[count - 1], index);
    if (indexed || (count <= 3 && count > first && fields[count - 1].empty())) --count;
    const bool negative_index =
        count == first + 1 && starts_with(fields[first], "-") && parse_number(fields[first].substr(1), index);
    if (count > first + 1 || negative_index) {
        return make_argument_error(CL_INVALID_VALUE,
                       {origin, " '", text,
                        "' is not of the form type:text:index, such as 'gpu:nvidia:1'. Each part is optional; the "
                        "types are any, cpu, gpu, accelerator and custom, and the index counts from 0"});
    }
    if (count > first && !fields[first].empty()) add_criterion(criteria, Criterion::Kind::text, 0, fields[first]);
    if (indexed) add_criterion(criteria, Criterion::Kind::index, index);
    return {};
}

}  // namespace detail
CLWRAP_NAMESPACE_END
