#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "clwrap/impl/device/selection.hpp"
#include "clwrap/selector.hpp"

CLWRAP_IMPL_BEGIN

CLWRAP_API Selector::Selector(DeviceType type) { add(Kind::type, static_cast<std::uint64_t>(type)); }

CLWRAP_API Selector Selector::parse(std::string_view text) { return try_parse(text).value(); }

CLWRAP_API Result<Selector> Selector::try_parse(std::string_view text) {
    Selector selector;
    const detail::Failure failed = detail::parse_criteria(text, "the device selector", selector.criteria_);
    return failed ? detail::Internals::make<Result<Selector>>(failed)
                  : detail::Internals::make<Result<Selector>>(selector);
}

CLWRAP_API Selector& Selector::vendor(std::string_view text) { return add(Kind::vendor, 0, text); }

CLWRAP_API Selector& Selector::name(std::string_view text) { return add(Kind::name, 0, text); }

CLWRAP_API Selector& Selector::uuid(std::string_view text) {
    if (detail::uuid_digits(text).empty())
        detail::throw_argument_error(
            CL_INVALID_VALUE,
            {"'", text, "' is not a UUID; write its 32 hexadecimal digits, as Device::uuid() gives them"});
    return add(Kind::uuid, 0, text);
}

CLWRAP_API Selector& Selector::pci_address(std::string_view text) {
    if (detail::normal_pci_address(text).empty())
        detail::throw_argument_error(CL_INVALID_VALUE,
                                     {"'", text, "' is not a PCI address; write it as in '0000:3b:00.0'"});
    return add(Kind::pci_address, 0, text);
}

CLWRAP_API Selector& Selector::platform(std::string_view text) { return add(Kind::platform, 0, text); }

CLWRAP_API Selector& Selector::extension(std::string_view extension_name) {
    return add(Kind::extension, 0, extension_name);
}

CLWRAP_API Selector& Selector::min_compute_units(unsigned count) { return add(Kind::compute_units, count); }

CLWRAP_API Selector& Selector::min_memory(std::uint64_t bytes) { return add(Kind::memory, bytes); }

CLWRAP_API Selector& Selector::fp64() { return add(Kind::fp64, 0); }

CLWRAP_API Selector& Selector::where(std::function<bool(const Device&)> predicate, std::string_view description) {
    if (!predicate)
        detail::throw_argument_error(CL_INVALID_VALUE,
                                     {"Selector::where needs a predicate, but got an empty function"});
    add(Kind::predicate, 0, description);
    criteria_.back().predicate = std::move(predicate);
    return *this;
}

CLWRAP_API Selector& Selector::index(std::size_t position) { return add(Kind::index, position); }

CLWRAP_API Selector& Selector::by_local_rank() { return add(Kind::local_rank, 0); }

CLWRAP_API Selector& Selector::or_else(Selector fallback) {
    add(Kind::otherwise, 0);
    for (detail::Criterion& criterion : fallback.criteria_) criteria_.push_back(std::move(criterion));
    return *this;
}

CLWRAP_API Device Selector::pick() const { return try_pick().value(); }

CLWRAP_API Result<Device> Selector::try_pick() const {
    return detail::attempt<Device, detail::DeviceState>(
        [&](auto& picked) { return detail::pick_device(criteria_, picked); });
}

CLWRAP_API std::vector<Device> Selector::all() const {
    detail::Selection selection;
    detail::throw_if(selection.run(criteria_, false));
    return {selection.matches.begin(), selection.matches.end()};
}

CLWRAP_API std::string Selector::explain() const {
    detail::Selection selection;
    const detail::Failure failed = selection.run(criteria_, true);
    return failed ? failed->error().what()
                  : detail::join({"picked ", selection.matches.front().name(), selection.report()});
}

CLWRAP_API Selector& Selector::add(Kind kind, std::uint64_t number, std::string_view text) {
    detail::add_criterion(criteria_, kind, number, text);
    return *this;
}

CLWRAP_IMPL_END
