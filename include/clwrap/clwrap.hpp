#pragma once

#include "clwrap/impl/device/partition.hpp"
#include "clwrap/impl/memory/pinned.hpp"
#include "clwrap/impl/memory/pool.hpp"
#include "clwrap/impl/program/program.hpp"
CLWRAP_NAMESPACE_BEGIN
inline detail::BuiltPrograms* detail::new_built_programs() { return new BuiltPrograms; }
CLWRAP_NAMESPACE_END
