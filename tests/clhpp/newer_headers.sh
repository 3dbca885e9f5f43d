#!/usr/bin/env bash
# clwrap and CLHPP in either order, without a target from the application, on headers that know OpenCL 3.1. Those are
# acted out on top of this system's: the C headers declare a name only for 3.1, and CLHPP defaults to 310 and uses it.
# shellcheck source=tests/support/checks.sh
source "$(dirname "$0")/../support/checks.sh"

mkdir -p newer/CL
cat >newer/CL/cl_version.h <<'END'
#pragma once
#if CL_TARGET_OPENCL_VERSION == 310
#define CL_VERSION_3_1 1
#undef CL_TARGET_OPENCL_VERSION
#define CL_TARGET_OPENCL_VERSION 300
#include_next <CL/cl_version.h>
#undef CL_TARGET_OPENCL_VERSION
#define CL_TARGET_OPENCL_VERSION 310
#else
#include_next <CL/cl_version.h>
#endif
END
printf '#pragma once\n#include_next <CL/cl_platform.h>\n#define CL_API_SUFFIX__VERSION_3_1 CL_API_SUFFIX_COMMON\n' >newer/CL/cl_platform.h
printf '#pragma once\n#include_next <CL/cl.h>\n#ifdef CL_VERSION_3_1\ntypedef int new_in_3_1;\n#endif\n' >newer/CL/cl.h
cat >newer/CL/opencl.hpp <<'END'
#pragma once
#ifndef CL_HPP_TARGET_OPENCL_VERSION
#define CL_HPP_TARGET_OPENCL_VERSION 310
#endif
#ifndef CL_TARGET_OPENCL_VERSION
#define CL_TARGET_OPENCL_VERSION CL_HPP_TARGET_OPENCL_VERSION
#elif CL_TARGET_OPENCL_VERSION < CL_HPP_TARGET_OPENCL_VERSION
#error the target of the C headers is lower than that of CLHPP
#endif
#include <CL/cl.h>
new_in_3_1 used_by_clhpp;
END
compiles() { silently "$CXX" -std=c++17 "${strict[@]}" -DCLWRAP_COMPILED -isystem newer -fsyntax-only -xc++ - <<<"$1"; }
compiles $'#include <clwrap/clwrap.hpp>\n#include <CL/opencl.hpp>'
compiles $'#include <CL/opencl.hpp>\n#include <clwrap/clwrap.hpp>'

# This system's CLHPP may not know 310, and must not be given it.
rm newer/CL/opencl.hpp
compiles $'#include <clwrap/clwrap.hpp>\n#include <clwrap/clhpp.hpp>'
