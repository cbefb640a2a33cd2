// Atomic updates of every element type, with NumPy's meaning and relaxed ordering, on device and host.
#pragma once

#include <fancy/base/arithmetic.hpp>
#include <fancy/base/config.hpp>
#include <fancy/base/element.hpp>
#include <fancy/base/invoke.hpp>
#include <fancy/base/native_atomic.hpp>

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
  bits seen = peek(place);
  while (true) {
    const T old = bits_as<T>(seen);
    const bits wanted = bits_as<bits>(next(old));
    // A 16-byte peek may be torn, so only the swap can confirm that nothing changes.
    if (sizeof(T) < 16 && wanted == seen) return old;
    if (compare_and_swap(place, seen, wanted, scope)) return old;
  }
}

template <bool OnDevice, class T, class U, class Op, class Scope>
FANCY_HD T atomic_combine(T* target, const U& value, const Op& op, Scope scope) {
  if constexpr (complex_number<T> && std::is_same_v<Op, plus>) {
    // The parts of a sum are independent.
    using part = typename T::value_type;
    struct parts {
      part real, imag;
    };
    const auto added = bits_as<parts>(convert<T>(value));
    auto* place = reinterpret_cast<part*>(target);
    return bits_as<T>(parts{atomic_combine<OnDevice>(place, added.real, op, scope),
                            atomic_combine<OnDevice>(place + 1, added.imag, op, scope)});
  } else if constexpr (std::is_same_v<T, U> && has_native_atomic<T, Op>) {
    return native_atomic(target, value, op, scope);
  } else {
    return swap_until_applied(target, scope, [&](const T& old) { return combine<OnDevice>(op, old, value); });
  }
}

}  // namespace detail

/// Replaces `*target` by `op(*target, value)` in one step, and returns the old value.
template <class T, class Op, class Scope = detail::device_scope_tag>
FANCY_HD T atomic_update(T* target, std::type_identity_t<T> value, Op op, Scope scope = {}) {
  return detail::atomic_combine<false>(target, value, op, scope);
}

#define FANCY_DEFINE_ATOMIC(name, op)                                     \
  template <class T, class U, class Scope = detail::device_scope_tag>     \
  FANCY_HD T name(T* target, U value, Scope scope = {}) {                 \
    return atomic_update(target, detail::convert<T>(value), op(), scope); \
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
