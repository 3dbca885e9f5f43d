#include "support/support.hpp"

TEST_CASE("an image on a buffer takes the buffer's access, and refuses one that contradicts it") {
    const Context& context = shared_context();
    SKIP_UNLESS(context.device().supports_images(), "no images");
    const Buffer<int> readable(context, counting(64), Access::read_only), writable(context, 64, Access::write_only);
    const Kernel last = kernel_from(
        "kernel void last(read_only image1d_buffer_t line, global int* o) { *o = read_imagei(line, 63).x; }");
    const ImageFormat format = ImageFormat::of<int>();
    for (const Image<int>& image :
         {Image<int>::on_buffer(readable), Image<int>::on_buffer(readable, format, Access::read_only)}) {
        std::vector<int> result(1);
        last(1, image, out(result));
        CHECK(result[0] == 63);
    }
    CHECK_NAMES(MESSAGE_OF(ArgumentError, last(1, Image<int>::on_buffer(writable), writable)), "'line'", "write_only");
    CHECK_NAMES(MESSAGE_OF(ArgumentError, Image<int>::on_buffer(readable, format, Access::write_only)), "Access");
    CHECK_NAMES(MESSAGE_OF(ArgumentError, Image<int>::on_buffer(writable, format, Access::read_only)), "Access");
}
