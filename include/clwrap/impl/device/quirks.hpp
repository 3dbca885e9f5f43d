#pragma once

#include <string_view>

#include "clwrap/device.hpp"
#include "clwrap/impl/base/text.hpp"

CLWRAP_IMPL_BEGIN
namespace detail {

/// The ways in which a driver departs from the specification, or from what others do, and which clwrap works round.
/// Code tests these facts and never a vendor's name; quirks_of() is the one place that knows who has which.
struct Quirks {
    // What the specification does not promise, or drivers are known to break. Each is set only for those on which the
    // tests have run, so that any other is treated with care.

    /// A write takes its bytes from the host only when its turn comes, and not during its call.
    bool takes_host_bytes_in_turn = false;
    /// A queue that is blocked holds up no other. On ROCm queues share a few of the hardware's.
    bool queues_progress_apart = false;
    /// A command waits for a user event, and fails with it, also through its place in a queue. On other drivers the
    /// event must be on its own wait list. Intel's GPUs even copy a transfer with an empty list at once.
    bool queue_passes_user_events_on = false;
    /// Commands on different bytes of a buffer may run at once through the buffer and its sub-buffers, or through
    /// sub-buffers that overlap.
    bool sub_buffers_are_independent = false;
    /// All devices of a context work on the same memory. Others move a whole buffer for any part of it, and so lose one
    /// of two writes that run at once.
    bool devices_share_one_copy = false;

    // Waiting.

    /// clFinish and blocking calls wait only for what they themselves flush, so not if another thread has flushed.
    bool blocking_calls_return_early = false;
    /// A blocking write returns once the host's memory is free, which may be before the buffer holds the data.
    bool blocking_write_returns_early = false;
    /// clFlush runs the commands itself, and spins for ever if one waits for a user event. Waits need no flush.
    bool flush_runs_commands = false;
    /// Running or releasing a kernel corrupts the heap once the main thread's thread_local objects have gone.
    bool unusable_at_exit = false;
    /// The times of commands are made up.
    bool has_false_timestamps = false;
    /// The times of commands count the ticks of a 24 MHz clock, and not nanoseconds.
    bool timestamps_count_ticks = false;
    /// OpenCL 1.0's clSetCommandQueueProperty still switches a queue's timestamps on and off.
    bool can_switch_timestamps = false;

    // User events that fail.

    /// It takes a failed event off a command's wait list before it fails the command. If the rest of the list ends at
    /// that moment, the command is run as well, and the process aborts. It also locks the others on the list then,
    /// which may have been freed.
    bool may_run_failing_command = false;
    /// Each command of an in-order queue waits for the previous one only, so those after a failed one no longer wait
    /// for earlier work. That work still points to the failed event, and touches it when it ends.
    bool loses_order_after_failure = false;
    /// A marker waits for all earlier commands of an out-of-order queue, whatever its wait list says.
    bool marker_waits_for_all = false;
    /// A command is freed once for each event on its list that fails, and any failure corrupts an out-of-order queue.
    /// No failure passes from one command of an in-order queue to the next.
    bool failures_corrupt_commands = false;

    // Memory and devices.

    /// Queues do not retain a sub-device, and the driver's threads still read it after the last wait.
    bool reads_released_sub_device = false;
    /// It crashes on freeing a sub-buffer while a newer one that overlaps it exists.
    bool crashes_freeing_older_sub_buffer = false;
    /// It does not order its transfers by the host memory that they touch, also on one in-order queue.
    bool misorders_reads_into_host_memory = false;
    /// Each command on a buffer visits all its sub-buffers, so none is made for a transfer.
    bool sub_buffers_slow_commands = false;
    /// Until a buffer has been on the device, its sub-buffers get memory of their own, and overlapping ones lose data.
    bool sub_buffers_need_resident_parent = false;
    /// It crashes or takes the wrong bytes in a rectangular copy or an image copy from or to a sub-buffer, and in an
    /// image copy between a buffer and an image that lies on one.
    bool fails_block_copy_of_sub_buffer = false;
    /// It refuses an image on a sub-buffer. But a mapping is the memory itself, so a buffer on that can stand in.
    bool refuses_image_on_sub_buffer = false;
    /// It accepts an image on a sub-buffer, but then addresses the wrong bytes.
    bool misplaces_image_on_sub_buffer = false;

    /// Once the user has released a buffer, its handle is refused, though its sub-buffers live on.
    bool forgets_released_parent = false;
    /// Mapping an image on a buffer, or part of a 1D array, gives the wrong pixels.
    bool maps_wrong_pixels = false;

    // Launches.

    /// Global sizes and offsets are kept in 32 bits, and larger ones are cut off without an error.
    bool ids_have_32_bits = false;
    /// A kernel is compiled again for each new local size, which takes tenths of a second.
    bool compiles_each_local_size = false;
    /// Without a local size, a group is a piece of one row with up to 256 work-items, even if that leaves most of the
    /// device idle. Rows without such a divisor get larger groups than CL_KERNEL_WORK_GROUP_SIZE, which is always 256.
    bool chooses_groups_along_rows = false;
    /// The private arrays of a whole work-group lie on one thread's stack, and the process crashes if they do not fit.
    /// The driver does not tell their size.
    bool keeps_group_on_stack = false;
    /// Once a parameter has been given shared virtual memory, the kernel refuses to launch with a buffer for it.
    bool svm_parameter_takes_no_buffer = false;

