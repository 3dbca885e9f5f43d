// planted FOLDER [COUNT SEED]: runs the kernels of that folder under the checker, in each version of OpenCL C that the
// device compiles, or in COUNT of those pairs. Each must draw nothing, and each fault that is planted in it must be
// named with its line. Without Oclgrind no line is asked for, and the faults that only it sees are skipped.
#include <clwrap/clwrap.hpp>
#include <cstdint>
#include <iostream>
#include <map>
#include <random>
#include <set>
#include <utility>

#include "subject.hpp"

namespace planted {
namespace {

using namespace clwrap;

/// Numbers from 1 to 7, whose last is 7, so that they serve as indices into eight elements too.
template <class Number>
std::vector<Number> numbers(std::size_t count) {
    std::vector<Number> values(count);
    std::minstd_rand random(static_cast<unsigned>(count));
    // Reals get a fraction, so that two work-items seldom have the same result.
    for (Number& value : values) value = static_cast<Number>(1 + static_cast<double>(random() % 6000) / 1000);
    values.back() = 7;
    return values;
}

template <class Element, class Number>
void set_buffer(Binding& call, std::size_t index, const Context& context, std::size_t count, bool has_values,
                Access access) {
    const Buffer<Number> buffer(context, count * sizeof(Element) / sizeof(Number), access);
    if (has_values) buffer.write(numbers<Number>(buffer.size()));
    call.set(index, buffer.template as<Element>());
}

void set_argument(Binding& call, std::size_t index, const Context& context, const Argument& argument, Flaw flaw) {
    const std::size_t count = argument.count - (flaw == Flaw::too_small ? 1 : 0);
    const std::string& role = argument.role;
    if (role == "number") {
        call.set(index, count);
    } else if (role == "local") {
        call.set(index, local<float>(count));
    } else if (role == "sampler") {
        call.set(index, Sampler(context, Filter::nearest, Addressing::clamp,
                                flaw == Flaw::normalized ? Coordinates::normalized : Coordinates::pixels));
    } else if (role == "picture" || role == "canvas") {
        const Image<cl_float4> image(context, {count, argument.height});
        std::vector<cl_float4> pixels;
        for (const float value : numbers<float>(count * argument.height))
            pixels.push_back({{value, 8 - value, value, 1}});
        if (role == "picture" && flaw != Flaw::unwritten) image.write(pixels);
        call.set(index, image);
    } else {
        static const std::map<std::string, decltype(&set_buffer<int, int>)> setters = {
            {"int", set_buffer<int, int>},
            {"uchar", set_buffer<cl_uchar, cl_uchar>},
            {"float", set_buffer<float, float>},
            {"float2", set_buffer<cl_float2, float>},
            {"float4", set_buffer<cl_float4, float>}};
        setters.at(argument.type)(call, index, context, count, role == "input" && flaw != Flaw::unwritten,
                                  flaw == Flaw::read_only ? Access::read_only : Access::read_write);
    }
}

class Trial {
public:
    explicit Trial(std::filesystem::path folder) : folder_(std::move(folder)) {}

    /// The values of `-cl-std` that the device compiles.
    std::vector<std::string> languages() {
        // Some drivers take the option for a language that they have only in part.
        const char* const code = R"(kernel void f(local int* count) {
            #if __OPENCL_C_VERSION__ >= 200
                work_group_barrier(CLK_LOCAL_MEM_FENCE);
                atomic_fetch_add_explicit((local atomic_int*)count, 1, memory_order_relaxed, memory_scope_work_group);
            #endif
            })";
        std::vector<std::string> found;
        for (const std::string language : {"CL1.1", "CL1.2", "CL2.0", "CL3.0"}) {
            if (Program::try_build(context_, code, options_for(language))) found.push_back(language);
        }
        return found;
    }

    void run(const Subject& subject, const std::string& language) {
        const std::string title = subject.name + " as " + language;
        const Kernel original = build(subject, subject.original, language),
                     faulty = build(subject, subject.with_faults, language);
        const std::string alarm = findings_of(original, subject, nullptr);
        ++originals_;
        if (!alarm.empty()) ++false_alarms_;
        if (!alarm.empty()) std::cout << "FALSE ALARM in " << title << ":\n" << alarm;
        for (const Fault& fault : subject.faults) {
            if (fault.needs_oclgrind && !has_oclgrind_) continue;
            const std::string found = findings_of(faulty, subject, &fault);
            const bool is_named = std::all_of(fault.words.begin(), fault.words.end(),
                                              [&](const std::string& word) { return holds(found, word); });
            const auto is_given = [&](std::size_t line) {
                return holds(found, subject.name + ":" + std::to_string(line) + ": ");
            };
            const bool has_line = is_named && std::any_of(fault.lines.begin(), fault.lines.end(), is_given);
            kinds_.insert(fault.kind);
            ++faults_;
            named_ += is_named ? 1 : 0;
            with_line_ += has_line ? 1 : 0;
            if (!is_named || (!has_line && has_oclgrind_))
                std::cout << (is_named ? "NO LINE for " : "MISSED ") << fault.kind << " at line " << fault.lines.at(0)
                          << " of " << title << ":\n"
                          << found;
        }
    }

