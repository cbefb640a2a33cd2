// NumPy's operators on single elements. Both arguments have one type; half types arrive as float.
#pragma once

#include <fancy/base/complex_arithmetic.hpp>
#include <fancy/base/config.hpp>
#include <fancy/base/element.hpp>
#include <fancy/base/subnormals.hpp>

namespace fancy {
namespace detail {

/// The base of the library's own operations, which are defined for every input and follow NumPy's promotion.
struct ufunc {};

/// Integers wrap on overflow, as in NumPy: C++ promises that only for unsigned types, from `unsigned` up.
template <class T>
FANCY_HD auto wrapping(const T& value) {
  if constexpr (std::is_integral_v<T>) {
    return static_cast<unsigned_of_size<largest(sizeof(T), sizeof(unsigned))>>(+value);
  } else {
    return value;
  }
}

FANCY_MAY_CALL_HOST
template <class T>
FANCY_HD bool is_nan(const T& value) {
  if constexpr (std::is_integral_v<T>) {
    return false;
  } else {
    return !(value == value);  // NOLINT(misc-redundant-expression)
  }
}

/// `a < b`: exact for any two integers, and by real then imaginary part for complex numbers.
FANCY_MAY_CALL_HOST
template <class A, class B>
FANCY_HD bool precedes(const A& a, const B& b) {
  if constexpr (integer<A> && integer<B>) {
    return detail::exactly_less(a, b);
  } else if constexpr (complex_number<A>) {
    if (detail::is_nan(a) || detail::is_nan(b)) return false;
    return unflushed::less(a.real(), b.real()) ||
           (unflushed::equal(a.real(), b.real()) && unflushed::less(a.imag(), b.imag()));
  } else if constexpr (std::is_floating_point_v<A>) {
    return unflushed::less(a, b);
  } else {
    return a < b;
  }
}

FANCY_MAY_CALL_HOST
template <class A, class B>
FANCY_HD bool equals(const A& a, const B& b) {
  if constexpr (integer<A> && integer<B>) {
    return !detail::exactly_less(a, b) && !detail::exactly_less(b, a);
  } else if constexpr (plain_complex<A>) {
    return unflushed::equal(a.real(), b.real()) && unflushed::equal(a.imag(), b.imag());
  } else if constexpr (std::is_floating_point_v<A>) {
    return unflushed::equal(a, b);
  } else {
    return a == b;
  }
}

template <class A, class B>
FANCY_HD bool precedes_or_equals(const A& a, const B& b) {
  if constexpr (integer<A> && integer<B>) {
    return !detail::exactly_less(b, a);
  } else if constexpr (std::is_floating_point_v<A>) {
    return unflushed::less_or_equal(a, b);
  } else {
    return detail::precedes(a, b) || detail::equals(a, b);
  }
}

/// Whether b is a NaN that replaces a. Complex NaNs differ in their other part, and NumPy keeps the first.
template <class T>
FANCY_HD bool spoils(const T& a, const T& b) {
  return detail::is_nan(b) && !(complex_number<T> && detail::is_nan(a));
}

/// The bases of the operations that some types lack.
struct bitwise_ufunc : ufunc {};
struct subtracting_ufunc : ufunc {};
struct remainder_ufunc : ufunc {};

/// Stops at an operation that T lacks, and returns whether it has it.
template <class Op, class T>
constexpr bool is_defined_for() {
  if constexpr (std::is_base_of_v<ufunc, Op> && !number<T>) {
    static_assert(never<T>, "fancy: arithmetic needs numbers; use fx::map for other element types");
  } else if constexpr (std::is_base_of_v<bitwise_ufunc, Op> && !std::is_integral_v<T>) {
    static_assert(never<T>, "fancy: bitwise operators need bool or integer elements");
  } else if constexpr (std::is_base_of_v<subtracting_ufunc, Op> && std::is_same_v<T, bool>) {
    static_assert(never<T>, "fancy: bool has no minus; use ^ or !, or convert it with fx::astype");
  } else if constexpr (std::is_base_of_v<remainder_ufunc, Op> && complex_number<T>) {
    static_assert(never<T>, "fancy: complex numbers have no remainder");
  } else {
    return true;
  }
  return false;
}

}  // namespace detail

// The function objects that fx::update and fx::reduce_at take.

struct plus : detail::ufunc {
  FANCY_MAY_CALL_HOST
  template <class T>
  FANCY_HD T operator()(const T& a, const T& b) const {
    return static_cast<T>(detail::wrapping(a) + detail::wrapping(b));
  }
};

struct minus : detail::subtracting_ufunc {
  FANCY_MAY_CALL_HOST
  template <class T>
  FANCY_HD T operator()(const T& a, const T& b) const {
    return static_cast<T>(detail::wrapping(a) - detail::wrapping(b));
  }
};

struct multiplies : detail::ufunc {
  FANCY_MAY_CALL_HOST
  template <class T>
  FANCY_HD T operator()(const T& a, const T& b) const {
    if constexpr (std::is_same_v<T, bool>) {
      return a && b;
    } else if constexpr (detail::plain_complex<T>) {
      return detail::from_parts<T>(detail::complex_math::product(detail::parts_of(a), detail::parts_of(b)));
    } else {
      return static_cast<T>(detail::wrapping(a) * detail::wrapping(b));
    }
  }
};

/// NumPy's `//` on integers, and `/` otherwise.
struct divides : detail::ufunc {
  FANCY_MAY_CALL_HOST
  template <class T>
  FANCY_HD T operator()(const T& a, const T& b) const {
    if constexpr (detail::plain_complex<T>) {
      return detail::from_parts<T>(detail::complex_math::quotient(detail::parts_of(a), detail::parts_of(b)));
    } else if constexpr (!std::is_integral_v<T>) {
      return a / b;
    } else if constexpr (std::is_signed_v<T>) {
      if (b == 0) return 0;
      if (b == -1) return static_cast<T>(0 - detail::wrapping(a));
      return static_cast<T>(a / b - (a % b != 0 && (a < 0) != (b < 0)));
    } else {
      return static_cast<T>(b == 0 ? 0 : a / b);
    }
  }
};

/// NumPy's `%`: the result has the divisor's sign.
struct modulus : detail::remainder_ufunc {
  template <class T>
  FANCY_HD T operator()(const T& a, const T& b) const {
    if constexpr (std::is_integral_v<T>) {
      return b == 0 ? T{0} : static_cast<T>(detail::wrapping(a) - detail::wrapping(divides{}(a, b)) * b);
    } else {
      const T rest = ::fmod(a, b);
      if (rest == 0) return ::copysign(T{0}, b);
      return (rest < 0) != (b < 0) ? rest + b : rest;
    }
  }
};

struct bit_and : detail::bitwise_ufunc {
  template <class T>
  FANCY_HD T operator()(const T& a, const T& b) const {
    return static_cast<T>(a & b);
  }
};

struct bit_or : detail::bitwise_ufunc {
  template <class T>
  FANCY_HD T operator()(const T& a, const T& b) const {
    return static_cast<T>(a | b);
  }
};

struct bit_xor : detail::bitwise_ufunc {
  template <class T>
  FANCY_HD T operator()(const T& a, const T& b) const {
    return static_cast<T>(a ^ b);
  }
};

/// A count that is negative or reaches the width shifts everything out, as in NumPy.
struct shift_left : detail::bitwise_ufunc {
  template <class T>
  FANCY_HD T operator()(const T& a, const T& b) const {
    return static_cast<T>(detail::wrapping(b) < 8 * sizeof(T) ? detail::wrapping(a) << b : 0);
  }
};

struct shift_right : detail::bitwise_ufunc {
  template <class T>
  FANCY_HD T operator()(const T& a, const T& b) const {
    if (detail::wrapping(b) < 8 * sizeof(T)) return static_cast<T>(a >> b);
    return static_cast<T>(detail::is_negative(+a) ? -1 : 0);
  }
};

/// NumPy's `minimum` and `maximum`: NaN on either side gives NaN.
struct smaller : detail::ufunc {
  template <class T>
  FANCY_HD T operator()(const T& a, const T& b) const {
    return detail::precedes(b, a) || detail::spoils(a, b) ? b : a;
  }
};

struct larger : detail::ufunc {
  template <class T>
  FANCY_HD T operator()(const T& a, const T& b) const {
    return detail::precedes(a, b) || detail::spoils(a, b) ? b : a;
  }
};

namespace detail {

/// `a - b` of floats. A GPU would otherwise fuse a product that makes `a` into it, unrounded; and an element
/// less its row's maximum must not be above zero.
template <class T>
FANCY_HD T unfused_difference(T a, T b) {
#if defined(__CUDA_ARCH__)
  if constexpr (std::is_same_v<T, float>) {
    return ::__fsub_rn(a, b);
  } else {
    return ::__dsub_rn(a, b);
  }
#else
  return a - b;
#endif
}

/// `smaller` or `larger`, where it does not matter which of two zeros or two NaNs wins.
template <class Op, class T>
FANCY_HD T extreme_of(const T& a, const T& b) {
#if __CUDA_ARCH__ >= 800
  if constexpr (std::is_same_v<T, float>) {
    float winner;
    if constexpr (std::is_same_v<Op, larger>) {
      asm("max.NaN.f32 %0, %1, %2;" : "=f"(winner) : "f"(a), "f"(b));
    } else {
      asm("min.NaN.f32 %0, %1, %2;" : "=f"(winner) : "f"(a), "f"(b));
    }
    return winner;
  }
#endif
  if constexpr (std::is_floating_point_v<T>) {
    // With no branch, so that a CPU's loop over it is vector code.
    const bool keeps = (int{std::is_same_v<Op, larger> ? unflushed::less(b, a) : unflushed::less(a, b)} |
                        int{detail::is_nan(a)}) != 0;
    return keeps ? a : b;
  } else {
    return Op{}(a, b);
  }
}

}  // namespace detail
}  // namespace fancy
