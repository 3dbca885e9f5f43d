// Blurs a picture through an image and a sampler:  image_filter INPUT.png OUTPUT.png
#include <stb/stb_image.h>
#include <stb/stb_image_write.h>

#include <algorithm>
#include <clwrap/clwrap.hpp>
#include <memory>

namespace {

const char* const code = R"(
    kernel void blur(read_only image2d_t source, sampler_t sampler, write_only image2d_t target) {
        int2 at = (int2)(get_global_id(0), get_global_id(1));
        float4 sum = 0;
        for (int y = -2; y <= 2; ++y)
            for (int x = -2; x <= 2; ++x) sum += read_imagef(source, sampler, at + (int2)(x, y));
        write_imagef(target, at, sum / 25);
    })";

bool matches_host(const std::vector<cl_uchar4>& result, const cl_uchar4* source, long width, long height) {
    for (long i = 0; i < 4 * width * height; ++i) {
        int sum = 0;
        for (long k = 0; k < 25; ++k) {
            const long x = std::clamp(i / 4 % width + k % 5 - 2, 0L, width - 1),
                       y = std::clamp(i / 4 / width + k / 5 - 2, 0L, height - 1);
            sum += source[y * width + x].s[i % 4];
        }
        if (std::abs(25 * result[static_cast<std::size_t>(i / 4)].s[i % 4] - sum) > 25) return false;
    }
    return true;
}

void filter(const std::string& input, const std::string& output) {
    int width = 0, height = 0;
    const std::unique_ptr<stbi_uc, void (*)(void*)> bytes(stbi_load(input.c_str(), &width, &height, nullptr, 4),
                                                          stbi_image_free);
    if (!bytes) throw std::runtime_error("cannot read " + input + ": " + stbi_failure_reason());
    const auto* const pixels = reinterpret_cast<const cl_uchar4*>(bytes.get());

    const clwrap::Context context;
    const auto format = clwrap::ImageFormat::normalized<cl_uchar4>();
    const clwrap::ImageShape shape(static_cast<std::size_t>(width), static_cast<std::size_t>(height));
    const clwrap::Image<cl_uchar4> target(context, shape, format),
        source(context, shape, {pixels, target.size()}, format);
    clwrap::Program(context, code).kernel()({width, height}, source, clwrap::Sampler(context), target);

    const std::vector<cl_uchar4> result = target.to_vector();
    if (!matches_host(result, pixels, width, height)) throw std::runtime_error("the result differs from the host's");
    if (stbi_write_png(output.c_str(), width, height, 4, result.data(), 0) == 0)
        throw std::runtime_error("cannot write " + output);
    std::printf("wrote %s, %d x %d\n", output.c_str(), width, height);
}

}  // namespace

int main(int argc, char** argv) try {
    if (argc != 3) {
        std::fputs("usage: image_filter INPUT.png OUTPUT.png\n", stderr);
        return 2;
    }
    filter(argv[1], argv[2]);
} catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
}
