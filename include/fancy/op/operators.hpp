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

#define FANCY_DEFINE_COMPARISON(name, function)                       \
  template <class A, class B>                                         \
    requires detail::arguments<A, B>                                  \
  auto name(const A& a, const B& b) {                                 \
    return detail::apply_comparison(#name, detail::function(), a, b); \
  }

FANCY_DEFINE_COMPARISON(operator==, is_equal)
FANCY_DEFINE_COMPARISON(operator!=, is_unequal)
FANCY_DEFINE_COMPARISON(operator<, is_less)
FANCY_DEFINE_COMPARISON(operator>, is_greater)
FANCY_DEFINE_COMPARISON(operator<=, is_at_most)
FANCY_DEFINE_COMPARISON(operator>=, is_at_least)

#undef FANCY_DEFINE_COMPARISON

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

// Logic. Both sides are always evaluated.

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

template <detail::operand E>
auto logical_not(const E& a) {
  return !a;
}

template <class A, class B>
  requires detail::arguments<A, B>
auto logical_and(const A& a, const B& b) {
  return a && b;
}

template <class A, class B>
  requires detail::arguments<A, B>
auto logical_or(const A& a, const B& b) {
  return a || b;
}

template <class A, class B>
  requires detail::arguments<A, B>
auto logical_xor(const A& a, const B& b) {
  return detail::apply_in<bool>("logical_xor", bit_xor{}, a, b);
}

namespace detail {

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

/// `source` limited to [low, high]. Either bound may be `none`.
template <detail::operand E, class Low, class High>
auto clip(const E& source, [[maybe_unused]] const Low& low, [[maybe_unused]] const High& high) {
  constexpr bool has_low = !std::is_same_v<Low, detail::none_tag>;
  constexpr bool has_high = !std::is_same_v<High, detail::none_tag>;
  if constexpr (has_low && has_high) {
    using common =
        detail::common_element<expression<detail::constant<detail::common_element<E, Low>>, 0, 0>, High>;
    return detail::apply_in<common>("clip", detail::clamp{}, source, detail::clip_bound<common, false>(low),
                                    detail::clip_bound<common, true>(high));
  } else if constexpr (has_low) {
    using common = detail::common_element<E, Low>;
    return detail::apply_in<common>("clip", larger{}, source, detail::clip_bound<common, false>(low));
  } else if constexpr (has_high) {
    using common = detail::common_element<E, High>;
    return detail::apply_in<common>("clip", smaller{}, source, detail::clip_bound<common, true>(high));
  } else {
    return fancy::astype<typename E::value_type>(source);
  }
}

}  // namespace fancy
