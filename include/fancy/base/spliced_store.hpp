// Vector stores for packs that are not aligned. Where the packs of neighbouring threads follow each other,
// the end of one and the start of the next make an aligned vector. Only a run's ends are single stores.
#pragma once

#include <fancy/base/pack.hpp>
#include <fancy/base/warp.hpp>

namespace fancy::detail {

/// The most bytes in an element that is spliced. A reduction parks those of 4 bytes at any alignment, and so
/// follows its target.
inline constexpr int widest_spliced_gather = 4, widest_spliced_row = 2;

FANCY_HD constexpr bool makes_spliceable_pack(int element_bytes, int width) {
  return element_bytes * width == vector_bytes || element_bytes * width == vector_bytes / 2;
}

/// The vector that starts `overhang` bytes before the end of `earlier`, and goes on into `later`.
template <std::size_t Bytes>
FANCY_HD vector_words<Bytes> spliced_words(const vector_words<Bytes>& earlier,
                                           const vector_words<Bytes>& later, unsigned overhang) {
  constexpr int count = Bytes / 4;
  uint32_t both[2 * count];
  FANCY_FOR(k, 2 * count) { both[k] = k < count ? earlier.words[k] : later.words[k - count]; };
  // In steps that halve, since a computed subscript would put them in memory.
  FANCY_UNROLL
  for (int step = count / 2; step > 0; --step) {
    FANCY_UNROLL
    for (int k = 2 * count - 1; k >= step; --k)
      both[k] = (overhang / 4 & step) != 0 ? both[k - step] : both[k];
  }
  vector_words<Bytes> spliced;
  FANCY_FOR(k, count) {
    const uint64_t pair = uint64_t{both[count + k]} << 32 | both[count + k - 1];
    spliced.words[k] = static_cast<uint32_t>(pair << overhang % 4 * 8 >> 32);
  };
  return spliced;
}

#if defined(__CUDA_ARCH__)

/// Any threads of a warp may call it, with any addresses that are aligned to the element's size.
template <class T, int Width>
__device__ __forceinline__ void store_spliced(T* to, const pack<T, Width>& values) {
  constexpr std::size_t bytes = sizeof(values);
  const unsigned callers = __activemask(), own_bit = 1U << threadIdx.x % warp_threads;
  const auto address = reinterpret_cast<uint64_t>(to);
  const bool follows =
      __shfl_up_sync(callers, address, 1) + bytes == address && (callers & own_bit >> 1) != 0;
  const bool is_followed = (__ballot_sync(callers, follows) & own_bit << 1) != 0;

  const auto own = detail::words_of(values);
  const auto earlier = detail::from_other_lane<lane_apart::further_back>(own, 1, callers);
  const unsigned overhang = address % bytes / sizeof(T) * sizeof(T);
  if (follows)
    detail::words_at<vector_words<bytes>>(to - overhang / sizeof(T)) =
        detail::spliced_words(earlier, own, overhang);

  const lane_mask start = all_lanes<Width> >> overhang / sizeof(T), end = all_lanes<Width> ^ start;
  detail::for_lanes<Width>((follows ? 0 : start) | (is_followed ? 0 : end),
                           [&](int lane) { to[lane] = values[lane]; });
}

#endif

}  // namespace fancy::detail
