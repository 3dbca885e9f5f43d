#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "clwrap/detail/criterion.hpp"
#include "clwrap/device.hpp"
#include "clwrap/result.hpp"

CLWRAP_NAMESPACE_BEGIN

/// Describes the device that a program wants. Matches are ranked: discrete GPU, other GPU, accelerator, CPU.
///
/// Text matches ignore case. `CLWRAP_DEVICE` narrows a selector that names no type, vendor, name, platform, address or
/// index. A filter added after or_else() applies to the last alternative.
class Selector {
public:
    /// Any device.
    Selector() = default;
    /// Devices of one type.
    Selector(DeviceType type);
    /// Reads `type:text:index`, such as `"gpu:nvidia:1"`. Each part is optional, and the text is looked for in the
    /// name, the vendor and the platform. Throws ArgumentError for anything else.
    static Selector parse(std::string_view text);
    /// parse() without throwing.
    static Result<Selector> try_parse(std::string_view text);

    /// The vendor contains `text`.
    Selector& vendor(std::string_view text);
    /// The device's name contains `text`.
    Selector& name(std::string_view text);
    /// The device has this Device::uuid(). Case and hyphens do not matter. Throws ArgumentError if `text` is no UUID.
    Selector& uuid(std::string_view text);
    /// The device has this Device::pci_address(). The domain may be left out. Throws ArgumentError if `text` is no
    /// address.
    Selector& pci_address(std::string_view text);
    /// The platform's name contains `text`.
    Selector& platform(std::string_view text);
    /// The device lists exactly this extension.
    Selector& extension(std::string_view extension_name);
    /// The device has at least `count` compute units.
    Selector& min_compute_units(unsigned count);
    /// The device has at least `bytes` of global memory.
    Selector& min_memory(std::uint64_t bytes);
    /// Kernels can use `double`.
    Selector& fp64();
    /// `predicate` holds. `description` says in a message what a rejected device does not have.
    Selector& where(std::function<bool(const Device&)> predicate, std::string_view description);
    /// Only the match at `position`, from 0.
    Selector& index(std::size_t position);
    /// Only the match at this process's local rank, modulo their number. The rank is read from the variables of
    /// Open MPI, MVAPICH, MPICH, Flux, PALS, PMI or Slurm, and is 0 without them.
    Selector& by_local_rank();
    /// Tries `fallback` when nothing so far matches.
    Selector& or_else(Selector fallback);

    /// The best match. Throws NoDeviceError, which lists each device and why it was rejected.
    Device pick() const;
    /// pick() without throwing.
    Result<Device> try_pick() const;
    /// All matches, the best first; hardware that two platforms list comes once. May be empty, but throws
    /// NoDeviceError where `CLWRAP_DEVICE` applies and matches nothing.
    std::vector<Device> all() const;
    /// What was wanted, and a line for each device that says whether it is picked, or why not.
    std::string explain() const;

private:
    friend struct detail::Internals;
    using Kind = detail::Criterion::Kind;

    const detail::Criteria& state() const noexcept { return criteria_; }
    Selector& add(Kind kind, std::uint64_t number, std::string_view text = {});

    detail::Criteria criteria_;
};

CLWRAP_NAMESPACE_END
