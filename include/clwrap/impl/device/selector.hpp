#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "clwrap/impl/device/selection.hpp"

CLWRAP_NAMESPACE_BEGIN

/// Describes the device that a program wants. Matches are ranked: discrete GPU, other GPU, accelerator, CPU.
///
/// Text matches ignore case. `CLWRAP_DEVICE` narrows a selector that names no type, vendor, name, platform or index.
/// A filter added after or_else() applies to the last alternative.
class Selector {
public:
    /// Any device.
    Selector() = default;
    /// Devices of one type.
    Selector(DeviceType type) { add(Kind::type, static_cast<std::uint64_t>(type)); }
    /// Reads `type:text:index`, such as `"gpu:nvidia:1"`. Each part is optional, and the text is looked for in the
    /// name, the vendor and the platform. Throws ArgumentError for anything else.
    static Selector parse(std::string_view text) { return try_parse(text).value(); }
    /// parse() without throwing.
    static Result<Selector> try_parse(std::string_view text) {
        Selector selector;
        const detail::Failure failed = detail::parse_criteria(text, "the device selector", selector.criteria_);
        return failed ? detail::Internals::make<Result<Selector>>(failed)
                      : detail::Internals::make<Result<Selector>>(selector);
    }

    /// The vendor contains `text`.
    Selector& vendor(std::string_view text) { return add(Kind::vendor, 0, text); }
    /// The device's name contains `text`.
    Selector& name(std::string_view text) { return add(Kind::name, 0, text); }
    /// The platform's name contains `text`.
    Selector& platform(std::string_view text) { return add(Kind::platform, 0, text); }
    /// The device lists exactly this extension.
    Selector& extension(std::string_view extension_name) { return add(Kind::extension, 0, extension_name); }
    /// The device has at least `count` compute units.
    Selector& min_compute_units(unsigned count) { return add(Kind::compute_units, count); }
    /// The device has at least `bytes` of global memory.
    Selector& min_memory(std::uint64_t bytes) { return add(Kind::memory, bytes); }
    /// Kernels can use `double`.
    Selector& fp64() { return add(Kind::fp64, 0); }
    /// `predicate` holds. `description` says in a message what a rejected device does not have.
    Selector& where(std::function<bool(const Device&)> predicate, std::string_view description) {
        if (!predicate)
            detail::throw_argument_error(CL_INVALID_VALUE, {"Selector::where needs a predicate, but got an empty function"});
        add(Kind::predicate, 0, description);
        criteria_.back().predicate = std::move(predicate);
        return *this;
    }
    /// Only the match at `position`, from 0.
    Selector& index(std::size_t position) { return add(Kind::index, position); }
    /// Only the match at this process's local rank, modulo their number. The rank is read from the variables of
    /// Open MPI, MVAPICH, MPICH or Slurm, and is 0 without them.
    Selector& by_local_rank() { return add(Kind::local_rank, 0); }
    /// Tries `fallback` when nothing so far matches.
    Selector& or_else(Selector fallback) {
        add(Kind::otherwise, 0);
        for (detail::Criterion& criterion : fallback.criteria_) criteria_.push_back(std::move(criterion));
        return *this;
    }

    /// The best match. Throws NoDeviceError, which lists each device and why it was rejected.
    Device pick() const { return try_pick().value(); }
    /// pick() without throwing.
    Result<Device> try_pick() const {
        return detail::attempt<Device, detail::DeviceState>(
            [&](auto& picked) { return detail::pick_device(criteria_, picked); });
    }
    /// All matches, the best first; hardware that two platforms list comes once. May be empty, but throws
    /// NoDeviceError where `CLWRAP_DEVICE` applies and matches nothing.
    std::vector<Device> all() const {
        detail::Selection selection;
        detail::throw_if(selection.run(criteria_, false));
        return selection.matches();
    }
    /// What was wanted, and a line for each device that says whether it is picked, or why not.
    std::string explain() const {
        detail::Selection selection;
        const detail::Failure failed = selection.run(criteria_, true);
        return failed ? failed->error().what()
                      : detail::join({"picked ", selection.matches().front().name(), selection.report()});
    }

private:
    friend struct detail::Internals;
    using Kind = detail::Criterion::Kind;

    const detail::Criteria& state() const noexcept { return criteria_; }
    Selector& add(Kind kind, std::uint64_t number, std::string_view text = {}) {
        detail::add_criterion(criteria_, kind, number, text);
        return *this;
    }

    detail::Criteria criteria_;
};

CLWRAP_NAMESPACE_END
