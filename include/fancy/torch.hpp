// PyTorch's tensors, stream and allocator. Needs PyTorch's headers.
#pragma once

#include <fancy/base/enter.hpp>
#if defined(FANCY_HAS_REQUIREMENTS)
#include <fancy/core.hpp>
#include <fancy/interop/torch.hpp>
#endif
#include <fancy/base/leave.hpp>
