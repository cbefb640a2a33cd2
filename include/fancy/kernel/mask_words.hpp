// The kernels that pack a mask's flags into words, and list the positions of the true ones.
#pragma once

#include <fancy/base/arithmetic.hpp>
#include <fancy/base/pack.hpp>

namespace fancy::detail {

/// Where selected values go. Those beyond the capacity are counted and dropped.
template <class T>
struct bounded_output {
  T* data;
  int64_t capacity;

  FANCY_HD void operator()(int64_t position, const T& value) const {
    if (position < capacity) data[position] = value;
  }
};

inline constexpr int word_flags = 32;

struct count_bits : ufunc {
  FANCY_HD int64_t operator()(uint32_t word) const {
#if defined(__CUDA_ARCH__)
    return __popc(word);
#else
    return __builtin_popcount(word);
#endif
  }
};

/// The flags are aligned to a vector. Any byte but zero is true.
struct pack_flags {
  const unsigned char* flags;
  int64_t size;
  uint32_t* words;

  FANCY_HD void operator()(int64_t word) const {
    const unsigned char* first = flags + word * word_flags;
    uint32_t bits = 0;
    if (size - word * word_flags >= word_flags) {
      const auto bytes = detail::load_words<word_flags>(first);
      FANCY_UNROLL
      for (int k = 0; k < word_flags / 4; ++k) {
        const uint32_t top_bits =
            (((bytes.words[k] & 0x7F7F7F7FU) + 0x7F7F7F7FU) | bytes.words[k]) & 0x80808080U;
        bits |= (top_bits * 0x00204081U >> 28) << 4 * k;  // the product gathers them at the top
      }
    } else {
      for (int k = 0; k < size - word * word_flags; ++k) bits |= first[k] != 0 ? 1U << k : 0;
    }
    words[word] = bits;
  }
};

struct packed_mask {
  const uint32_t* words;
  const int64_t* ends;  // the true flags up to the end of each word
  int64_t word_count;
};

/// If few flags are true, a thread lists a word's. Otherwise it takes one flag in each of a few words, so
/// that a warp writes neighbours.
struct list_positions {
  static constexpr int dense_words = 8;

  packed_mask mask;
  bounded_output<int64_t> positions;
  bool is_dense;

  FANCY_HD void operator()(int64_t item) const {
    if (!is_dense) {
      uint32_t bits = mask.words[item];
      for (int64_t place = mask.ends[item] - count_bits{}(bits); bits != 0; bits &= bits - 1)
        positions(place++, item * word_flags + count_bits{}((bits - 1) & ~bits));
      return;
    }
    const int64_t first = item / word_flags * dense_words;
    const auto flag = static_cast<int>(item % word_flags);
    const auto word_at = [&](int k) { return detail::min_of(first + k, mask.word_count - 1); };
    const auto bits = detail::generate<dense_words>([&](int k) { return mask.words[word_at(k)] >> flag; });
    const auto ends = detail::generate<dense_words>([&](int k) { return mask.ends[word_at(k)]; });
    FANCY_UNROLL
    for (int k = 0; k < dense_words; ++k)
      if ((bits[k] & 1) != 0) positions(ends[k] - count_bits{}(bits[k]), word_at(k) * word_flags + flag);
  }
};

}  // namespace fancy::detail
