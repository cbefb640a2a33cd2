// A pack is the few elements that one thread handles together, one in each lane.
#pragma once

#include <fancy/base/config.hpp>
#include <fancy/base/element.hpp>
#include <fancy/base/specialised.hpp>

namespace fancy::detail {

/// Bit k says that lane k takes part. An inactive lane touches no memory and reads as zero.
using lane_mask = uint32_t;

template <int Width>
inline constexpr lane_mask all_lanes = (lane_mask{1} << Width) - 1;

FANCY_HD constexpr bool has_lane(lane_mask mask, int lane) { return (mask >> lane & 1U) != 0; }

/// Of those that take part, which some must.
FANCY_HD int last_lane(lane_mask mask) {
#if defined(__CUDA_ARCH__)
  return 31 - ::__clz(static_cast<int>(mask));
#else
  return 31 - __builtin_clz(mask);
#endif
}

/// The widest memory access that a GPU thread has.
inline constexpr int vector_bytes = 16;

/// The least that a GPU's caches move.
inline constexpr int sector_bytes = 32;

template <class T, int Width>
struct pack {
  union {  // So that T needs no default constructor.
    T lanes[Width];
  };

  FANCY_HD pack() {}  // NOLINT(modernize-use-equals-default): the union would delete it
  FANCY_HD T& operator[](int lane) { return lanes[lane]; }
  FANCY_HD const T& operator[](int lane) const { return lanes[lane]; }
};

/// The pack of `f(lane)`.
FANCY_MAY_CALL_HOST
template <int Width, class F>
FANCY_LANE_LOOP auto generate(const F& f) {
  pack<std::remove_cvref_t<decltype(f(0))>, Width> result;
  FANCY_FOR(lane, Width) { result[lane] = f(lane); };
  return result;
}

template <int Width, class T>
FANCY_HD pack<T, Width> in_every_lane(const pack<T, 1>& one) {
  return detail::generate<Width>([&](int) { return one[0]; });
}

template <int Width, class F>
FANCY_LANE_LOOP void for_lanes(lane_mask active, const F& f) {
  FANCY_FOR(lane, Width) {
    if (has_lane(active, lane)) f(lane);
  };
}

/// The lanes where `f(lane)` holds.
template <int Width, class F>
FANCY_HD lane_mask lanes_where(const F& f) {
  lane_mask result = 0;
  FANCY_UNROLL
  for (int lane = 0; lane < Width; ++lane) result |= f(lane) ? lane_mask{1} << lane : 0;
  return result;
}

FANCY_HD constexpr bool is_power_of_two(std::size_t n) { return (n & (n - 1)) == 0; }

/// Lanes of `element_bytes` that fill `bytes`; 1 for an element that vector accesses cannot carry.
constexpr int lanes_in(int bytes, int element_bytes) {
  return is_power_of_two(element_bytes) ? largest(bytes / largest(element_bytes, 1), 1) : 1;
}

/// What a vector access to `Bytes` bytes moves at a time. Dereferencing it states the alignment.
template <std::size_t Bytes>
struct alignas(min_of<std::size_t>(Bytes, vector_bytes)) [[gnu::may_alias]] vector_words {
  static constexpr std::size_t word_bytes = min_of<std::size_t>(Bytes, 4);
  unsigned_of_size<word_bytes> words[Bytes / word_bytes];
};

/// Returning a reference lets clang's sanitizer check the alignment, which a plain assignment does not.
template <class Words, class T>
FANCY_HD Words& words_at(T* address) {
  return *reinterpret_cast<Words*>(address);
}

/// An address in global memory that the optimiser cannot work out again from its parts.
template <class T>
FANCY_HD T* opaque(T* address) {
#if defined(__CUDA_ARCH__)
  // As bytes, since nvcc 13.0 fails on __isGlobal of a pointer to a struct.
  const auto* bytes = reinterpret_cast<const char*>(address);
  asm("" : "+l"(bytes));
  __builtin_assume(::__isGlobal(bytes));
  return reinterpret_cast<T*>(const_cast<char*>(bytes));
#else
  return address;
#endif
}

/// A number whose uses the optimiser leaves where they stand, in a loop or behind a test.
FANCY_HD uint32_t made_afresh(uint32_t number) {
#if defined(__CUDA_ARCH__) && !defined(FANCY_SPECIALISED)
  asm volatile("" : "+r"(number));
#endif
  return number;
}

/// `count` steps from an address in global memory, in one instruction. The step is read as signed.
template <class T>
FANCY_HD T* stepped(T* start, uint32_t count, uint32_t step) {
#if defined(__CUDA_ARCH__)
  const auto* bytes = reinterpret_cast<const char*>(start);
  // ptxas joins these into one wide product and sum. Given that as such, it would take it apart.
  asm("{.reg .b32 low, high; mov.b64 {low, high}, %0;"
      " mad.lo.cc.s32 low, %1, %2, low; madc.hi.s32 high, %1, %2, high; mov.b64 %0, {low, high};}"
      : "+l"(bytes)
      : "r"(step), "r"(count * uint32_t{sizeof(T)}));
  __builtin_assume(::__isGlobal(bytes));
  return reinterpret_cast<T*>(const_cast<char*>(bytes));
#else
  return start + int64_t{count} * static_cast<std::int32_t>(step);
#endif
}

/// `ReadOnce` lets the caches evict these bytes first.
template <int Width, bool ReadOnce = false, class T>
FANCY_HD auto load_words(const T* from) {
  vector_words<sizeof(T) * Width> words;
#if defined(__CUDA_ARCH__) && defined(__NVCC__)  // clang has no __ldcs
  if constexpr (ReadOnce && sizeof(words) == sizeof(uint4))
    return detail::bits_as<decltype(words)>(__ldcs(reinterpret_cast<const uint4*>(from)));
#endif
  words = detail::words_at<const decltype(words)>(from);
  return words;
}

template <class T, int Width>
FANCY_HD auto words_of(const pack<T, Width>& values) {
  vector_words<sizeof(values)> words;
  ::memcpy(&words, &values, sizeof(values));
#if defined(__CUDA_ARCH__)
  // Hides the lanes from the optimiser, which would otherwise track each byte on its own again.
  if constexpr (sizeof(T) < 4 && sizeof(values) >= 4 && !is_specialised)
    for (uint32_t& word : words.words) asm("" : "+r"(word));
#endif
  return words;
}

/// Bytes that were each loaded into a word. Loaded as bytes, each would be masked before it is put in place.
template <int Width>
FANCY_HD vector_words<Width> low_bytes_of(const pack<uint32_t, Width>& lanes) {
#if defined(__CUDA_ARCH__)
  vector_words<Width> words;
  FANCY_UNROLL
  for (int k = 0; k < Width; k += 4)
    words.words[k / 4] = ::__byte_perm(::__byte_perm(lanes[k], lanes[k + 1], 0x40),
                                       ::__byte_perm(lanes[k + 2], lanes[k + 3], 0x40), 0x5410);
  return words;
#else
  return detail::words_of(
      detail::generate<Width>([&](int k) { return static_cast<std::uint8_t>(lanes[k]); }));
#endif
}

template <class T, int Width>
FANCY_HD pack<T, Width> pack_of(const vector_words<sizeof(T) * Width>& words) {
  pack<T, Width> values;
  ::memcpy(static_cast<void*>(&values), &words, sizeof(values));
  return values;
}

template <int Width, class T>
FANCY_HD void store_vector(T* to, const pack<T, Width>& values) {
  vector_words<sizeof(values)> words;
  ::memcpy(&words, &values, sizeof(values));
  detail::words_at<decltype(words)>(to) = words;
}

template <int Width, class T>
FANCY_HD auto load_unaligned(const T* from) {
  pack<T, Width> values;
  ::memcpy(static_cast<void*>(&values), from, sizeof(values));
  return values;
}

/// No memcpy, for the reason in base/cpu_features.hpp.
template <int Width, class T>
FANCY_HD void put_lanes(T* to, const pack<T, Width>& values) {
  for (int lane = 0; lane < Width; ++lane) to[lane] = values[lane];
}

/// `first[0]`, `first[-1]` and so on. A CPU loads them at once, which a GPU would do byte by byte.
template <int Width, class T>
FANCY_HD auto load_backwards(const T* first) {
#if defined(__CUDA_ARCH__)
  return detail::generate<Width>([&](int lane) { return *(first - lane); });
#else
  auto forwards = detail::load_unaligned<Width>(first - (Width - 1));
  return detail::generate<Width>([&](int lane) { return forwards[Width - 1 - lane]; });
#endif
}

}  // namespace fancy::detail
