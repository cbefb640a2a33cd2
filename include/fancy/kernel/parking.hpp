// Parking a row in shared memory, so that it leaves global memory once however many passes read it. Each
// thread parks the packs that it will read itself, so no barrier is needed.
#pragma once

#include <fancy/kernel/pass.hpp>

namespace fancy::detail {

inline constexpr int most_parked_leaves = 2;

/// A thread's pack is 16-byte units, each among the same units of the other threads, so that banks never
/// conflict.
inline constexpr int parked_unit_bytes = block_threads * vector_bytes;

struct parked_leaf {
  pass_walk<1> walk;
  const unsigned char* data;
  int element_bytes;
};

struct parking {
  parked_leaf leaves[most_parked_leaves];
  int count;
  int first_byte;  // in shared memory

  /// Packs that are part empty stay where they are.
  template <int Width>
  FANCY_HD void park(const row_part<false, Width>& part) const {
    FANCY_NO_UNROLL
    for (int k = 0; k < count; ++k) {
      const parked_leaf& leaf = leaves[k];
      const bool has_two_units = leaf.element_bytes * Width > vector_bytes;
      part.as_members([&](unsigned member, unsigned thread) {
        unsigned char* to = part.shared + first_byte + leaf.walk.uses[0].parked_at + thread * vector_bytes;
        uint64_t offset[1] = {};
        part.for_each_item(leaf.walk, member, offset, [&](lane_mask active, bool /*is_first*/) {
          const unsigned char* from = leaf.data + detail::widen(offset[0] * leaf.element_bytes);
          if (active == all_lanes<Width>) {
            start_copy(to, from);
            if (has_two_units) start_copy(to + parked_unit_bytes, from + vector_bytes);
          }
          to += has_two_units ? 2 * parked_unit_bytes : parked_unit_bytes;
        });
      });
    }
#if __CUDA_ARCH__ >= 800
    if (count > 0) asm volatile("cp.async.wait_all;" ::: "memory");
#endif
  }

 private:
  static FANCY_HD void start_copy(unsigned char* to, const unsigned char* from) {
#if __CUDA_ARCH__ >= 800
    asm volatile("cp.async.cg.shared.global [%0], [%1], 16;" ::"r"(
                     static_cast<unsigned>(__cvta_generic_to_shared(to))),
                 "l"(from)
                 : "memory");
#else
    using unit = vector_words<vector_bytes>;
    detail::words_at<unit>(to) = detail::words_at<const unit>(from);
#endif
  }
};

/// The pack that a thread parked on its `trip`th item. `start` is where its first one is.
template <std::size_t Bytes>
FANCY_HD vector_words<Bytes> parked_words(const unsigned char* start, unsigned trip) {
  using unit = vector_words<vector_bytes>;
  unit units[Bytes / vector_bytes];
  FANCY_UNROLL
  for (unsigned k = 0; k < Bytes / vector_bytes; ++k)
    units[k] =
        detail::words_at<const unit>(start + (trip * unsigned{Bytes / vector_bytes} + k) * parked_unit_bytes);
  vector_words<Bytes> words;
  ::memcpy(&words, units, Bytes);
  return words;
}

}  // namespace fancy::detail
