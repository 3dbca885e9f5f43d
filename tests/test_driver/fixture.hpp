#pragma once

#include "control.hpp"
#include "support/manual.hpp"

using test_driver::Control;
using test_driver::scale_code;

/// Starts each test with the driver as new, and ends it by checking that nothing is left alive.
struct OnTestDriver {
    Control& driver = test_driver::control();

    OnTestDriver() {
        REQUIRE(platforms().size() == 3);
        driver = {};
    }
    OnTestDriver(const OnTestDriver&) = delete;
    OnTestDriver& operator=(const OnTestDriver&) = delete;
    ~OnTestDriver() { CHECK(driver.live_objects == 0); }

    static std::string names(const std::vector<Device>& found) {
        std::string all;
        for (const Device& device : found) all += device.name() + "|";
        return all;
    }
};
