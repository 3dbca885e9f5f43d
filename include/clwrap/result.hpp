#pragma once
#include "clwrap/impl/base/result.hpp"
