#include "support/support.hpp"

TEST_CASE("each constructor hands its MemoryFlags to the driver") {
    const Context context(shared_context().device());
    const MemoryFlags flags(CL_MEM_READ_ONLY | CL_MEM_ALLOC_HOST_PTR);
    const std::vector<int> host{1, 2, 3};
    const Buffer deduced(context, host, flags);
    const Buffer<int> filled(context, 3, 7, flags), listed(context, {4, 5}, flags);
    for (const Buffer<int>& buffer :
         {Buffer<int>(context, 3, flags), *Buffer<int>::try_create(context, 3, flags), deduced, filled, listed})
        CHECK((buffer.info<CL_MEM_FLAGS>() & (flags.bits() | CL_MEM_READ_WRITE)) == flags.bits());
    CHECK(deduced.to_vector() == host);
    CHECK(filled.to_vector() == std::vector<int>{7, 7, 7});
    CHECK(listed.to_vector() == std::vector<int>{4, 5});
    CHECK(Buffer<int>(context, host, MemoryFlags(CL_MEM_COPY_HOST_PTR)).to_vector() == host);
    CHECK(Buffer<int>(context, 0, flags).empty());
}

TEST_CASE("an access in MemoryFlags gives the buffer that the same Access gives") {
    const Context context(shared_context().device());
    const auto flags_with = [&](auto third) { return Buffer<float>(context, 4, third).template info<CL_MEM_FLAGS>(); };
    CHECK(flags_with(MemoryFlags(CL_MEM_READ_ONLY)) == CL_MEM_READ_ONLY);
    CHECK(flags_with(MemoryFlags(CL_MEM_WRITE_ONLY)) == flags_with(Access::write_only));
    CHECK(flags_with(MemoryFlags(0)) == flags_with(Access::read_write));
}

TEST_CASE("a buffer that the host may not write still gets its first contents") {
    using Three = std::array<int, 3>;
    const Context context(shared_context().device());
    const std::vector<Three> host(5, Three{1, 2, 3});
    const auto ban = GENERATE(cl_mem_flags{CL_MEM_HOST_READ_ONLY}, cl_mem_flags{CL_MEM_HOST_NO_ACCESS});
    for (const Buffer<Three>& buffer :
         {Buffer<Three>(context, host, MemoryFlags(ban)), Buffer<Three>(context, 5, host[0], MemoryFlags(ban))}) {
        const Buffer<Three> readable(context, 5);
        buffer.copy_to(readable);
        CHECK(readable.to_vector() == host);
        CHECK((buffer.info<CL_MEM_FLAGS>() & ban) == ban);
    }
}

TEST_CASE("MemoryFlags that contradict each other or the constructor are named") {
    const Context& context = shared_context();
    const std::vector<int> host(4);
    const auto with_count = [&](cl_mem_flags bits) {
        return MESSAGE_OF(ArgumentError, Buffer<int>(context, 4, MemoryFlags(bits)));
    };
    CHECK_NAMES(with_count(CL_MEM_READ_ONLY | CL_MEM_READ_WRITE), "CL_MEM_READ_WRITE and CL_MEM_READ_ONLY",
                "contradict");
    CHECK_NAMES(with_count(CL_MEM_HOST_READ_ONLY | CL_MEM_HOST_NO_ACCESS),
                "CL_MEM_HOST_READ_ONLY and CL_MEM_HOST_NO_ACCESS");
    CHECK_NAMES(with_count(CL_MEM_USE_HOST_PTR), "CL_MEM_USE_HOST_PTR", "has no host range", "borrow");
    CHECK_NAMES(with_count(CL_MEM_COPY_HOST_PTR), "CL_MEM_COPY_HOST_PTR", "has no host range");
    CHECK_NAMES(MESSAGE_OF(ArgumentError, Buffer<int>(context, host, MemoryFlags(CL_MEM_USE_HOST_PTR))),
                "copies its host range", "borrow");
    CHECK_NAMES(MESSAGE_OF(ArgumentError, Buffer<int>(context, 4, 1, MemoryFlags(CL_MEM_COPY_HOST_PTR))),
                "CL_MEM_COPY_HOST_PTR");
    const auto tried = Buffer<int>::try_create(context, 0, MemoryFlags(CL_MEM_READ_ONLY | CL_MEM_WRITE_ONLY));
    REQUIRE_FALSE(tried);
    CHECK_NAMES(tried.error().what(), "CL_MEM_WRITE_ONLY and CL_MEM_READ_ONLY");
}

TEST_CASE("a value in braces is not taken for MemoryFlags") {
    struct One {
        int value;
    };
    CHECK(Buffer<One>(shared_context(), 2, {4}).get(1).value == 4);
}
