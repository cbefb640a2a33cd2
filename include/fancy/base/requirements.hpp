// What fancy needs of a compiler. Where that is missing the public headers are empty, so that the one error
// is not buried.
#pragma once

#if __cplusplus < 202002L
#error "fancy needs C++20: pass -std=c++20"
#elif defined(__CUDA_ARCH__) && __CUDA_ARCH__ < 700
#error "fancy needs sm_70 or later: pass -arch=native, or for example -arch=sm_80"
#else
#define FANCY_HAS_REQUIREMENTS
#endif
