// What `staged` and `bins` share: which items a block takes, and where its stretch of global memory starts.
#pragma once

#include <fancy/kernel/walk.hpp>

namespace fancy::detail {

template <int Leaves>
struct block_walk {
  walk<uint32_t, Leaves> path;
  walk<uint32_t, 1> outside;
  divider<uint32_t> strips, chunks;
  uint32_t group_items, chunk_items;

  unsigned blocks() const { return path.items / group_items * chunks.divisor() * strips.divisor(); }
  FANCY_HD uint32_t strip(thread_id id) const { return strips.remainder(id.block); }
  FANCY_HD uint32_t column_step() const { return outside.run.step[0]; }

  /// The offset of the moved leaf in global memory, at the first column of the block's group.
  FANCY_HD uint32_t origin(thread_id id) const {
    const uint32_t row = path.strip_items.quotient(chunks.quotient(strips.quotient(id.block)) * group_items);
    return outside.template pack_at<narrow_mode<false, true>, 1, true>(row, 0).first[0];
  }

  /// Calls `body` with each cursor of a thread, and whether another follows.
  template <class Mode, int Width, bool MayBeSpaced = false, class Body>
  FANCY_HD void for_each_pack(thread_id id, const Body& body, uint32_t threads) const {
    uint32_t group = id.block;
    const uint32_t first_pack = strips.split_off(group) * path.strip_items.divisor();
    const uint32_t begin = chunks.split_off(group) * chunk_items;
    const uint32_t end = group * group_items + min_of(begin + chunk_items, group_items);
    FANCY_NO_UNROLL
    for (uint32_t item = group * group_items + begin + id.thread; item < end; item += threads) {
      uint32_t row = item;
      const uint32_t pack = path.strip_items.split_off(row) + first_pack;
      body(MayBeSpaced ? path.template spaced_pack_at<Mode, Width>(row, pack)
                       : path.template pack_at<Mode, Width>(row, pack),
           item + threads < end);
    }
  }
};

}  // namespace fancy::detail