    /// Prints the totals, and returns whether all is well.
    bool report() const {
        if (!has_oclgrind_)
            std::cout
                << "SKIPPED [the lines of planted faults, and those that only Oclgrind sees] it is not installed\n";
        std::cout << context_.device().platform_name() << ": " << faults_ << " faults of " << kinds_.size()
                  << " kinds, " << named_ << " named, " << with_line_ << " with their line; " << originals_
                  << " originals, " << false_alarms_ << " false alarms\n";
        return faults_ != 0 && named_ == faults_ && (with_line_ == faults_ || !has_oclgrind_) && false_alarms_ == 0;
    }

private:
    BuildOptions options_for(const std::string& language) const {
        return BuildOptions().flag("-w -cl-std=" + language).include_dir(folder_);
    }

    Kernel build(const Subject& subject, const std::string& text, const std::string& language) const {
        return Program(context_, Source::text(text, subject.name), options_for(language)).kernel("run");
    }

    /// All that the checker says of one launch. `fault` is one of the subject's, or null for the original.
    std::string findings_of(const Kernel& kernel, const Subject& subject, const Fault* fault) {
        Binding call = kernel.bind();
        const std::size_t first = fault != nullptr ? 1 : 0;
        if (fault != nullptr) call.set(0, fault - subject.faults.data());
        for (std::size_t i = 0; i < subject.arguments.size(); ++i)
            set_argument(call, first + i, context_, subject.arguments[i],
                         fault != nullptr && fault->argument == i ? fault->flaw : Flaw::none);
        Launch launch{span(subject.global)};
        if (!subject.local.empty()) launch.local(span(subject.local));
        logged_.clear();
        try {
            call(launch);
            context_.finish();
        } catch (const Error& error) {
            logged_ += error.what() + std::string("\n");
        }
        return std::regex_replace(logged_, std::regex("; the launch has not run"), "");
    }

    void take_warning(const std::string& warning) {
        if (holds(warning, "install Oclgrind") && holds(warning, "no launch is simulated")) {
            has_oclgrind_ = false;
        } else {
            logged_ += warning + "\n";
        }
    }

    const std::filesystem::path folder_;
    std::string logged_;
    bool has_oclgrind_ = true;  // Until the first original has shown otherwise.
    // Under strict a warning is given each time, and no faulty launch runs for real.
    const Context context_{ContextOptions().check_strict().log(
        [this](const std::string& warning) { take_warning(warning); }, LogLevel::warning)};
    std::set<std::string> kinds_;
    int faults_ = 0, named_ = 0, with_line_ = 0, originals_ = 0, false_alarms_ = 0;
};

bool run_folder(const std::filesystem::path& folder, std::size_t count, unsigned seed) {
    Trial trial(folder);
    std::vector<std::pair<std::filesystem::path, std::string>> pairs;
    for (const std::string& language : trial.languages()) {
        for (const auto& entry : std::filesystem::directory_iterator(folder)) {
            if (entry.path().extension() == ".cl") pairs.emplace_back(entry.path(), language);
        }
    }
    std::sort(pairs.begin(), pairs.end());
    std::shuffle(pairs.begin(), pairs.end(), std::mt19937(seed));
    pairs.resize(std::min(count, pairs.size()));
    for (const auto& [file, language] : pairs) trial.run(Subject(file), language);
    return trial.report();
}

}  // namespace
}  // namespace planted

int main(int argc, char** argv) try {
    if (argc != 2 && argc != 4) throw std::invalid_argument("usage: planted FOLDER [COUNT SEED]");
    const bool is_sample = argc == 4;
    return planted::run_folder(argv[1], is_sample ? std::stoul(argv[2]) : SIZE_MAX,
                               is_sample ? static_cast<unsigned>(std::stoul(argv[3])) : 0)
               ? 0
               : 1;
} catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 2;
}
