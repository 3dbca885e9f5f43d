#include "support/support.hpp"

TEST_CASE("control characters in a driver's names stay text in the timeline") {
    CHECK(detail::json_string("tab\t\"line\"\n") == R"("tab\u0009\"line\"\u000A")");
}
