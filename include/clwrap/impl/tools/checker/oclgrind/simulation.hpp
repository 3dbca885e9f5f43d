#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <filesystem>
#include <string>
#include <string_view>
#include <utility>

#include "clwrap/impl/tools/checker/oclgrind/child_process.hpp"
#include "clwrap/impl/tools/checker/oclgrind/reports.hpp"
#include "clwrap/impl/tools/checker/oclgrind/stand_ins.hpp"
#include "clwrap/impl/tools/checker/variables.hpp"
#include "clwrap/impl/tools/checker/whole_range.hpp"

CLWRAP_IMPL_BEGIN
namespace detail {

/// Some groups of a launch, as the input of oclgrind-kernel.
///
/// That tool reads buffers as text, and its search for races takes 48 bytes for each of theirs. So it gets only a
/// window on each region. A kernel that is added to the user's text calls the user's one, with pointers that lie as far
/// before each window as the region's start does.
class Simulation {
public:
    struct Window {
        std::size_t first = 0, end = 0;  // From the region's start. `first` is a multiple of `alignment`.
        bool is_blank = false;           // It holds zeros in place of the data.
    };
    static constexpr std::size_t alignment = 128;

    /// What is looked for, beside accesses outside and divergent barriers.
    struct Checks {
        bool races = false, unwritten = false;
        bool unset_variables = false;  // `unwritten` covers private memory too, with some false alarms.
        bool guesses = false;          // See newer_built_ins().
        bool local_fences = false;     // See `fenced_barrier`.
    };

    Simulation(const KernelState& kernel, const RecordedLaunch& launch) : kernel_(kernel), launch_(launch) {}

    List<Range> groups;    // All of one size.
    List<Window> windows;  // For each region.
    Checks checks;

    // Of the last run.
    OclgrindOutput output;
    List<OclgrindReport> reports;

    /// Returns whether the kernel was built, and has begun to run.
    bool run(const std::string& program, int seconds) {
        std::string launch = oclgrind_source_path;
        source_ = write(launch, true);
        output = {};
        if (launch_.scratch.ok())
            output = run_oclgrind(join({shell_word(program), options()}), without_line_directives(source_), launch,
                                  seconds + (has_constants_ ? 2 : 0));
        const List<OclgrindReport> all = read_reports(output.log);
        const std::size_t markers = windows.size() + locals_.size();
        reports.clear();
        for (std::size_t i = markers + 1; i < all.size(); ++i) {
            OclgrindReport& report = reports.push_back(all[i]);
            for (std::size_t k = 0; k < markers; ++k) {
                const auto distance = static_cast<std::int64_t>(report.address - all[k].address - 1);
                if (report.space != all[k].space || distance >= reach || distance <= -reach) continue;
                const bool is_region = k < windows.size();
                (is_region ? report.region : report.argument) = is_region ? k : locals_[k - windows.size()];
                report.offset = distance + static_cast<std::int64_t>(is_region ? windows[k].first : 0);
            }
            report.fault = fault_in(report);
        }
        return all.size() > markers;
    }

    /// Changes the stand-ins after a run has failed. False if there is nothing left to try.
    bool adapt_to_failure() {
        const std::string& log = output.log;
        if (contains(log, "Unsupported float size") || contains(log, "Unsupported constant type"))
            return !std::exchange(has_halves_, true);
        if (complains_of_variable(log)) return !std::exchange(has_constants_, true);
        return (contains(log, "Build failure") || contains(log, "Undefined external")) &&
               !std::exchange(is_plain_, true);
    }

    /// A further line for a message, with the user's line and ids for an actor of the last run.
    std::string place_of(const OclgrindReport::Actor& actor, bool as_group) const {
        const Range& group = groups[(std::min)(actor.group, groups.size() - 1)];
        Triple ids = group.offset;
        for (std::size_t axis = 0; axis < 3; ++axis) ids.at[axis] += actor.local_id.at[axis];
        return place_in(source_, actor.line,
                        actor.is_item && !as_group ? name_of_item(ids, group) : name_of_group(group, launch_.range));
    }

