// What `staged` and `bins` share: which items a block takes, and where its stretch of global memory starts.
#pragma once

#include <fancy/exec/walk.hpp>

namespace fancy::detail {

template <class Statement>
class block_walk {
 public:
  block_walk(const census& tree, const plan& chosen, fault_sink faults)
      : path_(tree, chosen, faults),
        outside_(walk_of(tree, chosen)),
        strips_(static_cast<uint32_t>(chosen.strips)),
        chunks_(static_cast<uint32_t>(ceil_div(chosen.blocks.group_items, chosen.blocks.chunk_items))),
        group_items_(static_cast<uint32_t>(chosen.blocks.group_items)),
        chunk_items_(static_cast<uint32_t>(chosen.blocks.chunk_items)) {}

  unsigned blocks() const { return path_.items / group_items_ * chunks_.divisor() * strips_.divisor(); }
  FANCY_HD uint32_t strip(thread_id id) const { return strips_.remainder(id.block); }
  FANCY_HD uint32_t column_step() const { return outside_.run.step[0]; }

  /// The offset of the moved leaf in global memory, at the first column of the block's group.
  FANCY_HD uint32_t origin(thread_id id) const {
    const uint32_t row =
        path_.strip_items.quotient(chunks_.quotient(strips_.quotient(id.block)) * group_items_);
    return outside_.template pack_at<narrow_mode<false, true>, 1, true>(row, 0).first[0];
  }

  template <class Mode, int Width, class Body>
  FANCY_HD void for_each_pack(thread_id id, const Body& body) const {
    uint32_t group = id.block;
    const uint32_t first_pack = strips_.split_off(group) * path_.strip_items.divisor();
    const uint32_t begin = chunks_.split_off(group) * chunk_items_;
    const uint32_t end = group * group_items_ + lesser(begin + chunk_items_, group_items_);
    FANCY_NO_UNROLL
    for (uint32_t item = group * group_items_ + begin + id.thread; item < end; item += block_threads) {
      uint32_t row = item;
      const uint32_t pack = path_.strip_items.split_off(row) + first_pack;
      body(path_.template pack_at<Mode, Width>(row, pack));
    }
  }

 private:
  static walk<uint32_t, 1> walk_of(const census& tree, plan chosen) {
    return {census{tree.extents, {&chosen.blocks.outside, 1}, {}}, chosen, {}};
  }

  walk<uint32_t, leaves_of<Statement>> path_;
  walk<uint32_t, 1> outside_;
  divider<uint32_t> strips_, chunks_;
  uint32_t group_items_, chunk_items_;
};

}  // namespace fancy::detail
