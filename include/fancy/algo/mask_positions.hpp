// A GPU's way to the positions of a mask's true elements. It packs the flags into words once; a scan of their
// counts then gives both the total and each word's place.
#pragma once

#include <fancy/algo/compaction.hpp>
#include <fancy/algo/scan.hpp>

namespace fancy::detail {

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