    /// Keeps it and its `finding` in a new folder under `parent`. Returns a further line for the message.
    std::string save(const std::string& parent, const std::string& finding) {
        std::error_code error;
        std::filesystem::create_directories(native_path(parent), error);
        std::string folder, launch = "kernel.cl";
        for (std::size_t number = 1; !error; ++number) {
            folder = join({parent, "/", kernel_.signature.name, "-", number});
            if (std::filesystem::create_directory(native_path(folder), error)) break;
        }
        const auto put = [&](const char* name, const std::string& text) {
            return File(folder + name, true).write(text);
        };
        const std::string script =
            join({"#!/bin/sh\n# Replays the launch. Pass -i for Oclgrind's debugger.\n",
                  "cd \"$(dirname \"$0\")\" && exec oclgrind-kernel", options(), " \"$@\" launch.sim\n"});
        if (!error && put("/finding.txt", finding) && put("/replay.sh", script) &&
            put("/kernel.cl", without_line_directives(write(launch, false))) && put("/launch.sim", launch))
            return join({"\n  to debug it in Oclgrind, run: sh ", shell_word(join({folder, "/replay.sh"})), " -i"});
        return join({"\n  the launch is not saved, because '", parent, "' cannot be written; check CLWRAP_SAVE"});
    }

private:
    static constexpr std::int64_t reach = std::int64_t{1} << 46;  // Oclgrind's buffers lie 2^48 bytes apart.

    /// For oclgrind-kernel, as a shell takes them, each after a space. Without optimisation every access stays, and
    /// keeps its line. As a rule the automatic variables get values, so that only local memory can be unwritten.
    std::string options() const {
        std::string flags = "-w -cl-opt-disable";
        if (has_constants_)
            flags += " -cl-std=CL3.0 "
                     "-cl-ext=+all,-__opencl_c_generic_address_space,-__opencl_c_pipes,-__opencl_c_device_enqueue";
        if (checks.unwritten && !checks.unset_variables) flags += " -ftrivial-auto-var-init=pattern";
        for (std::string_view rest = kernel_.program->recipe.units[0].flags; !rest.empty();) {
            // Of the options for optimising and for vendors, these two change what the text means.
            const std::string_view flag = take_until(rest, ' ');
            if (!matches_any("-cl-* -W* -O* -g -nv-*", flag) ||
                has_word("-cl-single-precision-constant -cl-fast-relaxed-math", flag))
                append(flags, {" ", flag});
        }
        return join({" --build-options ", shell_word(flags), " --num-threads 1 --max-errors 100000",
                     checks.races ? " --data-races" : "", checks.unwritten ? " --uninitialized" : ""});
    }

