// The function objects behind the operators and conversions.
#pragma once

#include <fancy/base/cpu_forms.hpp>
#include <fancy/base/divider.hpp>
#include <fancy/base/invoke.hpp>

namespace fancy::detail {

/// Floor division or remainder by a scalar, as a multiplication.
template <class T, bool Remainder>
struct by_scalar : ufunc {
  using word = unsigned_of_size<sizeof(T) < 4 || (sizeof(T) == 4 && std::is_signed_v<T>) ? 4 : 8>;

  word divisor;  // a T, widened so that the struct has no padding
  divider<word> by;

  explicit by_scalar(T value)
      : divisor(static_cast<word>(+value)),
        by(detail::is_negative(value) ? 0 - static_cast<word>(+value) : detail::max_of<word>(value, 1)) {}

  FANCY_HD T operator()(T a) const {
#if defined(__CUDA_ARCH__)
    // Positions are int64 and mostly small, and a GPU has no 64-bit multiplier.
    if constexpr (sizeof(T) == 8) {
      if ((static_cast<word>(a) | (divisor - 1)) >> 31 == 0) {
        const auto small = static_cast<uint32_t>(a);
        return Remainder ? by.narrowed().remainder(small) : by.narrowed().quotient(small);
      }
    }
#endif
    const auto n = static_cast<std::make_signed_t<word>>(+a);
    auto quotient = static_cast<word>(detail::floor_quotient(n, by));
    // floor(n / -d) == -ceil(n / d)
    if (detail::is_negative(static_cast<T>(divisor)))
      quotient = 0 - (quotient + (quotient * by.divisor() != static_cast<word>(n)));
    if (divisor == 0) return 0;
    return static_cast<T>(Remainder ? static_cast<word>(n) - quotient * divisor : quotient);
  }
};

template <class To>
struct cast_to : ufunc {
  template <class From>
  FANCY_HD To operator()(const From& value) const {
    return detail::convert<To>(value);
  }
};

template <class To>
struct cpu_form<cast_to<To>> : lone_truncation<To> {};

template <class T>
struct select_as : ufunc {
  template <class Condition, class A, class B>
  FANCY_HD T operator()(const Condition& condition, const A& a, const B& b) const {
    return detail::convert<bool>(condition) ? detail::convert<T>(a) : detail::convert<T>(b);
  }
};

template <>
struct cpu_form<select_as<float>> : choice_by_bits {};

#define FANCY_DEFINE_COMPARISON(function, orders, result)    \
  struct function : ufunc {                                  \
    static constexpr bool is_ordering = orders;              \
    template <class A, class B>                              \
    FANCY_HD bool operator()(const A& a, const B& b) const { \
      return result;                                         \
    }                                                        \
  };

FANCY_DEFINE_COMPARISON(is_equal, false, detail::equals(a, b))
FANCY_DEFINE_COMPARISON(is_unequal, false, !detail::equals(a, b))
FANCY_DEFINE_COMPARISON(is_less, true, detail::precedes(a, b))
FANCY_DEFINE_COMPARISON(is_greater, true, detail::precedes(b, a))
FANCY_DEFINE_COMPARISON(is_at_most, true, detail::precedes_or_equals(a, b))
FANCY_DEFINE_COMPARISON(is_at_least, true, detail::precedes_or_equals(b, a))

#undef FANCY_DEFINE_COMPARISON

struct negate : subtracting_ufunc {
  FANCY_MAY_CALL_HOST
  template <class T>
  FANCY_HD T operator()(const T& a) const {
    if constexpr (std::is_integral_v<T>) {
      return static_cast<T>(0 - detail::wrapping(a));
    } else {
      return -a;
    }
  }
};

struct invert : bitwise_ufunc {
  template <class T>
  FANCY_HD T operator()(const T& a) const {
    if constexpr (std::is_same_v<T, bool>) {
      return !a;
    } else {
      return static_cast<T>(~a);
    }
  }
};

struct clamp : ufunc {
  template <class T>
  FANCY_HD T operator()(const T& a, const T& low, const T& high) const {
    return smaller{}(larger{}(a, low), high);
  }
};

}  // namespace fancy::detail
