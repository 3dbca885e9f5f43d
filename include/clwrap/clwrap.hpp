#pragma once

#include "clwrap/device/partition.hpp"
#include "clwrap/memory/pinned.hpp"
#include "clwrap/memory/pool.hpp"
#include "clwrap/program/program.hpp"