    /// Returns the source, and completes the `launch` file, which holds the path of that.
    ///
    /// With `markers`, the first work-item starts by reading the byte before each window and local argument, and then
    /// address 1. So the first reports tell where those lie, and that the kernel runs.
    std::string write(std::string& launch, bool markers) {
        const Triple& size = groups[0].global;
        append(launch, {"\nclwrap_launch\n", size.at[0] * groups.size(), " ", size.at[1], " ", size.at[2], "\n",
                        size.at[0], " ", size.at[1], " ", size.at[2], "\n"});
        std::string parameters, arguments, reads, samplers;
        for (std::size_t i = 0; i < windows.size(); ++i) {
            append_item(parameters, ", ", {"__global char* clwrap_window", i});
            append(reads, {"        (void)((volatile __global char*)clwrap_window", i, ")[-1];\n"});
            const Window& window = windows[i];
            add_data(launch, window.end - window.first, window.is_blank ? "" : contents(*launch_.regions[i], window));
        }
        locals_.clear();
        for (std::size_t i = 0; i < launch_.arguments.size(); ++i) {
            const Parameter& parameter = kernel_.signature.parameters[i];
            const RecordedLaunch::Passed& passed = launch_.arguments[i];
            std::string argument = join({"clwrap_argument", i});
            if (passed.region != npos) {
                const std::string address = join({"(size_t)clwrap_window", passed.region, " + ", passed.offset, "UL - ",
                                                  windows[passed.region].first, "UL"});
                const char* const space = parameter.space == AddressSpace::constant ? "(__constant" : "(__global";
                argument = parameter.access ? image_value(*launch_.regions[passed.region], parameter.type, address)
                                            : join({space, " void*)(", address, ")"});
            } else if (passed.sampler) {
                append(samplers, {"    const sampler_t ", argument, " = ", sampler_value(passed.sampler.get()), ";\n"});
            } else if (parameter.space == AddressSpace::local) {
                append_item(parameters, ", ", {"__local void* ", argument});
                append(reads, {"        (void)((volatile __local char*)", argument, ")[-1];\n"});
                append(launch, {"<size=", passed.size, " uchar>\n"});
                locals_.push_back(i);
            } else if (parameter.space == AddressSpace::none) {
                append_item(parameters, ", ", {parameter.type, " ", argument});
                add_data(launch, passed.size, passed.value);
            } else {
                argument = "0";
            }
            append_item(arguments, ",\n        ", {argument});
        }

        std::string text = prefix();
        for (const Recipe::Unit& unit : kernel_.program->recipe.units)
            append(text, {"#line 1 \"<source>\"\n", unit.text, "\n"});
        append(text, {"#line 1 \"<clwrap>\"\n__kernel void clwrap_launch(", parameters, ") {\n", samplers});
        if (markers)
            append(text,
                   {"    if (clwrap_is_first()) {\n", reads, "        (void)*(volatile __global char*)1;\n    }\n"});
        return join({text, "    ", kernel_.signature.name, "(", arguments, ");\n}\n"});
    }

    /// The stand-ins, and the ids and sizes of the true launch. Groups may overlap there, so the first work-item is
    /// told by its simulated ids.
    std::string prefix() const {
        const Recipe& recipe = kernel_.program->recipe;
        std::string text = signal_macros();
        if (!is_plain_)
            append(text, {version_macro_for(recipe.units[0].flags), device_macros(launch_.scratch.device),
                          newer_built_ins(sub_group_size(), checks.guesses)});
        if (checks.local_fences) text += fenced_barrier;
        if (launch_.regions.find_if([](const Ref<Region>& region) { return region->image_flags != 0; }) != nullptr)
            text += image_stand_ins;
        if (has_halves_) text += halves_as_shorts();
        std::string first = "0";
        for (std::size_t i = groups.size(); i-- > 0;)
            first = join({"get_group_id(0) == ", i, " ? ", pick_by_dimension(groups[i].offset, 0), " : ", first});
        text += own_function_macro(recipe);
        text += "CLWRAP_OWN bool clwrap_is_first(void) { return !(get_global_id(0) | get_global_id(1) | "
                "get_global_id(2)); }\n";
        // Oclgrind gives a kernel the local arrays whose names begin with its own.
        return join({text, replace_built_in("global_id", "uint d", {"(", first, ") + get_local_id(d)"}),
                     whole_range_prefix(recipe, launch_.range), "#undef get_work_dim\n#define get_work_dim() ",
                     launch_.range.dimensions, "u\n#define ", kernel_.signature.name, " clwrap_launch_",
                     kernel_.signature.name, "\n"});
    }

    /// As on the device; the whole group if that has no sub-groups.
    std::size_t sub_group_size() const {
        const DeviceState& device = launch_.scratch.device;
        const Triple& group = groups[0].global;
        const bool has_them = InfoReader(device.id).value<cl_uint>(newer::device_max_sub_groups) != 0 ||
                              contains(device.extensions, "_subgroups");
        auto* const ask = has_them ? core_or_extension(NewerDriver(device).GetKernelSubGroupInfo, device, 210,
                                                       "clGetKernelSubGroupInfoKHR")
                                   : nullptr;
        std::size_t size = 0;
        if (ask != nullptr)
            ask(launch_.kernel.get(), device.id, newer::kernel_sub_group_size, sizeof group.at, group.at, sizeof size,
                &size, nullptr);
        return size != 0 ? size : group.product();
    }

