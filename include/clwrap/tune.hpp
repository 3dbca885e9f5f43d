#pragma once

// The manuals of releases 1.0 and 1.1 include this for the Tuner.

#include "clwrap/clwrap.hpp"
