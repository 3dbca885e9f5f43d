#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <mutex>
#include <string>
#include <string_view>
#include <utility>

#include "clwrap/impl/tools/checker/oclgrind/child_process.hpp"
#include "clwrap/impl/tools/checker/oclgrind/reports.hpp"
#include "clwrap/impl/tools/checker/oclgrind/stand_ins.hpp"
#include "clwrap/impl/tools/checker/scratch.hpp"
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

    Simulation(const KernelState& kernel, const RecordedLaunch& launch, Scratch& scratch)
        : kernel_(kernel), launch_(launch), scratch_(scratch) {}

    List<Range> groups;    // All of one size.
    List<Window> windows;  // For each region.
    bool finds_races = false, finds_unwritten = false;
    bool finds_unset_variables = false;  // `finds_unwritten` covers private memory too, with some false alarms.
    bool marks_guesses = false;          // See newer_built_ins().
    bool adds_local_fences = false;      // See `fenced_barrier`.

    const Recipe& recipe() const noexcept { return kernel_.program->recipe; }

    /// Why the launch cannot be written down; empty if it can.
    std::string obstacle() const {
        return kernel_.signature.known ? "" : "the driver does not give the kernel's parameters";
    }

    /// Changes the stand-ins after Oclgrind has failed with `log`. False if there is nothing left to try.
    bool adapt_to(std::string_view log) {
        const auto turns_on = [](bool& flag) { return !std::exchange(flag, true); };
        const bool lacks_halves = contains(log, "Unsupported float size") || contains(log, "Unsupported constant type");
        if (lacks_halves) return turns_on(has_halves_);
        if (contains(log, "must reside in") || contains(log, "declared static")) return turns_on(has_constants_);
        return (contains(log, "Build failure") || contains(log, "Undefined external")) && turns_on(is_plain_);
    }

    struct Outcome {
        OclgrindOutput output;
        bool has_started = false;  // The kernel was built, and has begun to run.
        List<OclgrindReport> reports;
    };

    Outcome run(const std::string& program, int seconds) {
        if (has_constants_) seconds += 2;
        List<std::string> command = options();
        command.insert(command.begin(), program);
        source_ = source(true);
        const std::string launch = launch_file(oclgrind_source_path);
        Outcome outcome;
        if (scratch_.ok()) outcome.output = run_or_recall(command, without_line_directives(source_), launch, seconds);
        const List<OclgrindReport> all = read_reports(outcome.output.log);
        const List<std::size_t> locals = local_arguments();
        const std::size_t markers = windows.size() + locals.size() + 1;
        outcome.has_started = all.size() >= markers;
        for (std::size_t i = markers; i < all.size(); ++i) {
            // Where groups overlap, a second work-item has the ids of the one that reads the markers.
            bool is_marker = false;
            for (std::size_t k = 0; k < markers; ++k)
                is_marker =
                    is_marker || (all[i].address == all[k].address && all[i].actors[0].line == all[k].actors[0].line);
            if (is_marker) continue;
            OclgrindReport& report = outcome.reports.push_back(all[i]);
            for (std::size_t k = 0; k + 1 < markers; ++k) {
                const auto distance = static_cast<std::int64_t>(report.address - all[k].address - 1);
                if (report.space != all[k].space || distance >= reach || distance <= -reach) continue;
                const bool is_region = k < windows.size();
                (is_region ? report.region : report.argument) = is_region ? k : locals[k - windows.size()];
                report.offset = distance + static_cast<std::int64_t>(is_region ? windows[k].first : 0);
            }
        }
        return outcome;
    }

    /// The user's line and ids for an actor of the last run.
    Place place_of(const OclgrindReport::Actor& actor, bool as_group = false) const {
        Place place = place_of_line(source_, actor.line);
        const Range& group = groups[(std::min)(actor.group, groups.size() - 1)];
        Triple ids = group.offset;
        for (std::size_t axis = 0; axis < 3; ++axis) ids.at[axis] += actor.local_id.at[axis];
        place.who = actor.is_item && !as_group ? name_by_ids("work-item", ids, group.dimensions)
                                               : name_of_group(group, launch_.range);
        return place;
    }

    /// For oclgrind-kernel. Without optimisation every access stays, and keeps its line. As a rule the automatic
    /// variables get values, so that only local memory can be unwritten.
    List<std::string> options() const {
        std::string flags =
            has_constants_
                ? "-cl-std=CL3.0 "
                  "-cl-ext=+all,-__opencl_c_generic_address_space,-__opencl_c_pipes,-__opencl_c_device_enqueue"
                : "";
        for (std::string_view rest = recipe().units[0].flags; !rest.empty();) {
            // Of the options for optimising and for vendors, these two change what the text means.
            const std::string_view flag = take_until(rest, ' ');
            if (!matches_any("-cl-* -W* -O* -g -nv-*", flag) ||
                has_word("-cl-single-precision-constant -cl-fast-relaxed-math", flag))
                append_item(flags, " ", {flag});
        }
        List<std::string> words{
            "--build-options",
            join({flags, " -w -cl-opt-disable",
                  finds_unwritten && !finds_unset_variables ? " -ftrivial-auto-var-init=pattern" : ""}),
            "--num-threads",
            "1",
            "--max-errors",
            "100000"};
        if (finds_races) words.push_back("--data-races");
        if (finds_unwritten) words.push_back("--uninitialized");
        return words;
    }

    /// With `markers`, the first work-item starts by reading the byte before each window and local argument, and then
    /// address 1. So the first reports tell where those lie, and that the kernel runs.
    std::string source(bool markers) const {
        const Range& whole = launch_.range;
        std::string first = "0";
        for (std::size_t i = groups.size(); i-- > 0;)
            first = join({"get_group_id(0) == ", i, " ? ", pick_by_dimension(groups[i].offset, 0), " : ", first});
        // Oclgrind gives a kernel the local arrays whose names begin with its own.
        std::string text =
            join({stand_ins(), own_function_macro(recipe()),
                  replace_built_in("global_id", "uint d", {"(", first, ") + get_local_id(d)"}),
                  whole_range_prefix(recipe(), whole), "#undef get_work_dim\n#define get_work_dim() ", whole.dimensions,
                  "u\n#define ", kernel_.signature.name, " clwrap_launch_", kernel_.signature.name, "\n"});
        for (const Recipe::Unit& unit : recipe().units) append(text, {"#line 1 \"<source>\"\n", unit.text, "\n"});

        std::string parameters, arguments, reads, samplers;
        for (std::size_t i = 0; i < windows.size(); ++i) {
            append_item(parameters, ", ", {"__global char* clwrap_window", i});
            append(reads, {"        (void)((volatile __global char*)clwrap_window", i, ")[-1];\n"});
        }
        for (std::size_t i = 0; i < launch_.arguments.size(); ++i) {
            const Parameter& parameter = kernel_.signature.parameters[i];
            const RecordedLaunch::Passed& passed = launch_.arguments[i];
            const bool is_local = parameter.space == AddressSpace::local;
            if (passed.region != npos) {
                const std::string address = join({"(size_t)clwrap_window", passed.region, " + ", passed.offset, "UL - ",
                                                  windows[passed.region].first, "UL"});
                const char* const space = parameter.space == AddressSpace::constant ? "(__constant" : "(__global";
                append_item(arguments, ",\n        ",
                            {parameter.access ? image_value(*launch_.regions[passed.region], parameter.type, address)
                                              : join({space, " void*)(", address, ")"})});
            } else if (passed.sampler) {
                append(samplers,
                       {"    const sampler_t clwrap_argument", i, " = ", sampler_value(passed.sampler.get()), ";\n"});
                append_item(arguments, ",\n        ", {"clwrap_argument", i});
            } else if (is_local || parameter.space == AddressSpace::none) {
                append_item(parameters, ", ",
                            {is_local ? "__local void*" : parameter.type.c_str(), " clwrap_argument", i});
                append_item(arguments, ",\n        ", {"clwrap_argument", i});
            } else {
                append_item(arguments, ",\n        ", {"0"});
            }
            if (is_local) append(reads, {"        (void)((volatile __local char*)clwrap_argument", i, ")[-1];\n"});
        }
        append(text, {"#line 1 \"<clwrap>\"\n__kernel void clwrap_launch(", parameters, ") {\n", samplers});
        if (markers)
            append(text, {"    if (get_global_id(0) == ", groups[0].offset.at[0], "UL && get_global_id(1) == ",
                          groups[0].offset.at[1], "UL && get_global_id(2) == ", groups[0].offset.at[2], "UL) {\n",
                          reads, "        (void)*(volatile __global char*)1;\n    }\n"});
        return join({text, "    ", kernel_.signature.name, "(", arguments, ");\n}\n"});
    }

    std::string launch_file(const char* source_path) const {
        const Triple& size = groups[0].global;
        std::string text = join({source_path, "\nclwrap_launch\n", size.at[0] * groups.size(), " ", size.at[1], " ",
                                 size.at[2], "\n", size.at[0], " ", size.at[1], " ", size.at[2], "\n"});
        for (std::size_t i = 0; i < windows.size(); ++i) {
            const std::size_t bytes = windows[i].end - windows[i].first;
            if (windows[i].is_blank)
                append(text, {"<size=", bytes,
                              bytes % 8 == 0   ? " ulong"
                              : bytes % 4 == 0 ? " uint"
                                               : " uchar",
                              " fill=0>\n"});
            if (!windows[i].is_blank) add_data(text, contents(*launch_.regions[i], windows[i]));
        }
        for (std::size_t i = 0; i < launch_.arguments.size(); ++i) {
            const AddressSpace space = kernel_.signature.parameters[i].space;
            if (space == AddressSpace::local) append(text, {"<size=", launch_.arguments[i].size, " uchar>\n"});
            if (space == AddressSpace::none && !launch_.arguments[i].sampler)
                add_data(text, launch_.arguments[i].value);
        }
        return text;
    }

