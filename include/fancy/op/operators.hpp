// Arithmetic, comparison and logic on expressions.
#pragma once

#include <fancy/base/arithmetic.hpp>
#include <fancy/op/elementwise.hpp>

namespace fancy {

#define FANCY_DEFINE_BINARY(name, function)               \
  template <class A, class B>                             \
    requires detail::arguments<A, B>                      \
  auto name(const A& a, const B& b) {                     \
    return detail::apply_binary(#name, function(), a, b); \
  }

FANCY_DEFINE_BINARY(operator+, plus)
FANCY_DEFINE_BINARY(operator-, minus)
FANCY_DEFINE_BINARY(operator*, multiplies)
FANCY_DEFINE_BINARY(operator/, divides)
FANCY_DEFINE_BINARY(operator%, modulus)
FANCY_DEFINE_BINARY(operator&, bit_and)
FANCY_DEFINE_BINARY(operator|, bit_or)
FANCY_DEFINE_BINARY(operator^, bit_xor)
FANCY_DEFINE_BINARY(operator<<, shift_left)
FANCY_DEFINE_BINARY(operator>>, shift_right)
FANCY_DEFINE_BINARY(minimum, smaller)
FANCY_DEFINE_BINARY(maximum, larger)

#undef FANCY_DEFINE_BINARY

#define FANCY_DEFINE_COMPARISON(name, function, result)               \
  namespace detail {                                                  \
  struct function : ufunc {                                           \
    template <class A, class B>                                       \
    FANCY_HD bool operator()(const A& a, const B& b) const {          \
      return result;                                                  \
    }                                                                 \
  };                                                                  \
  }                                                                   \
  template <class A, class B>                                         \
    requires detail::arguments<A, B>                                  \
  auto name(const A& a, const B& b) {                                 \
    return detail::apply_comparison(#name, detail::function(), a, b); \
  }

FANCY_DEFINE_COMPARISON(operator==, is_equal, detail::equals(a, b))
FANCY_DEFINE_COMPARISON(operator!=, is_unequal, !detail::equals(a, b))
FANCY_DEFINE_COMPARISON(operator<, is_less, detail::precedes(a, b))
FANCY_DEFINE_COMPARISON(operator>, is_greater, detail::precedes(b, a))
FANCY_DEFINE_COMPARISON(operator<=, is_at_most, detail::precedes_or_equals(a, b))
FANCY_DEFINE_COMPARISON(operator>=, is_at_least, detail::precedes_or_equals(b, a))

#undef FANCY_DEFINE_COMPARISON

namespace detail {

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

}  // namespace detail

template <detail::operand E>
auto operator+(const E& a) {
  return fancy::astype<typename E::value_type>(a);
}

template <detail::operand E>
auto operator-(const E& a) {
  return detail::apply_in<typename E::value_type>("operator-", detail::negate{}, a);
}

template <detail::operand E>
auto operator~(const E& a) {
  return detail::apply_in<typename E::value_type>("operator~", detail::invert{}, a);
}

// NumPy's logical_not, logical_and, logical_or and logical_xor. Both sides are always evaluated.

template <detail::operand E>
auto operator!(const E& a) {
  return detail::apply_in<bool>("operator!", detail::invert{}, a);
}

template <class A, class B>
  requires detail::arguments<A, B>
auto operator&&(const A& a, const B& b) {
  return detail::apply_in<bool>("operator&&", bit_and{}, a, b);
}

template <class A, class B>
  requires detail::arguments<A, B>
auto operator||(const A& a, const B& b) {
  return detail::apply_in<bool>("operator||", bit_or{}, a, b);
}

template <class A, class B>
  requires detail::arguments<A, B>
auto logical_xor(const A& a, const B& b) {
  return detail::apply_in<bool>("logical_xor", bit_xor{}, a, b);
}

namespace detail {

struct clamp : ufunc {
  template <class T>
  FANCY_HD T operator()(const T& a, const T& low, const T& high) const {
    return smaller{}(larger{}(a, low), high);
  }
};

/// A weak integer bound that lies beyond T on its own side limits nothing, and so need not fit.
template <class T, bool Upper, class Bound>
decltype(auto) clip_bound(const Bound& bound) {
  if constexpr (integer<T> && sizeof(T) <= 8 && integer<Bound>) {
    constexpr T limit = Upper ? highest<T> : lowest<T>;
    const bool idle = Upper ? detail::exactly_less(limit, bound) : detail::exactly_less(bound, limit);
    return idle ? T{limit} : detail::scalar_as<T>(bound);
  } else {
    return (bound);
  }
}

}  // namespace detail

/// `source` limited to [low, high].
template <detail::operand E, class Low, class High>
auto clip(const E& source, const Low& low, const High& high) {
  using common =
      detail::common_element<expression<detail::constant<detail::common_element<E, Low>>, 0, 0>, High>;
  return detail::apply_in<common>("clip", detail::clamp{}, source, detail::clip_bound<common, false>(low),
                                  detail::clip_bound<common, true>(high));
}

}  // namespace fancy
