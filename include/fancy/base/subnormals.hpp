// Comparing and converting floats without flushing subnormals to zero.
//
// nvcc's --use_fast_math and -ftz=true flush them in every instruction on floats, and no macro tells of it.
// These are the instructions that it emits otherwise, spelt out so that the flags cannot change them.
#pragma once

#include <fancy/base/config.hpp>

namespace fancy::detail::unflushed {

#if defined(__CUDA_ARCH__)
#define FANCY_COMPARE_FLOATS(condition)                                             \
  if constexpr (std::is_same_v<T, float>) {                                         \
    int holds;                                                                      \
    asm("{ .reg .pred p; setp." condition ".f32 p, %1, %2; selp.s32 %0, 1, 0, p; }" \
        : "=r"(holds)                                                               \
        : "f"(a), "f"(b));                                                          \
    return holds != 0;                                                              \
  }
#else
#define FANCY_COMPARE_FLOATS(condition)
#endif

template <class T>
FANCY_HD bool less(T a, T b) {
  FANCY_COMPARE_FLOATS("lt")
  return a < b;
}

template <class T>
FANCY_HD bool less_or_equal(T a, T b) {
  FANCY_COMPARE_FLOATS("le")
  return a <= b;
}

template <class T>
FANCY_HD bool equal(T a, T b) {
  FANCY_COMPARE_FLOATS("eq")
  return a == b;
}

#undef FANCY_COMPARE_FLOATS

/// From one built-in type to another.
template <class To, class From>
FANCY_HD To cast(From value) {
#if defined(__CUDA_ARCH__)
  [[maybe_unused]] To result;
  if constexpr (std::is_same_v<From, float> && std::is_same_v<To, double>) {
    asm("cvt.f64.f32 %0, %1;" : "=d"(result) : "f"(value));
    return result;
  } else if constexpr (std::is_same_v<From, double> && std::is_same_v<To, float>) {
    asm("cvt.rn.f32.f64 %0, %1;" : "=f"(result) : "d"(value));
    return result;
  }
#endif
  return static_cast<To>(value);
}

template <class T>
FANCY_HD T abs(T value) {
#if defined(__CUDA_ARCH__)
  if constexpr (std::is_same_v<T, float>) {
    asm("abs.f32 %0, %0;" : "+f"(value));
    return value;
  }
#endif
  return ::fabs(value);
}

}  // namespace fancy::detail::unflushed
