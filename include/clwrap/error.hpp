#pragma once
#include "clwrap/impl/base/shared.hpp"
