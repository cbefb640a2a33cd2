// One step of NumPy's `ufunc.at`, for a target of type T and an update of type U, and the shortcuts that keep
// its answer. Every way to accumulate takes its types from here.
#pragma once

#include <fancy/base/arithmetic.hpp>
#include <fancy/base/element.hpp>
#include <fancy/base/invoke.hpp>

namespace fancy::detail {

/// Unlike `promoted`, this is NumPy's own rule: a float meets an integer in a type wide enough for both.
template <class T, class U>
constexpr auto update_promotion() {
  if constexpr (integer<T> && kind_of<U> > kind::integer) {
    return update_promotion<U, T>();
  } else if constexpr (integer<U> && kind_of<T> > kind::integer && sizeof(U) > 1) {
    return promotion<T, std::conditional_t<sizeof(U) == 2, float, double>>();
  } else {
    return promotion<T, U>();
  }
}

/// The type in which a step is computed, before it is cast to T.
template <class T, class U>
using update_type = typename decltype(detail::update_promotion<T, U>())::type;

template <bool OnDevice, class Op, class T, class U>
FANCY_HD T combine(const Op& op, const T& old, const U& value) {
  if constexpr (!is_ufunc<Op>) {
    return detail::convert<T>(detail::call<OnDevice>(op, old, value));
  } else if constexpr (integer<T> && integer<U> && is_one_of<Op, smaller, larger>) {
    // No type holds both uint64 and a signed type, and none is needed.
    const bool wins =
        std::is_same_v<Op, smaller> ? detail::exactly_less(value, old) : detail::exactly_less(old, value);
    return wins ? static_cast<T>(value) : old;
  } else {
    return detail::convert<T>(in_type<Op, update_type<T, U>>{{}, op}(old, value));
  }
}

/// Whether casting the update to T before the step gives the same answer for every value.
template <class Op, class T, class U>
constexpr bool may_cast_first() {
  if constexpr (!is_ufunc<Op> || !number<T> || !number<U> || kind_of<U> > kind_of<T>) {
    return false;
  } else if constexpr (integer<T> && integer<U>) {
    const bool holds_all = sizeof(U) == sizeof(T)
                               ? std::is_signed_v<U> == std::is_signed_v<T>
                               : sizeof(U) < sizeof(T) && std::is_signed_v<U> <= std::is_signed_v<T>;
    return holds_all || is_one_of<Op, plus, minus, multiplies, bit_and, bit_or, bit_xor>;  // these wrap alike
  } else {
    // Rounding keeps the order, so it does not matter to an extreme when it happens.
    return std::is_same_v<update_type<T, U>, T> || (real_number<T> && is_one_of<Op, smaller, larger>);
  }
}

/// The type that an update is cast to on its way to the step: T where that is exact, since the hardware's
/// atomics need it; for an inexact T otherwise the step's own.
template <class Op, class T, class U>
constexpr auto carried_update() {
  if constexpr (detail::may_cast_first<Op, T, U>()) {
    return std::type_identity<T>{};
  } else if constexpr (is_ufunc<Op> && number<U> && (real_number<T> || complex_number<T>)) {
    return detail::update_promotion<T, U>();
  } else {
    return std::type_identity<U>{};
  }
}

template <class Op, class T, class U>
using carried_type = typename decltype(detail::carried_update<Op, T, U>())::type;

/// Whether carried updates may be merged with each other, in their own type, before they meet the target. An
/// integer target truncates after each step, so it must see wider updates one by one.
template <class Op, class T, class U>
inline constexpr bool can_merge_updates =
    is_associative<Op> &&
    (std::is_same_v<T, U> || (kind_of<T> == kind_of<U> && (real_number<T> || complex_number<T>)));

/// A sum of floats that are wider than their target.
template <class Op, class T, class U>
inline constexpr bool is_wider_sum = std::is_same_v<Op, plus> && real_number<T> && real_number<U> &&
                                     sizeof(U) > sizeof(T);

}  // namespace fancy::detail
