// Zero-copy exchange with PyTorch, CuPy, NumPy and others. Needs the official <dlpack/dlpack.h>, 1.x.
#pragma once

#include <fancy/base/enter.hpp>
#if defined(FANCY_HAS_REQUIREMENTS)
#include <fancy/dynamic.hpp>
#include <fancy/interop/dlpack_export.hpp>
#include <fancy/interop/dlpack_import.hpp>

#define FANCY_HAS_DLPACK
#if defined(__CUDACC__) || defined(FANCY_HAS_JIT)
#include <fancy/interop/dlpack_device.hpp>
#endif
#endif
#include <fancy/base/leave.hpp>
