// One leaf among those of a row group's passes.
#pragma once

#include <fancy/plan/row_group.hpp>

namespace fancy::detail {

struct leaf_of_pass {
  const grouped_pass* pass = nullptr;
  int leaf = 0;

  const leaf_info& across() const { return pass->across.leaves[leaf]; }
  int bytes() const { return across().element_bytes; }
  int64_t column_step() const { return pass->along.leaves[leaf].map.step[inner_axis]; }

  bool is_read_once() const { return is_one_to_one(*pass->tree, leaf); }

  /// Its offset in each row, in elements from address 0.
  affine<max_rank> absolute_map() const {
    affine<max_rank> map = across().map;
    map.base += static_cast<int64_t>(across().address / bytes());
    return map;
  }
};

}  // namespace fancy::detail
