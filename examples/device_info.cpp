// Lists the devices, and shows which one a selector picks and why.
#include <clwrap/clwrap.hpp>
#include <iostream>

namespace {

const char* const usage = R"(usage: device_info [SELECTOR]
Lists the OpenCL devices, and shows which one is picked and why.
SELECTOR is type:text:index, such as gpu:nvidia:1; each part is optional.
Exit status: 0 if a device is picked, 1 if none is, 2 for a wrong command line.
)";

void describe(const clwrap::Device& device) {
    const std::pair<const char*, bool> features[] = {{" fp64", device.supports_fp64()},
                                                     {" fp16", device.supports_fp16()},
                                                     {" images", device.supports_images()},
                                                     {" SPIR-V", device.supports_spirv()},
                                                     {" sub-groups", device.supports_sub_groups()},
                                                     {" coarse-SVM", clwrap::supports_svm(device)},
                                                     {" fine-SVM", clwrap::supports_svm(device, clwrap::Svm::fine)}};
    std::cout << device << "\n  " << device.version() << ", driver " << device.driver_version() << "\n  "
              << device.compute_units() << " compute units, groups of up to " << device.max_work_group_size() << ", "
              << (device.global_memory() >> 20) << " MiB global, " << (device.local_memory() >> 10) << " KiB local\n";
    if (!device.uuid().empty()) std::cout << "  UUID " << device.uuid() << '\n';
    if (!device.pci_address().empty()) std::cout << "  PCI address " << device.pci_address() << '\n';
    std::cout << "  features:";
    for (const auto& [name, present] : features) std::cout << (present ? name : "");
    std::cout << "\n\n";
}

}  // namespace

int main(int argc, char** argv) try {
    const std::string argument = argc > 1 ? argv[1] : "";
    const bool help = argument == "--help" || argument == "-h";
    if (help || argc > 2 || argument.rfind('-', 0) == 0) {
        (help ? std::cout : std::cerr) << usage;
        return help ? 0 : 2;
    }
    const auto selector = clwrap::Selector::parse(argument);
    for (const clwrap::Device& device : clwrap::devices()) describe(device);
    std::cout << selector.explain() << '\n';
    return selector.try_pick() ? 0 : 1;
} catch (const clwrap::ArgumentError& error) {
    std::cerr << "device_info: " << error.what() << '\n';
    return 2;
} catch (const std::exception& error) {
    std::cerr << "device_info: " << error.what() << '\n';
    return 1;
}
