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

#if defined(__CUDACC__)
template <class T>
__device__ unsigned last_word_lock = 0;
#endif

/// The addresses that a statement's target can reach.
struct target_bounds {
  std::uintptr_t begin = 0, end = 0;
  bool dense = false;  // every element between them is the target's

  FANCY_HD bool own_word_at(std::uintptr_t address) const {
    return dense && address / 4 * 4 >= begin && (address | 3) < end;
  }
};

#if defined(__CUDA_ARCH__)
template <class T>
inline constexpr bool has_pair_add = std::is_same_v<T, __half> || (half_float<T> && __CUDA_ARCH__ >= 900);

/// The hardware adds halves natively only two at a time; one alone is a compare-and-swap loop.
template <class T>
FANCY_HD void add_pair(std::uintptr_t word, uint32_t both) {
  const auto address = __cvta_generic_to_global(reinterpret_cast<void*>(word));
  if constexpr (std::is_same_v<T, __half>) {
    asm volatile("red.global.add.noftz.f16x2 [%0], %1;" ::"l"(address), "r"(both) : "memory");
  } else {
    asm volatile("red.global.add.noftz.bf16x2 [%0], %1;" ::"l"(address), "r"(both) : "memory");
  }
}
#endif

/// Where two threads side by side add to the halves of one word, the first does it for both. Returns whether
/// this thread's update is still to be done.
template <class T>
FANCY_HD bool add_halves_together(bool updates, [[maybe_unused]] T* target, [[maybe_unused]] const T& value) {
#if defined(__CUDA_ARCH__)
  if constexpr (has_pair_add<T>) {
    constexpr unsigned everyone = ~0U;
    if (__activemask() != everyone) return updates;
    const auto address = reinterpret_cast<std::uintptr_t>(target);
    const uint32_t bits = bits_as<std::uint16_t>(value);
    const std::uintptr_t next_address = __shfl_down_sync(everyone, updates ? address : 0, 1);
    const uint32_t next_bits = __shfl_down_sync(everyone, bits, 1);
    const bool pairs = updates && address % 4 == 0 && next_address == address + 2;
    const unsigned firsts = __ballot_sync(everyone, pairs);
    if (pairs) add_pair<T>(address, bits | next_bits << 16);
    return updates && ((firsts | firsts << 1) >> threadIdx.x % 32 & 1U) == 0;
  }
#endif
  return updates;
}

/// The device's atomic update within a statement's target. A half is added beside a -0, which leaves its
/// neighbour's value as it is, if that neighbour is the target's too. A byte is updated by swapping the word
/// around it; where that word would cross the end, a lock and plain byte accesses stand in.
template <class T, class U, class Op>
FANCY_HD void atomic_combine_within([[maybe_unused]] const target_bounds& bounds, T* target, const U& value,
                                    const Op& op) {
#if defined(__CUDA_ARCH__)
  [[maybe_unused]] const auto address = reinterpret_cast<std::uintptr_t>(target);
  if constexpr (has_pair_add<T> && std::is_same_v<T, U> && std::is_same_v<Op, plus>) {
    constexpr uint32_t minus_zero = 0x8000;
    const uint32_t bits = bits_as<std::uint16_t>(value);
    if (bounds.own_word_at(address))
      return add_pair<T>(address / 4 * 4,
                         address % 4 == 0 ? minus_zero << 16 | bits : bits << 16 | minus_zero);
  }
  if constexpr (sizeof(T) == 1) {
    if ((address | 3) >= bounds.end) {
      auto* byte = reinterpret_cast<volatile unsigned char*>(target);
      const auto next = [&](unsigned char old) {
        return bits_as<unsigned char>(combine<true>(op, bits_as<T>(old), value));
      };
      if (const unsigned char seen = *byte; next(seen) == seen) return;
      while (atomicExch(&last_word_lock<char>, 1U) != 0) __nanosleep(200);
      __threadfence();
      *byte = next(*byte);
      __threadfence();
      atomicExch(&last_word_lock<char>, 0U);
      return;
    }
  }
#endif
  atomic_combine<true>(target, value, op, device_scope_tag{});
}

/// Whether sm_90 can apply `Op` to `Width` elements in one instruction.
template <class T, class Op, int Width>
inline constexpr bool has_vector_atomic =
    std::is_same_v<Op, plus> && (std::is_same_v<T, float> || half_float<T>) &&
    (sizeof(T) * Width == 8 || sizeof(T) * Width == 16);

/// Adds an aligned pack to global memory, each element atomically.
template <class T, int Width>
FANCY_HD void vector_add(T* target, const pack<T, Width>& values) {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 900
  constexpr int bytes = sizeof(T) * Width;
  uint32_t w[4] = {};
  memcpy(w, &values, bytes);
  const auto address = __cvta_generic_to_global(target);
#define FANCY_VECTOR_ADD(mode, type)                                                                       \
  if constexpr (bytes == 16) {                                                                             \
    asm volatile("red.global.add" mode ".v4." type " [%0], {%1, %2, %3, %4};" ::"l"(address), "r"(w[0]),   \
                 "r"(w[1]), "r"(w[2]), "r"(w[3])                                                           \
                 : "memory");                                                                              \
  } else {                                                                                                 \
    asm volatile("red.global.add" mode ".v2." type " [%0], {%1, %2};" ::"l"(address), "r"(w[0]), "r"(w[1]) \
                 : "memory");                                                                              \
  }
  if constexpr (std::is_same_v<T, float>) {
    FANCY_VECTOR_ADD("", "f32")
  } else if constexpr (std::is_same_v<T, __half>) {
    FANCY_VECTOR_ADD(".noftz", "f16x2")
  } else {
    FANCY_VECTOR_ADD(".noftz", "bf16x2")
  }
#undef FANCY_VECTOR_ADD
#else
  for_lanes<Width>(all_lanes<Width>, [&](int lane) {
    atomic_combine<true>(target + lane, values[lane], plus{}, device_scope_tag{});
  });
#endif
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
FANCY_DEFINE_ATOMIC(atomic_minimum, smaller)
FANCY_DEFINE_ATOMIC(atomic_maximum, larger)
FANCY_DEFINE_ATOMIC(atomic_and, bit_and)
FANCY_DEFINE_ATOMIC(atomic_or, bit_or)
FANCY_DEFINE_ATOMIC(atomic_xor, bit_xor)

#undef FANCY_DEFINE_ATOMIC

}  // namespace fancy
