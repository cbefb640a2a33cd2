// A GPU's way to the positions of a mask's true elements. It packs the flags into words once; a scan of their
// counts then gives both the total and each word's place.
#pragma once

#include <fancy/algo/compaction.hpp>
#include <fancy/algo/scan.hpp>

namespace fancy::detail {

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

/// `flags` is row-major, and aligned to a vector.
template <class Executor, class Space>
FANCY_OUT_OF_LINE packed_mask add_packing(scheduler<Executor>& work,
                                          const view<const bool, 1, Space>& flags) {
  const shape<1> count{fancy::ceil_div(flags.size(), word_flags)};
  const auto words = detail::scratch_view<uint32_t>(work, count);
  work.hold(detail::at_own_full_rank(detail::lower(flags)));
  detail::add_items(work, "pack the mask", "items", count[0], [=](const running<Executor>& now) {
    return pack_flags{reinterpret_cast<const unsigned char*>(now.real(flags.data())), flags.size(),
                      now.real(words.data())};
  });
  return {words.data(), detail::settle(work, fancy::cumulative_sum(fancy::map(count_bits{}, words))).data(),
          count[0]};
}

template <class Executor, class Mask>
packed_mask packed(scheduler<Executor>& work, const Mask& mask) {
  using space = typename Executor::space;
  const auto flags = detail::at_own_full_rank(mask);
  return detail::once_by_value(work, flags, word_flags, 0, [&] {
    work.begin_operation("count", mask.shape(), access::arrays(mask));
    const bool* first = nullptr;
    if constexpr (bare_memory<typename Mask::node_type>) {
      affine<max_rank> map = flags.maps[0];
      const int64_t base = std::exchange(map.base, 0);
      const bool is_aligned = (reinterpret_cast<std::uintptr_t>(flags.node.data) + base) % vector_bytes == 0;
      if (flags.node.data != nullptr && is_aligned &&
          detail::reads_results_in_place(flags.extents, flags.extents, map))
        first = flags.node.data + base;
    }
    if (first == nullptr) {
      const auto dense = detail::scratch_view<bool>(work, mask.shape());
      detail::add_assignment(work, nullptr, dense, mask);
      first = dense.data();
    }
    return detail::add_packing(work, view<const bool, 1, space>(first, {mask.size()}));
  });
}

template <class Executor>
FANCY_OUT_OF_LINE void add_listing(scheduler<Executor>& work, const packed_mask& mask, int64_t* positions,
                                   int64_t count) {
  if (count == 0) return;
  const bool is_dense = count > 3 * mask.word_count;
  detail::add_items(
      work, "list the mask's positions", "items",
      is_dense ? ceil_div(mask.word_count, list_positions::dense_words) * word_flags : mask.word_count,
      [=](const running<Executor>& now) {
        return list_positions{{now.real(mask.words), now.real(mask.ends), mask.word_count},
                              {now.real(positions), count},
                              is_dense};
      });
}

}  // namespace fancy::detail
