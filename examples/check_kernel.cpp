// Builds kernel files, and prints their signatures or their diagnostics.
#include <clwrap/clwrap.hpp>
#include <iostream>

namespace {

const char* const usage = R"(usage: check_kernel FILE... [-I DIR] [-D NAME[=VALUE]]
Builds the files as one program, and prints the signature of each kernel.
Diagnostics go to standard error as file:line:column. CLWRAP_DEVICE picks the device.
Exit status: 0 if it builds, 1 if it does not, 2 for a wrong command line, 3 without a working device.
)";

struct Request {
    std::vector<std::string> files;
    clwrap::BuildOptions options;
    bool help = false;
};

Request parse(const std::vector<std::string>& words) {
    Request request;
    for (std::size_t i = 0; i < words.size(); ++i) {
        const std::string option = words[i].substr(0, 2);
        if (words[i] == "--help" || words[i] == "-h") {
            request.help = true;
        } else if (option == "-I" || option == "-D") {
            if (words[i] == option && i + 1 == words.size()) throw std::invalid_argument(option + " needs a value");
            const std::string value = words[i] == option ? words[++i] : words[i].substr(2);
            const std::size_t equals = value.find('=');
            if (option == "-I") request.options.include_dir(value);
            if (option == "-D")
                request.options.define(value.substr(0, equals),
                                       equals == std::string::npos ? "1" : value.substr(equals + 1));
        } else if (option.rfind('-', 0) == 0) {
            throw std::invalid_argument("unknown option " + words[i]);
        } else {
            request.files.push_back(words[i]);
        }
    }
    if (request.files.empty() && !request.help) throw std::invalid_argument("no file was given");
    return request;
}

int check(const Request& request) try {
    const clwrap::Program program(clwrap::Context(), clwrap::Source::files(request.files), request.options);
    for (const clwrap::Diagnostic& diagnostic : program.diagnostics()) std::cerr << diagnostic.to_string() << '\n';
    for (const std::string& name : program.kernel_names()) std::cout << program.kernel(name).signature() << '\n';
    return 0;
} catch (const clwrap::BuildError& error) {
    std::cerr << error.what() << '\n';
    return 1;
} catch (const std::exception& error) {
    std::cerr << "check_kernel: " << error.what() << '\n';
    return 3;
}

}  // namespace

int main(int argc, char** argv) try {
    const Request request = parse({argv + 1, argv + argc});
    if (!request.help) return check(request);
    std::cout << usage;
} catch (const std::exception& error) {
    std::cerr << "check_kernel: " << error.what() << '\n' << usage;
    return 2;
}
