// Atomic updates of every element type, with NumPy's meaning and relaxed ordering, on device and host.
#pragma once

#include <fancy/base/arithmetic.hpp>
#include <fancy/base/config.hpp>
#include <fancy/base/element.hpp>
#include <fancy/base/native_atomic.hpp>
#include <fancy/base/update_rule.hpp>

namespace fancy {
namespace detail {

/// Applies `next` to `*target` by compare-and-swap, and returns the old value.
/// Bits are compared, not values, so NaN cannot make the loop spin.
template <class T, class Scope, class Next>
FANCY_HD T swap_until_applied(T* target, Scope scope, const Next& next) {
  static_assert(is_power_of_two(sizeof(T)) && sizeof(T) <= 16,
                "fancy: an atomic update needs an element of 1, 2, 4, 8 or 16 bytes");
  using bits = atomic_bits<sizeof(T)>;
  auto* place = reinterpret_cast<bits*>(target);
  bits seen = detail::peek(place);
  while (true) {
    const T old = detail::bits_as<T>(seen);
    const bits wanted = detail::bits_as<bits>(next(old));
    // A 16-byte peek may be torn, so only the swap can confirm that nothing changes.
    if (sizeof(T) < 16 && wanted == seen) return old;
    if (detail::compare_and_swap(place, seen, wanted, scope)) return old;
  }
}

/// Whether a wider value survives a cast to T, so that a step in T gives the same answer.
template <class T, class U>
FANCY_HD bool casts_exactly(const U& value) {
  if constexpr (integer<U>) {
    return detail::fits<T>(value);
  } else {
    return detail::convert<U>(detail::convert<T>(value)) == value;
  }
}

/// Whether a cast to T only rounds a value: it is finite before and after.
template <class T, class U>
FANCY_HD bool stays_finite(const U& value) {
  return ::fabs(detail::convert<U>(detail::convert<T>(value))) < INFINITY;
}

/// One attempt at `swap_until_applied`, which leaves the old bits in `seen`.
template <class T, class Bits, class Scope, class Next>
FANCY_HD bool try_to_apply(T* target, Bits& seen, Scope scope, const Next& next) {
  auto* place = reinterpret_cast<Bits*>(target);
  seen = detail::peek(place);
  return detail::compare_and_swap(place, seen, detail::bits_as<Bits>(next(detail::bits_as<T>(seen))), scope);
}

template <bool OnDevice, class T, class U, class Op, class Scope>
FANCY_HD T atomic_combine(T* target, const U& value, const Op& op, Scope scope) {
  using carried = carried_type<Op, T, U>;
  [[maybe_unused]] const auto step = [&](const T& old) { return detail::combine<OnDevice>(op, old, value); };
  if constexpr (!std::is_same_v<carried, U>) {
    return detail::atomic_combine<OnDevice>(target, detail::convert<carried>(value), op, scope);
  } else if constexpr (complex_number<T> && std::is_same_v<Op, plus>) {
    // The parts of a sum are independent.
    struct parts {
      typename T::value_type real, imag;
    };
    struct added_parts {
      typename U::value_type real, imag;
    };
    const auto added = detail::bits_as<added_parts>(value);
    auto* place = reinterpret_cast<typename T::value_type*>(target);
    return detail::bits_as<T>(parts{detail::atomic_combine<OnDevice>(place, added.real, op, scope),
                                    detail::atomic_combine<OnDevice>(place + 1, added.imag, op, scope)});
  } else if constexpr (!has_native_atomic<T, Op> || kind_of<T> != kind_of<U>) {
    return detail::swap_until_applied(target, scope, step);
  } else if constexpr (std::is_same_v<T, U>) {
    return detail::native_atomic(target, value, op, scope);
  } else {
    bool is_native = detail::casts_exactly<T>(value);
    if constexpr (is_wider_sum<Op, T, U>) {
      // A swap fails only where updates meet. Their order then decides the rounding anyway, and a loop of
      // swaps would take quadratic time.
      if (!is_native && detail::stays_finite<T>(value)) {
        unsigned_of_size<sizeof(T)> seen = 0;
        if (detail::try_to_apply(target, seen, scope, step)) return detail::bits_as<T>(seen);
        is_native = true;
      }
    }
    return is_native ? detail::native_atomic(target, detail::convert<T>(value), op, scope)
                     : detail::swap_until_applied(target, scope, step);
  }
}

/// A number as it is. Anything else, such as a proxy reference, as the number that it stands for.
FANCY_MAY_CALL_HOST
template <class T, class U>
FANCY_HD auto as_update_of(const U& value) {
  if constexpr (number<U>) {
    return value;
  } else if constexpr (requires {
                         requires number<typename U::value_type> &&
                                      std::is_convertible_v<U, typename U::value_type>;
                       }) {
    return static_cast<typename U::value_type>(value);
  } else {
    return detail::convert<T>(value);
  }
}

/// As with CUDA's own atomics, a negative integer for an unsigned element stands for its conversion.
template <class T, class U>
FANCY_HD auto as_atomic_argument(const U& value) {
  if constexpr (integer<T> && std::is_unsigned_v<T> && integer<U> && std::is_signed_v<U>) {
    using wide = std::conditional_t<(sizeof(U) > sizeof(T)), std::make_unsigned_t<U>, T>;
    return value < 0 ? wide{static_cast<T>(value)} : static_cast<wide>(value);
  } else {
    return detail::as_update_of<T>(value);
  }
}

}  // namespace detail

/// Replaces `*target` by `op(*target, value)` in one step, and returns the old value.
template <class T, class Op, class Scope = detail::device_scope_tag>
FANCY_HD T atomic_update(T* target, std::type_identity_t<T> value, Op op, Scope scope = {}) {
  return detail::atomic_combine<false>(target, value, op, scope);
}

/// The library's own operations take a number of another type as it is, as `reduce_at` does.
template <detail::number T, detail::is_ufunc Op, class Scope = detail::device_scope_tag, detail::number U>
  requires(!std::is_same_v<T, U> &&
           !(detail::integer<T> && detail::integer<U> && !detail::is_associative<Op>))
FANCY_HD T atomic_update(T* target, U value, Op op, Scope scope = {}) {
  return detail::atomic_combine<false>(target, detail::as_atomic_argument<T>(value), op, scope);
}

#define FANCY_DEFINE_ATOMIC(name, op)                                                                \
  template <class T, class U, class Scope = detail::device_scope_tag>                                \
  FANCY_HD T name(T* target, U value, Scope scope = {}) {                                            \
    return detail::atomic_combine<false>(target, detail::as_atomic_argument<T>(value), op(), scope); \
  }

FANCY_DEFINE_ATOMIC(atomic_add, plus)
FANCY_DEFINE_ATOMIC(atomic_multiply, multiplies)
FANCY_DEFINE_ATOMIC(atomic_min, smaller)
FANCY_DEFINE_ATOMIC(atomic_max, larger)
FANCY_DEFINE_ATOMIC(atomic_and, bit_and)
FANCY_DEFINE_ATOMIC(atomic_or, bit_or)
FANCY_DEFINE_ATOMIC(atomic_xor, bit_xor)

#undef FANCY_DEFINE_ATOMIC

}  // namespace fancy
