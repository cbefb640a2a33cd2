// Parking a row in shared memory, so that it leaves global memory once however many passes read it. Each
// thread parks the packs that it will read itself, so no barrier is needed.
#pragma once

#include <fancy/kernel/pass.hpp>

namespace fancy::detail {

inline constexpr int most_parked_leaves = 2;

/// A thread's pack is 16-byte units, each among the same units of the other threads, so that banks never
/// conflict.
inline constexpr int parked_unit_bytes = block_threads * vector_bytes;

/// An address in shared memory. On the device it is the 32 bits that its instructions take.
#if defined(__CUDA_ARCH__)
using parked_place = unsigned;
#else
using parked_place = unsigned char*;
#endif

struct parked_leaf {
  pass_walk<1> walk;  // in bytes
  const unsigned char* data;
  int element_bytes;
};

struct parking {
  parked_leaf leaves[most_parked_leaves];
  int count;
  int first_byte;  // in shared memory
  int trip_bytes;  // of all leaves and threads

  FANCY_HD parked_place first_place(unsigned char* shared, unsigned thread) const {
#if defined(__CUDA_ARCH__)
    auto place = static_cast<unsigned>(__cvta_generic_to_shared(shared)) + first_byte + thread * vector_bytes;
    asm("" : "+r"(place));  // Keeps it in a register, where it would be worked out again for each pack.
    return place;
#else
    return shared + first_byte + std::size_t{thread} * vector_bytes;
#endif
  }

  /// Packs that are part empty stay where they are.
  template <int Width>
  FANCY_HD void park(const row_part<false, Width>& part) const {
    FANCY_NO_UNROLL
    for (int k = 0; k < count; ++k) {
      const parked_leaf& leaf = leaves[k];
      const bool has_two_units = leaf.element_bytes * Width > vector_bytes;
      part.as_members([&](unsigned member, unsigned thread) {
        parked_place to = first_place(part.shared, thread) + leaf.walk.uses[0].parked_at;
        uint64_t offset[1] = {};
        part.for_each_item(
            leaf.walk, member, offset, [&](auto is_plain, lane_mask /*active*/, bool /*is_first*/) {
              if constexpr (decltype(is_plain)::value) {
                start_copy(to, leaf.data + detail::widen(offset[0]));
                if (has_two_units)
                  start_copy(to + parked_unit_bytes, leaf.data + detail::widen(offset[0]) + vector_bytes);
              }
              to += trip_bytes;
            });
      });
    }
#if __CUDA_ARCH__ >= 800
    if (count > 0) asm volatile("cp.async.wait_all;" ::: "memory");
#endif
  }

 private:
  static FANCY_HD void start_copy(parked_place to, const unsigned char* from) {
#if __CUDA_ARCH__ >= 800
    asm volatile("cp.async.cg.shared.global [%0], [%1], 16;" ::"r"(to), "l"(from) : "memory");
#elif defined(__CUDA_ARCH__)
    *static_cast<uint4*>(__cvta_shared_to_generic(to)) = *reinterpret_cast<const uint4*>(from);
#else
    using unit = vector_words<vector_bytes>;
    detail::words_at<unit>(to) = detail::words_at<const unit>(from);
#endif
  }
};

template <std::size_t Bytes>
FANCY_HD vector_words<Bytes> parked_words(parked_place start) {
  using unit = vector_words<vector_bytes>;
  unit units[Bytes / vector_bytes];
  FANCY_UNROLL
  for (unsigned k = 0; k < Bytes / vector_bytes; ++k, start += parked_unit_bytes) {
#if defined(__CUDA_ARCH__)
    units[k] = *static_cast<const unit*>(__cvta_shared_to_generic(start));
#else
    units[k] = detail::words_at<const unit>(start);
#endif
  }
  vector_words<Bytes> words;
  ::memcpy(&words, units, Bytes);
  return words;
}

}  // namespace fancy::detail