    /// What the first run of a rehearsal finds there. The user's buffer may forbid reads by the host, so it is copied.
    std::string contents(const Region& region, const Window& window) const {
        Scratch& scratch = launch_.scratch;
        std::string bytes(window.end - window.first, '\0');
        // An image is copied whole.
        const std::size_t first = region.source_is_image ? 0 : window.first;
        const std::size_t size = region.source_is_image ? region.bytes : bytes.size();
        cl_mem copy = scratch.buffer(size);
        scratch.copy(region.source_from(first), {copy}, size);
        scratch.read(copy, window.first - first, bytes.data(), bytes.size());
        const ByteSet varied = region.varied.within({window.first, window.end}).moved(window.first, 0);
        for (const Interval& run : varied.runs()) std::memset(&bytes[run.first], 0, run.end - run.first);
        return bytes;
    }

    /// Adds `size` bytes, or without any, zeros. The time to read a file goes by its count of numbers, so they are as
    /// wide as the size allows.
    static void add_data(std::string& text, std::size_t size, const std::string& bytes) {
        const std::size_t width = size % 8 == 0 ? 8 : size % 4 == 0 ? 4 : 1;
        append(text, {"<size=", size,
                      width == 8   ? " ulong"
                      : width == 4 ? " uint"
                                   : " uchar",
                      bytes.empty() ? " fill=0>\n" : " hex>\n"});
        std::size_t at = text.size();
        text.resize(at + bytes.size() / width * (2 * width + 1), '\n');
        char* const out = text.data();
        const auto* const in = reinterpret_cast<const unsigned char*>(bytes.data());
        for (std::size_t number = 0, end = bytes.size(); number < end; number += width, ++at) {
            for (std::size_t byte = number + width; byte-- > number;) {
                out[at++] = "0123456789abcdef"[in[byte] >> 4];
                out[at++] = "0123456789abcdef"[in[byte] & 15];
            }
        }
    }

    Simulated fault_in(const OclgrindReport& report) const {
        using Kind = OclgrindReport::Kind;
        const Region* const region = report.region != npos ? launch_.regions[report.region].get() : nullptr;
        if (report.kind == Kind::divergence) return Simulated::divergence;
        // A vector of three is stored as one of four.
        if (report.kind == Kind::unwritten)
            return report.stores_vector && (region == nullptr || region->may_have_padding) ? Simulated::none
                                                                                           : Simulated::unwritten;
        if (report.space != OclgrindReport::Space::global_memory)
            return report.kind == Kind::race ? Simulated::race : Simulated::overrun;
        if (report.kind == Kind::race) return Simulated::none;
        const Signal signal{report.address};
        if (signal == Signal::failed_assertion) return Simulated::assertion;
        if (signal >= Signal::sampler_for_reals && signal <= Signal::read_outside_image) return Simulated::image_read;
        if (region == nullptr) return Simulated::overrun;
        const bool is_inside =
            report.offset >= 0 && static_cast<std::size_t>(report.offset) + report.size <= region->bytes;
        return is_inside ? Simulated::none : Simulated::stray;
    }

    const KernelState& kernel_;
    const RecordedLaunch& launch_;
    std::string source_;        // Of the last run, with its `#line`s.
    List<std::size_t> locals_;  // The arguments that are local memory.
    // What adapt_to_failure() has found.
    bool has_halves_ = false;
    bool has_constants_ = false;  // Outside constant memory, which takes OpenCL C 3.0. That builds much more slowly.
    bool is_plain_ = false;       // It builds only without the device's macros and the newer built-ins, if at all.
};

}  // namespace detail
CLWRAP_IMPL_END