    // Programs.
    /// Without `-cl-std`, PoCL 7 compiles OpenCL C 3.0 and not 1.2, so any program may have program-scope variables.
    bool newest_language_by_default = false;
    /// It takes program-scope variables in any language, and only the PTX text of the binary shows them.
    bool shows_variables_in_ptx = false;

    /// The options of the last step count, so linking needs -cl-kernel-arg-info again. Other linkers refuse it.
    bool linker_needs_argument_info_flag = false;
    /// Under -cl-kernel-arg-info a program fails to build if one of its kernels has no parameters.
    bool argument_info_breaks_parameterless_kernels = false;
    /// The log of a good build is always empty.
    bool gives_no_warnings = false;
    /// Without source, the types of parameters are guessed from how the kernel uses them.
    bool guesses_types_without_source = false;
};

/// What tells one driver from another.
struct DriverIdentity {
    std::string_view platform, vendor, device, version;
    DeviceType type;
};

/// A driver is known by its platform. The vendor is that of the hardware, which PoCL, Mesa and others drive too.
inline Quirks quirks_of(const DriverIdentity& driver) noexcept {
    const bool pocl = contains(driver.platform, "Portable Computing Language");
    const bool oclgrind = starts_with(driver.device, "Oclgrind");
    const bool rusticl = driver.platform == "rusticl";
    const bool nvidia = starts_with(driver.platform, "NVIDIA");
    const bool intel_cpu = starts_with(driver.platform, "Intel(R)") && driver.type == DeviceType::cpu;
    const bool intel_gpu = starts_with(driver.platform, "Intel(R)") && driver.type == DeviceType::gpu;
    const bool amd_gpu = starts_with(driver.platform, "AMD") && driver.type == DeviceType::gpu;

    Quirks quirks;
    const bool pocl_cpu = pocl && driver.type == DeviceType::cpu;
    const bool is_tested = pocl_cpu || intel_cpu || oclgrind || rusticl || nvidia;
    quirks.takes_host_bytes_in_turn = pocl_cpu || intel_cpu || oclgrind;
    quirks.queues_progress_apart = is_tested;
    quirks.queue_passes_user_events_on = pocl || nvidia || intel_cpu;
    quirks.sub_buffers_are_independent = is_tested;
    quirks.devices_share_one_copy = pocl_cpu || intel_cpu;

    quirks.blocking_calls_return_early = rusticl;
    // The specification allows it, and Intel's CPU runtime does it. Only these two are known not to.
    quirks.blocking_write_returns_early = !pocl && !nvidia;
    quirks.flush_runs_commands = oclgrind;
    quirks.unusable_at_exit = oclgrind;
    quirks.has_false_timestamps = rusticl && starts_with(driver.version, "22.");
    quirks.timestamps_count_ticks =
        driver.platform == "Apple" && driver.vendor == "Apple" && driver.type == DeviceType::gpu;
    quirks.can_switch_timestamps = nvidia;
    quirks.may_run_failing_command = pocl;
    quirks.loses_order_after_failure = pocl;
    quirks.marker_waits_for_all = pocl;
    quirks.failures_corrupt_commands = intel_cpu;
    quirks.reads_released_sub_device = pocl;
    quirks.sub_buffers_slow_commands = pocl;
    quirks.crashes_freeing_older_sub_buffer = nvidia;
    quirks.misorders_reads_into_host_memory = nvidia;
    quirks.sub_buffers_need_resident_parent = nvidia;
    quirks.fails_block_copy_of_sub_buffer = pocl || (rusticl && starts_with(driver.version, "22."));
    quirks.refuses_image_on_sub_buffer = pocl && driver.type == DeviceType::cpu;
    quirks.misplaces_image_on_sub_buffer = rusticl && starts_with(driver.version, "22.");
    quirks.forgets_released_parent = intel_cpu;
    quirks.maps_wrong_pixels = rusticl && starts_with(driver.version, "22.");
    quirks.ids_have_32_bits = amd_gpu || intel_gpu || driver.platform == "clvk";
    quirks.compiles_each_local_size =
        (pocl && driver.type == DeviceType::cpu) || driver.platform == "clvk" || driver.platform == "OpenCLOn12";
    quirks.chooses_groups_along_rows = nvidia;
    quirks.keeps_group_on_stack = pocl && driver.type == DeviceType::cpu;
    quirks.svm_parameter_takes_no_buffer = nvidia;
    quirks.newest_language_by_default = pocl;
    quirks.shows_variables_in_ptx = nvidia;
    quirks.linker_needs_argument_info_flag = pocl;
    quirks.argument_info_breaks_parameterless_kernels = nvidia;
    quirks.gives_no_warnings = rusticl;
    quirks.guesses_types_without_source = intel_gpu;
    return quirks;
}

}  // namespace detail
CLWRAP_IMPL_END
