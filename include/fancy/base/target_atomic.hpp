// A statement's atomic updates on the device. They return nothing and know their target's bounds, so they can
// take several elements at once.
#pragma once

#include <fancy/base/atomic.hpp>
#include <fancy/base/pack.hpp>

namespace fancy::detail {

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

/// Adds `Words` aligned words of floats, or of pairs of halves, to global memory. The hardware adds halves
/// natively only two at a time; one alone is a compare-and-swap loop.
template <class T, int Words>
FANCY_HD void add_words(std::uintptr_t first, const uint32_t (&w)[Words]) {
  const auto address = __cvta_generic_to_global(reinterpret_cast<void*>(first));
#define FANCY_RED(instruction, sources, ...) \
  asm volatile("red.global.add" instruction " [%0], " sources ";" ::"l"(address), __VA_ARGS__ : "memory")
#define FANCY_ADD_WORDS(mode, type)                                                       \
  if constexpr (Words == 1) FANCY_RED(mode type, "%1", "r"(w[0]));                        \
  if constexpr (Words == 2) FANCY_RED(mode ".v2" type, "{%1, %2}", "r"(w[0]), "r"(w[1])); \
  if constexpr (Words == 4)                                                               \
  FANCY_RED(mode ".v4" type, "{%1, %2, %3, %4}", "r"(w[0]), "r"(w[1]), "r"(w[2]), "r"(w[3]))
  if constexpr (std::is_same_v<T, float>) {
    FANCY_ADD_WORDS("", ".f32");
  } else if constexpr (std::is_same_v<T, __half>) {
    FANCY_ADD_WORDS(".noftz", ".f16x2");
  } else {
    FANCY_ADD_WORDS(".noftz", ".bf16x2");
  }
#undef FANCY_ADD_WORDS
#undef FANCY_RED
}
#else
// Stand-ins for those instructions, so that a CPU can run all that leads up to them.

template <class T>
inline constexpr bool has_pair_add = half_float<T>;

template <class T, int Words>
FANCY_HD void add_words(std::uintptr_t first, const uint32_t (&w)[Words]) {
  if (first % sizeof(w) != 0) __builtin_trap();
  for (std::size_t byte = 0; byte < sizeof(w); byte += sizeof(T)) {
    T value = zero<T>();
    ::memcpy(static_cast<void*>(&value), reinterpret_cast<const char*>(w) + byte, sizeof(T));
    detail::atomic_combine<true>(reinterpret_cast<T*>(first + byte), value, plus{}, device_scope_tag{});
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
    const uint32_t bits = detail::bits_as<std::uint16_t>(value);
    const std::uintptr_t next_address = __shfl_down_sync(everyone, updates ? address : 0, 1);
    const uint32_t next_bits = __shfl_down_sync(everyone, bits, 1);
    const bool pairs = updates && address % 4 == 0 && next_address == address + 2;
    const unsigned firsts = __ballot_sync(everyone, pairs);
    if (pairs) detail::add_words<T, 1>(address, {bits | next_bits << 16});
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
  [[maybe_unused]] const auto address = reinterpret_cast<std::uintptr_t>(target);
  if constexpr (has_pair_add<T> && std::is_same_v<T, U> && std::is_same_v<Op, plus>) {
    constexpr uint32_t minus_zero = 0x8000;
    const uint32_t bits = detail::bits_as<std::uint16_t>(value);
    if (bounds.own_word_at(address))
      return detail::add_words<T, 1>(address / 4 * 4,
                                     {address % 4 == 0 ? minus_zero << 16 | bits : bits << 16 | minus_zero});
  }
#if defined(__CUDA_ARCH__)
  if constexpr (sizeof(T) == 1) {
    if ((address | 3) >= bounds.end) {
      auto* byte = reinterpret_cast<volatile unsigned char*>(target);
      const auto next = [&](unsigned char old) {
        return detail::bits_as<unsigned char>(detail::combine<true>(op, detail::bits_as<T>(old), value));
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
  detail::atomic_combine<true>(target, value, op, device_scope_tag{});
}

/// The same for a minimum or maximum, by a caller that has looked at the target and found that the value
/// wins.
template <class T, class Op>
FANCY_HD void apply_winner_within([[maybe_unused]] const target_bounds& bounds, T* target, const T& value,
                                  const Op& op) {
#if defined(__CUDA_ARCH__)
  if constexpr (is_one_of<T, float, double>) {
    detail::offer_extreme(target, value, op, device_scope_tag{});
  } else {
    detail::atomic_combine_within(bounds, target, value, op);
  }
#else
  detail::atomic_combine_within(bounds, target, value, op);
#endif
}

/// Whether sm_90 can apply `Op` to `Width` elements at once: floats natively, and narrow integers, which
/// would need a compare-and-swap each, by one for them all.
template <class T, class Op, int Width>
inline constexpr bool has_vector_atomic =
    (sizeof(T) * Width == 8 || sizeof(T) * Width == 16) &&
    (integer<T> ? sizeof(T) <= 2 && is_one_of<Op, plus, multiplies, bit_and, bit_or, bit_xor>
                : std::is_same_v<Op, plus> && (std::is_same_v<T, float> || half_float<T>));

/// Updates an aligned pack in global memory, each element atomically.
template <class T, class U, int Width, class Op>
FANCY_HD void vector_atomic(T* target, const pack<U, Width>& values, const Op& op) {
  [[maybe_unused]] const auto lane_by_lane = [&] {
    detail::for_lanes<Width>(all_lanes<Width>, [&](int lane) {
      detail::atomic_combine<true>(target + lane, values[lane], op, device_scope_tag{});
    });
  };
#if !defined(__CUDA_ARCH__) || __CUDA_ARCH__ >= 900
  using words = vector_words<sizeof(T) * Width>;
  [[maybe_unused]] const auto step = [&](const words& old) {
    const auto lanes = detail::pack_of<T, Width>(old);
    return detail::words_of(detail::generate<Width>(
        [&](int lane) { return detail::combine<true>(op, lanes[lane], values[lane]); }));
  };
  if constexpr (integer<T>) {
    detail::swap_until_applied(reinterpret_cast<words*>(target), device_scope_tag{}, step);
  } else {
    if constexpr (!std::is_same_v<T, U>) {
      // As in atomic_combine, for the whole pack.
      if (detail::lanes_where<Width>([&](int lane) { return !detail::casts_exactly<T>(values[lane]); }) !=
          0) {
        atomic_bits<sizeof(words)> seen;
        if (detail::try_to_apply(reinterpret_cast<words*>(target), seen, device_scope_tag{}, step)) return;
        if (detail::lanes_where<Width>([&](int lane) { return !detail::stays_finite<T>(values[lane]); }) != 0)
          return lane_by_lane();
      }
    }
    const auto cast = detail::generate<Width>([&](int lane) { return detail::convert<T>(values[lane]); });
    detail::add_words<T>(reinterpret_cast<std::uintptr_t>(target), detail::words_of(cast).words);
  }
#else
  lane_by_lane();
#endif
}

}  // namespace fancy::detail