private:
    static constexpr std::int64_t reach = std::int64_t{1} << 46;  // Oclgrind's buffers lie 2^48 bytes apart.

    std::string stand_ins() const {
        const auto is_image = [](const Ref<Region>& region) { return region->image_flags != 0; };
        return join({signal_macros(),
                     is_plain_ ? ""
                               : join({version_macro_for(recipe().units[0].flags), device_macros(scratch_.device),
                                       newer_built_ins(sub_group_size(), marks_guesses)}),
                     adds_local_fences ? fenced_barrier : "",
                     launch_.regions.find_if(is_image) != nullptr ? image_stand_ins : "",
                     has_halves_ ? halves_as_shorts() : ""});
    }

    /// As on the device; the whole group if that has no sub-groups.
    std::size_t sub_group_size() const {
        const DeviceState& device = scratch_.device;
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

    List<std::size_t> local_arguments() const {
        List<std::size_t> found;
        for (std::size_t i = 0; i < launch_.arguments.size(); ++i) {
            if (kernel_.signature.parameters[i].space == AddressSpace::local) found.push_back(i);
        }
        return found;
    }

    /// What the first run of a rehearsal finds there. The user's buffer may forbid reads by the host, so it is copied.
    std::string contents(const Region& region, const Window& window) const {
        std::string bytes(window.end - window.first, '\0');
        cl_mem copy = scratch_.buffer(region.source_is_image ? region.bytes : bytes.size());
        if (region.source_is_image) scratch_.copy_image(region.source.get(), region.geometry.size, copy, 0);
        if (!region.source_is_image)
            scratch_.copy(region.source.get(), region.offset + window.first, copy, bytes.size());
        scratch_.read(copy, region.source_is_image ? window.first : 0, bytes.data(), bytes.size());
        const ByteSet varied = region.varied.within({window.first, window.end}).moved(window.first, 0);
        for (const ByteSet::Run& run : varied.runs()) std::memset(&bytes[run.first], 0, run.end - run.first);
        return bytes;
    }

    /// The time to read a file goes by its count of numbers, so they are as wide as the size allows.
    static void add_data(std::string& text, const std::string& bytes) {
        const std::size_t width = bytes.size() % 8 == 0 ? 8 : bytes.size() % 4 == 0 ? 4 : 1;
        append(text, {"<size=", bytes.size(), width == 8 ? " ulong" : width == 4 ? " uint" : " uchar", " hex>\n"});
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

    /// The same input gives the same output, so a process remembers the short ones. A test suite makes many contexts.
    static OclgrindOutput run_or_recall(const List<std::string>& command, const std::string& source,
                                        const std::string& launch, int seconds) {
        struct Remembered {
            std::string key;
            OclgrindOutput output;
        };
        struct Memory {
            std::mutex mutex;
            List<Remembered> runs;
        };
        static auto* const memory = new Memory;
        if (launch.size() > std::size_t{4} << 20) return run_oclgrind(command, source, launch, seconds);
        std::string key = join({checksum(source), " ", checksum(launch), " ", seconds});
        for (const std::string& word : command) append(key, {" ", word});
        std::unique_lock<std::mutex> lock(memory->mutex);
        for (const Remembered& run : memory->runs) {
            if (run.key == key) return run.output;
        }
        lock.unlock();
        OclgrindOutput output = run_oclgrind(command, source, launch, seconds);
        lock.lock();
        if (memory->runs.size() == 256) memory->runs.erase(memory->runs.begin());
        if (output.nanoseconds != 0 && output.log.size() + output.printed.size() < 16384)
            memory->runs.push_back({key, output});
        return output;
    }

    const KernelState& kernel_;
    const RecordedLaunch& launch_;
    Scratch& scratch_;
    std::string source_;  // Of the last run, with its `#line`s.
    // What adapt_to() has found.
    bool has_halves_ = false;
    bool has_constants_ = false;  // Outside constant memory, which takes OpenCL C 3.0. That builds much more slowly.
    bool is_plain_ = false;       // It builds only without the device's macros and the newer built-ins, if at all.
};

}  // namespace detail
CLWRAP_IMPL_END
