// PyTorch's tensors, stream and allocator. Needs PyTorch's headers.
#pragma once

#include <fancy/base/enter.hpp>
#if defined(FANCY_HAS_REQUIREMENTS)
#include <fancy/core.hpp>
#include <fancy/interop/torch.hpp>

#define FANCY_HAS_TORCH
#if defined(__CUDACC__) || defined(FANCY_HAS_JIT)
#include <fancy/interop/torch_stream.hpp>
#endif
#endif
#include <fancy/base/leave.hpp>
