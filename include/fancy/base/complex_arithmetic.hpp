// NumPy's product, quotient and sign of complex numbers. The operators of std::complex and of
// cuda::std::complex treat infinities otherwise, and cost more.
#pragma once

#include <fancy/base/config.hpp>
#include <fancy/base/subnormals.hpp>

namespace fancy::detail {

/// Any complex type's value, in a form that both processors can compute with.
template <class R>
struct cartesian {
  R x, y;
};

FANCY_MAY_CALL_HOST
template <class Z>
FANCY_HD cartesian<typename Z::value_type> parts_of(const Z& z) {
  return {z.real(), z.imag()};
}

FANCY_MAY_CALL_HOST
template <class Z>
FANCY_HD Z from_parts(cartesian<typename Z::value_type> z) {
  return Z{z.x, z.y};
}

namespace complex_math {

template <class R>
FANCY_HD bool is_infinite(R value) {
  return ::fabs(value) == R(INFINITY);
}

template <class R>
FANCY_HD bool is_finite(R value) {
  return ::fabs(value) < R(INFINITY);
}

/// CUDA's own rounds the greatest finite double up to infinity.
template <class R>
FANCY_HD auto hypot(R x, R y) {
  const auto size = ::hypot(x, y);
  if constexpr (std::is_same_v<R, double>) {
    const R major = ::fmax(::fabs(x), ::fabs(y));
    if (complex_math::is_infinite(size) && ::fmin(::fabs(x), ::fabs(y)) < major * 0x1p-27) return major;
  }
  return size;
}

template <class R>
FANCY_HD cartesian<R> product(cartesian<R> a, cartesian<R> b) {
  return {a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x};
}

/// Smith's method, which never squares the divisor.
template <class R>
FANCY_HD cartesian<R> quotient(cartesian<R> a, cartesian<R> b) {
  if (b.x == 0 && b.y == 0) return {a.x / ::fabs(b.x), a.y / ::fabs(b.x)};
  if (::fabs(b.x) >= ::fabs(b.y)) {
    const R ratio = b.y / b.x;
    const R scale = 1 / (b.x + b.y * ratio);
    return {(a.x + a.y * ratio) * scale, (a.y - a.x * ratio) * scale};
  }
  const R ratio = b.x / b.y;
  const R scale = 1 / (b.y + b.x * ratio);
  return {(a.x * ratio + a.y) * scale, (a.y * ratio - a.x) * scale};
}

/// z / |z|, and 0 for 0.
template <class R>
FANCY_HD cartesian<R> sign(cartesian<R> z) {
  if (unflushed::equal(z.x, R{0}) && unflushed::equal(z.y, R{0})) return {0, 0};
  const R size = complex_math::hypot(z.x, z.y);
  if (!complex_math::is_infinite(size)) return {z.x / size, z.y / size};
  if (!complex_math::is_infinite(z.x)) return {0, ::copysign(R{1}, z.y)};
  if (!complex_math::is_infinite(z.y)) return {::copysign(R{1}, z.x), 0};
  return {R(NAN), R(NAN)};
}

}  // namespace complex_math
}  // namespace fancy::detail
