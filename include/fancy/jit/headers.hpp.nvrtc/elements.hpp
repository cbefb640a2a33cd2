// For NVRTC: types with the layout and the meaning of those whose own headers it does not have.
#pragma once

#if defined(__CUDACC_RTC__)

#include <fancy/base/element.hpp>

struct __half {
  unsigned short bits;
};
struct __nv_bfloat16 {
  unsigned short bits;
};

FANCY_HD float __half2float(__half value) {
  float result;
  asm("cvt.f32.f16 %0, %1;" : "=f"(result) : "h"(value.bits));
  return result;
}

FANCY_HD __half __float2half(float value) {
  __half result;
  asm("cvt.rn.f16.f32 %0, %1;" : "=h"(result.bits) : "f"(value));
  return result;
}

FANCY_HD __half __double2half(double value) {
  __half result;
  asm("cvt.rn.f16.f64 %0, %1;" : "=h"(result.bits) : "d"(value));
  return result;
}

FANCY_HD __nv_bfloat16 __float2bfloat16(float value) {
  __nv_bfloat16 result;
#if __CUDA_ARCH__ >= 800
  asm("cvt.rn.bf16.f32 %0, %1;" : "=h"(result.bits) : "f"(value));
#else
  const unsigned bits = __float_as_uint(value);
  result.bits = value != value ? 0x7FFF : (bits + 0x7FFF + (bits >> 16 & 1)) >> 16;
#endif
  return result;
}

FANCY_HD __nv_bfloat16 __double2bfloat16(double value) {
#if __CUDA_ARCH__ >= 900
  __nv_bfloat16 result;
  asm("cvt.rn.bf16.f64 %0, %1;" : "=h"(result.bits) : "d"(value));
  return result;
#else
  // The last bit keeps a trace of what the first rounding drops, so the second sees no false tie.
  const float shortened = __double2float_rz(value);
  return __float2bfloat16(__uint_as_float(__float_as_uint(shortened) | (shortened != value ? 1 : 0)));
#endif
}

namespace fancy::detail {

/// Promotion changes the part's type, and so needs a template of that alone.
#define FANCY_DEFINE_COMPLEX(name, alignment)                                                          \
  template <class Part>                                                                                \
  struct alignas(alignment) name {                                                                     \
    using value_type = Part;                                                                           \
    Part x, y;                                                                                         \
    name() = default;                                                                                  \
    FANCY_HD name(Part real, Part imaginary = 0) : x(real), y(imaginary) {}                            \
    FANCY_HD Part real() const { return x; }                                                           \
    FANCY_HD Part imag() const { return y; }                                                           \
    FANCY_HD name operator-() const { return {-x, -y}; }                                               \
    friend FANCY_HD name operator+(const name& a, const name& b) { return {a.x + b.x, a.y + b.y}; }    \
    friend FANCY_HD name operator-(const name& a, const name& b) { return {a.x - b.x, a.y - b.y}; }    \
    friend FANCY_HD bool operator==(const name& a, const name& b) { return a.x == b.x && a.y == b.y; } \
  };

FANCY_DEFINE_COMPLEX(complex_element, sizeof(Part))
FANCY_DEFINE_COMPLEX(aligned_complex_element, 2 * sizeof(Part))

/// It can only be moved. Each type has its own `Number`, so that none is taken for another.
template <int Number, int Bytes, int Alignment>
struct alignas(Alignment) opaque_element {
  using word = unsigned_of_size<min_of(Alignment, 8)>;
  word words[Bytes / sizeof(word)];
};

}  // namespace fancy::detail

#endif
