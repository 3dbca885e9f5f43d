#pragma once

#include "clwrap/impl/device/partition.hpp"
#include "clwrap/impl/memory/pinned.hpp"
#include "clwrap/impl/memory/pool.hpp"
#include "clwrap/impl/program/program.hpp"
