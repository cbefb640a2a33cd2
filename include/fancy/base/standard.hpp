// The part of the standard library that the device layer uses. NVRTC has none, so libcu++ stands in there.
#pragma once

#if defined(__CUDACC_RTC__)

#include <cuda/std/climits>
#include <cuda/std/cmath>
#include <cuda/std/cstddef>
#include <cuda/std/cstdint>
#include <cuda/std/type_traits>
#include <cuda/std/utility>

namespace fancy {
namespace std = ::cuda::std;
}

#else

#include <math.h>  // NOLINT(modernize-deprecated-headers): the global overloads also exist on the device

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <type_traits>
#include <utility>

#endif
