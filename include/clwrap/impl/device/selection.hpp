#pragma once

#include <cstddef>
#include <string>

#include "clwrap/impl/base/list.hpp"
#include "clwrap/impl/device/criteria.hpp"
#include "clwrap/impl/device/platform.hpp"
#include "clwrap/span.hpp"

CLWRAP_IMPL_BEGIN
namespace detail {

/// This process's rank on its machine, as its launcher tells it; 0 without one.
inline Failure read_local_rank(std::size_t& rank) {
    // Slurm comes last: under mpirun in a batch job its variable describes the job step, not the rank.
    rank = 0;
    for (const char* name : {"OMPI_COMM_WORLD_LOCAL_RANK", "MV2_COMM_WORLD_LOCAL_RANK", "MPI_LOCALRANKID",
                             "FLUX_TASK_LOCAL_ID", "PALS_LOCAL_RANKID", "PMI_LOCAL_RANK", "SLURM_LOCALID"}) {
        const std::string value(trimmed(environment(name)));
        if (value.empty()) continue;
        if (parse_number(value, rank)) break;
        return make_argument_error(CL_INVALID_VALUE, {name, " is '", value, "', which is not a rank"});
    }
    return {};
}

/// Applies criteria to the devices of this machine, and keeps the reason for each rejection.
class Selection {
public:
    List<Device> matches;  // The best first.

    Selection() : survey_(survey_devices(DeviceType::any)) {
        List<Device> ranked;
        for (int wanted = 0; wanted <= worst_rank; ++wanted) {
            for (const Device& device : survey_.devices) {
                if (rank(Internals::state(device)) == wanted) ranked.push_back(device);
            }
        }
        survey_.devices.swap(ranked);
    }

    /// Finds the matches of the first alternative that has any. No match is a failure only if `required`.
    Failure run(const Criteria& criteria, bool required) {
        const Criterion* first = criteria.data();
        const Criterion* const end = first + criteria.size();
        for (;;) {
            const Criterion* last = first;
            while (last != end && last->kind != Criterion::Kind::otherwise) ++last;
            if (Failure failed = run_alternative({first, static_cast<std::size_t>(last - first)})) return failed;
            if (!matches.empty() || last == end) break;
            first = last + 1;
        }
        return matches.empty() && required ? nothing_found() : Failure();
    }

    std::string report() const { return join({report_, survey_.problems}); }

private:
    static constexpr int worst_rank = 4;

    static int rank(const DeviceState& device) noexcept {
        if (device.type == DeviceType::gpu) return device.shares_memory ? 1 : 0;
        return device.type == DeviceType::accelerator ? 2 : device.type == DeviceType::cpu ? 3 : worst_rank;
    }

    Failure nothing_found() const {
        const char* const advice =
            "; install your GPU vendor's driver, or PoCL to run on the CPU (Debian and Ubuntu: pocl-opencl-icd)";
        if (!survey_.devices.empty())
            return make_error(NoDeviceError(CL_DEVICE_NOT_FOUND, join({"no OpenCL device matches", report()})));
        const bool no_driver = survey_.platforms == 0;
        return make_error(
            NoDeviceError(no_driver ? newer::platform_not_found : CL_DEVICE_NOT_FOUND,
                          join({no_driver ? "no OpenCL driver is installed" : "no OpenCL driver has a device", advice,
                                survey_.problems})));
    }

    Failure run_alternative(span<const Criterion> criteria) {
        std::string wanted;
        bool device_is_named = false;
        for (const Criterion& criterion : criteria) {
            append_item(wanted, ", ", {describe(criterion)});
            device_is_named = device_is_named || names_device(criterion);
        }
        if (wanted.empty()) wanted = "any device";
        objections_ = List<std::string>(survey_.devices.size());

        // A number is an index, but the words for on and off name no device.
        const Variable variable("CLWRAP_DEVICE");
        const std::string narrowing = variable.is_other() || has_word("0 1", variable.text) ? variable.text : "";
        const bool is_narrowed = !device_is_named && !narrowing.empty();
        if (is_narrowed) {
            Criteria narrowed;
            if (Failure failed = parse_criteria(narrowing, "CLWRAP_DEVICE", narrowed)) return failed;
            if (Failure failed = filter(narrowed)) return failed;
            append(wanted, {", within CLWRAP_DEVICE=", narrowing});
        }
        const bool is_emptied = is_narrowed && matches.empty();
        if (Failure failed = filter(criteria)) return failed;
        add_to_report(wanted);
        return is_emptied ? nothing_found() : Failure();
    }

    Failure filter(span<const Criterion> criteria) {
        matches.clear();
        for (std::size_t i = 0; i < objections_.size(); ++i) {
            for (const Criterion& criterion : criteria) {
                if (objections_[i].empty()) objections_[i] = objection_to(survey_.devices[i], criterion);
            }
            if (objections_[i].empty()) objections_[i] = unusable(i);
            if (objections_[i].empty()) matches.push_back(survey_.devices[i]);
        }
        for (const Criterion& criterion : criteria) {
            auto index = static_cast<std::size_t>(criterion.number);
            if (criterion.kind == Criterion::Kind::local_rank && !matches.empty()) {
                if (Failure failed = read_local_rank(index)) return failed;
                index %= matches.size();
            } else if (criterion.kind != Criterion::Kind::index) {
                continue;
            }
            std::size_t position = 0;
            for (std::string& objection : objections_) {
                if (objection.empty() && position++ != index)
                    objection = join({"has index ", position - 1, ", not ", index});
            }
            matches = index < matches.size() ? List<Device>(1, matches[index]) : List<Device>();
        }
        return {};
    }

    /// Why a device is left out whatever is asked; empty if it is not.
    std::string unusable(std::size_t position) const {
        const DeviceState& device = Internals::state(survey_.devices[position]);
        if (!device.available) return "is not available";
        if (version_number(device.version) < 120) return join({"has ", device.version, ", and clwrap needs 1.2"});
        const std::string uuid = uuid_of(device);
        for (std::size_t i = 0; i < position && !uuid.empty(); ++i) {
            const DeviceState& earlier = Internals::state(survey_.devices[i]);
            if (objections_[i].empty() && earlier.platform != device.platform && uuid_of(earlier) == uuid) {
                return join({"is the same hardware as ", earlier.description()});
            }
        }
        return {};
    }

    void add_to_report(const std::string& wanted) {
        append(report_, {"\n  wanted: ", wanted});
        const char* verdict = "is picked, as the best match";
        for (std::size_t i = 0; i < objections_.size(); ++i) {
            append(report_, {"\n    ", Internals::state(survey_.devices[i]).description(), " ",
                             objections_[i].empty() ? verdict : objections_[i].c_str()});
            if (objections_[i].empty()) verdict = "matches too";
        }
    }

    Survey survey_;
    List<std::string> objections_;
    std::string report_;
};

inline Failure pick_device(const Criteria& criteria, Ref<DeviceState>& picked) {
    Selection selection;
    if (Failure failed = selection.run(criteria, true)) return failed;
    picked = &Internals::state(selection.matches.front());
    return {};
}

}  // namespace detail
CLWRAP_IMPL_END
