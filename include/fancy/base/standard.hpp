// The part of the standard library that the device layer uses.
#pragma once

#if defined(__CUDACC_RTC__)

#include <fancy/base/nvrtc_standard.hpp>

#else

#include <math.h>  // NOLINT(modernize-deprecated-headers): the global overloads also exist on the device

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <type_traits>
#include <utility>

#endif
