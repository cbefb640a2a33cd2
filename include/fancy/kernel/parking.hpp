// Parking a row in shared memory, so that it leaves global memory once however many passes read it. Each
// thread parks the packs that it will read itself, so no barrier is needed.
#pragma once

#include <fancy/kernel/pass.hpp>

namespace fancy::detail {

inline constexpr int most_parked_leaves = 2;

/// A walk across rows that is too long to park is parked this many trips at a time, in the same room. That
/// has their loads in flight together, and takes no registers.
inline constexpr int chunk_trips = 4;

/// A thread's pack is 16-byte units, each among the same units of the other threads, so that banks never
/// conflict.
inline constexpr int parked_unit_bytes = block_threads * vector_bytes;

/// An address in shared memory. On the device it is the 32 bits that its instructions take.
#if defined(__CUDA_ARCH__)
using parked_place = unsigned;
#else
using parked_place = unsigned char*;
#endif

/// What a thread has parked.
template <class Offset>
struct parking {
  /// Gathered leaves share a place only if their indices turn out the same.
  Offset distances[most_parked_leaves] = {};
  bool is_sound = true;  // every pack that a later pass looks for is there

  FANCY_HD Offset distance_of(const leaf_use& use) const {
    return use.parked_at < 0 ? 0 : use.parked_at > 0 ? distances[1] : distances[0];
  }

  FANCY_HD void check(const leaf_use& use, Offset distance) {
    static_assert(most_parked_leaves == 2);
    const bool is_second = use.parked_at > 0;
    if (use.fetches) {
      distances[0] = is_second ? distances[0] : distance;
      distances[1] = is_second ? distance : distances[1];
    } else if (use.parked_at >= 0 && distance != distance_of(use)) {
      is_sound = false;
    }
  }
};

FANCY_HD parked_place parked_place_of(unsigned char* address) {
#if defined(__CUDA_ARCH__)
  return static_cast<unsigned>(__cvta_generic_to_shared(address));
#else
  return address;
#endif
}

/// Left to itself, the optimiser would work it out again for each pack.
FANCY_HD parked_place kept_in_register(parked_place place) {
#if defined(__CUDA_ARCH__)
  asm("" : "+r"(place));
#endif
  return place;
}

FANCY_HD parked_place first_parked_place(unsigned char* start, unsigned thread) {
  return detail::kept_in_register(detail::parked_place_of(start) + std::size_t{thread} * vector_bytes);
}

template <class T>
FANCY_HD T* parked_elements(parked_place place) {
#if defined(__CUDA_ARCH__)
  return static_cast<T*>(__cvta_shared_to_generic(place));
#else
  return reinterpret_cast<T*>(place);
#endif
}

/// A word or a vector. `finish_parking` waits for it.
template <std::size_t Bytes>
FANCY_HD void start_copy(parked_place to, const unsigned char* from) {
#if __CUDA_ARCH__ >= 800
  if constexpr (Bytes == vector_bytes) {
    asm volatile("cp.async.cg.shared.global [%0], [%1], 16;" ::"r"(to), "l"(from) : "memory");
  } else {
    asm volatile("cp.async.ca.shared.global [%0], [%1], 4;" ::"r"(to), "l"(from) : "memory");
  }
#else
  *detail::parked_elements<vector_words<Bytes>>(to) = detail::words_at<const vector_words<Bytes>>(from);
#endif
}

template <std::size_t Bytes>
FANCY_HD void start_parking(parked_place to, const void* pack) {
  const auto* from = static_cast<const unsigned char*>(pack);
  FANCY_UNROLL
  for (unsigned k = 0; k < Bytes / vector_bytes; ++k, to += parked_unit_bytes, from += vector_bytes)
    detail::start_copy<vector_bytes>(to, from);
}

/// Whether a pack that is no vector can be parked.
FANCY_HD constexpr bool parks_by_words(int element_bytes, int width) {
  return element_bytes >= 4 && width > 1 && element_bytes * width == vector_bytes;
}

template <class T>
FANCY_HD void start_parking_words(parked_place to, const T* first, uint32_t lane_step) {
  FANCY_UNROLL
  for (unsigned k = 0; k < vector_bytes; k += 4) {
    const T* own = first + static_cast<int>(k / sizeof(T)) * static_cast<std::int32_t>(lane_step);
    detail::start_copy<4>(to + k, reinterpret_cast<const unsigned char*>(own) + k % sizeof(T));
  }
}

FANCY_HD void finish_parking() {
#if __CUDA_ARCH__ >= 800
  asm volatile("cp.async.wait_all;" ::: "memory");
#endif
}

template <std::size_t Bytes>
FANCY_HD void park_words(parked_place start, const vector_words<Bytes>& words) {
  FANCY_UNROLL
  for (unsigned k = 0; k < Bytes / vector_bytes; ++k, start += parked_unit_bytes) {
    const uint32_t* unit = &words.words[4 * k];
#if defined(__CUDA_ARCH__)
    // Left to itself, the optimiser stores word by word.
    asm volatile("st.shared.v4.b32 [%0], {%1, %2, %3, %4};" ::"r"(start), "r"(unit[0]), "r"(unit[1]),
                 "r"(unit[2]), "r"(unit[3])
                 : "memory");
#else
    ::memcpy(start, unit, vector_bytes);
#endif
  }
}

template <std::size_t Bytes>
FANCY_HD vector_words<Bytes> parked_words(parked_place start) {
  using unit = vector_words<vector_bytes>;
  unit units[Bytes / vector_bytes];
  FANCY_UNROLL
  for (unsigned k = 0; k < Bytes / vector_bytes; ++k, start += parked_unit_bytes)
    units[k] = *detail::parked_elements<const unit>(start);
  vector_words<Bytes> words;
  ::memcpy(&words, units, Bytes);
  return words;
}

}  // namespace fancy::detail
