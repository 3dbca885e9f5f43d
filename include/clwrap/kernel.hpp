#pragma once
#include "clwrap/impl/kernel/kernel.hpp"
