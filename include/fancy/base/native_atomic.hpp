// The hardware's atomic instructions: compare-and-swap of every width, and the updates it does natively.
#pragma once

#include <fancy/base/arithmetic.hpp>
#include <fancy/base/config.hpp>
#include <fancy/base/element.hpp>
#include <fancy/base/pack.hpp>

namespace fancy {
namespace detail {

struct device_scope_tag {};
struct block_scope_tag {};

}  // namespace detail

/// The threads that an atomic update is atomic among. On the host it is always all of them.
inline constexpr detail::device_scope_tag device_scope{};
inline constexpr detail::block_scope_tag block_scope{};

namespace detail {

struct alignas(16) two_words {
  uint64_t low, high;
  FANCY_HD bool operator==(const two_words& other) const { return low == other.low && high == other.high; }
};

template <std::size_t Bytes>
using atomic_bits = std::conditional_t<Bytes == 16, two_words, unsigned_of_size<Bytes>>;

/// A first guess for a compare-and-swap loop.
template <class Bits>
FANCY_HD Bits peek(const Bits* place) {
  if constexpr (sizeof(Bits) == 16) {
    return {detail::peek(&place->low), detail::peek(&place->high)};
  } else {
#if defined(__CUDA_ARCH__)
    return *static_cast<const volatile Bits*>(place);
#else
    return __atomic_load_n(place, __ATOMIC_RELAXED);
#endif
  }
}

#if defined(__CUDA_ARCH__)

/// Calls CUDA's `name` or `name_block`, by the `Scope` in effect.
#define FANCY_SCOPED(name, ...) \
  (std::is_same_v<Scope, block_scope_tag> ? ::name##_block(__VA_ARGS__) : ::name(__VA_ARGS__))

/// Stores `wanted` if `*place` is still `seen`; otherwise refreshes `seen` and returns false.
template <class Bits, class Scope>
FANCY_HD bool compare_and_swap(Bits* place, Bits& seen, Bits wanted, Scope /*scope*/) {
  const Bits expected = seen;
  if constexpr (sizeof(Bits) == 2) {
    seen = ::atomicCAS(place, expected, wanted);
    return seen == expected;
  } else if constexpr (sizeof(Bits) == 1) {
    // The hardware swaps whole words. The neighbours' bits are offered back as found, so they never change.
    const auto address = reinterpret_cast<std::uintptr_t>(place);
    auto* word = reinterpret_cast<unsigned*>(address & ~std::uintptr_t{3});
    const unsigned shift = address % 4 * 8;
    const unsigned others = peek(word) & ~(unsigned{highest<Bits>} << shift);
    const unsigned before = others | unsigned{expected} << shift;
    const unsigned found = FANCY_SCOPED(atomicCAS, word, before, others | unsigned{wanted} << shift);
    seen = static_cast<Bits>(found >> shift);
    return found == before;
  } else if constexpr (sizeof(Bits) == 16) {
    static_assert(__CUDA_ARCH__ >= 900 || never<Bits>, "fancy: a 16-byte atomic update needs sm_90");
    seen = FANCY_SCOPED(atomicCAS, place, expected, wanted);
    return seen == expected;
  } else {
    using word = std::conditional_t<sizeof(Bits) == 4, unsigned, unsigned long long>;
    seen = FANCY_SCOPED(atomicCAS, reinterpret_cast<word*>(place), word{expected}, word{wanted});
    return seen == expected;
  }
}

template <class T, class Op>
inline constexpr bool has_native_atomic =
    integer<T> ? sizeof(T) >= 4 && is_one_of<Op, plus, smaller, larger, bit_and, bit_or, bit_xor>
    : is_one_of<T, float, double>
        ? is_one_of<Op, plus, smaller, larger>
        : std::is_same_v<Op, plus> && (std::is_same_v<T, __half> || (half_float<T> && __CUDA_ARCH__ >= 900));

template <class T, class Op, class Scope>
FANCY_HD T native_atomic(T* target, T value, Op op, Scope scope);

/// The minimum or maximum of floats, for a caller that has seen no NaN in the target. Floats order as their
/// bits do: as signed integers when positive, reversed as unsigned when negative. A NaN has to beat
/// everything, so it goes in with the sign that wins.
template <class T, class Op, class Scope>
FANCY_HD T offer_extreme(T* target, T value, Op op, Scope scope) {
  using bits = unsigned_of_size<sizeof(T)>;
  using signed_bits = std::make_signed_t<bits>;
  constexpr bool maximum = std::is_same_v<Op, larger>;
  const bits offered = detail::is_nan(value) ? ~bits{0} >> (maximum ? 1 : 0) : detail::bits_as<bits>(value);
  if (static_cast<signed_bits>(offered) >= 0)
    return detail::bits_as<T>(detail::native_atomic(reinterpret_cast<signed_bits*>(target),
                                                    static_cast<signed_bits>(offered), op, scope));
  using reversed = std::conditional_t<maximum, smaller, larger>;
  return detail::bits_as<T>(
      detail::native_atomic(reinterpret_cast<bits*>(target), offered, reversed{}, scope));
}

template <class T, class Op, class Scope>
FANCY_HD T native_atomic(T* target, T value, Op op, Scope scope) {
  if constexpr (half_float<T>) {
    unsigned short old;
    const auto bits = detail::bits_as<unsigned short>(value);
    if constexpr (std::is_same_v<T, __half>) {
      asm volatile("atom.add.noftz.f16 %0, [%1], %2;" : "=h"(old) : "l"(target), "h"(bits) : "memory");
    } else {
      asm volatile("atom.add.noftz.bf16 %0, [%1], %2;" : "=h"(old) : "l"(target), "h"(bits) : "memory");
    }
    return detail::bits_as<T>(old);
  } else if constexpr (real_number<T> && std::is_same_v<Op, plus>) {
    return FANCY_SCOPED(atomicAdd, target, value);
  } else if constexpr (real_number<T>) {
    // Looking first leaves a stored NaN alone, and saves the atomic whenever the value cannot win.
    constexpr bool maximum = std::is_same_v<Op, larger>;
    const T seen = detail::bits_as<T>(detail::peek(reinterpret_cast<unsigned_of_size<sizeof(T)>*>(target)));
    if (detail::is_nan(seen) || detail::precedes_or_equals(maximum ? value : seen, maximum ? seen : value))
      return seen;
    return detail::offer_extreme(target, value, op, scope);
  } else {
    constexpr bool by_sign = std::is_signed_v<T> && is_one_of<Op, smaller, larger>;
    using signed_word = std::conditional_t<sizeof(T) == 4, int, long long>;
    using word = std::conditional_t<by_sign, signed_word, std::make_unsigned_t<signed_word>>;
    auto* place = reinterpret_cast<word*>(target);
    const auto operand = static_cast<word>(value);
    word old = 0;
    if constexpr (std::is_same_v<Op, plus>) old = FANCY_SCOPED(atomicAdd, place, operand);
    if constexpr (std::is_same_v<Op, smaller>) old = FANCY_SCOPED(atomicMin, place, operand);
    if constexpr (std::is_same_v<Op, larger>) old = FANCY_SCOPED(atomicMax, place, operand);
    if constexpr (std::is_same_v<Op, bit_and>) old = FANCY_SCOPED(atomicAnd, place, operand);
    if constexpr (std::is_same_v<Op, bit_or>) old = FANCY_SCOPED(atomicOr, place, operand);
    if constexpr (std::is_same_v<Op, bit_xor>) old = FANCY_SCOPED(atomicXor, place, operand);
    return static_cast<T>(old);
  }
}

#undef FANCY_SCOPED

#else

/// A lock, because a 16-byte swap would make every program link libatomic.
FANCY_PROCESS_WIDE inline bool wide_swap_lock = false;

template <class Bits, class Scope>
FANCY_HD bool compare_and_swap(Bits* place, Bits& seen, Bits wanted, Scope /*scope*/) {
  if constexpr (sizeof(Bits) == 16) {
    while (__atomic_test_and_set(&wide_swap_lock, __ATOMIC_ACQUIRE)) continue;
    const Bits expected = seen;
    seen = detail::peek(place);
    if (seen == expected) {
      __atomic_store_n(&place->low, wanted.low, __ATOMIC_RELAXED);
      __atomic_store_n(&place->high, wanted.high, __ATOMIC_RELAXED);
    }
    __atomic_clear(&wide_swap_lock, __ATOMIC_RELEASE);
    return seen == expected;
  } else {
    return __atomic_compare_exchange_n(place, &seen, wanted, true, __ATOMIC_RELAXED, __ATOMIC_RELAXED);
  }
}

template <class T, class Op>
inline constexpr bool has_native_atomic = integer<T> && std::is_same_v<Op, plus>;

template <class T, class Op, class Scope>
FANCY_HD T native_atomic(T* target, T value, Op /*op*/, Scope /*scope*/) {
  return __atomic_fetch_add(target, value, __ATOMIC_RELAXED);
}

#endif

}  // namespace detail
}  // namespace fancy
