// fx::jit: kernels compiled at run time, for the shapes that they meet. Link NVRTC and the CUDA runtime.
#pragma once

#include <fancy/base/enter.hpp>
#if defined(FANCY_HAS_REQUIREMENTS)
#include <fancy/core.hpp>
#include <fancy/jit/machine.hpp>

// The device's half of these needs CUDA's headers. Whichever header comes second brings it.
#define FANCY_HAS_JIT
#if defined(FANCY_HAS_DLPACK)
#include <fancy/interop/dlpack_device.hpp>
#endif
#if defined(FANCY_HAS_TORCH)
#include <fancy/interop/torch_stream.hpp>
#endif

namespace fancy {

/// Goes wherever fx::gpu goes. In a file that nvcc does not compile, it is the default for device data.
using jit = detail::jit;

}  // namespace fancy
#endif
#include <fancy/base/leave.hpp>
