#pragma once
#include "clwrap/impl/runtime/context.hpp"
