// Whether a statement reads what it writes. The answer errs only toward "it may".
#pragma once

#include <fancy/plan/reach.hpp>

namespace fancy::detail {

/// The set {sum(stride[k] * x[k]) : 0 <= x[k] <= most[k]}, with strides in falling order.
class stride_sums {
 public:
  FANCY_COLD void add(int64_t stride, int64_t most) {
    int k = 0;
    while (k < size_ && terms_[k].stride > stride) ++k;
    if (k < size_ && terms_[k].stride == stride) {
      terms_[k].most += most;
    } else if (size_ == capacity) {
      // Out of room: one term that covers this one and the last only makes the set larger.
      const multiples last = terms_[--size_];
      const int64_t common = greatest_common_divisor(last.stride, stride);
      add(common, last.stride / common * last.most + stride / common * most);
    } else {
      for (int later = size_++; later > k; --later) terms_[later] = terms_[later - 1];
      terms_[k] = {stride, most};
    }
  }

  /// False only if no sum lies in [low, high].
  bool may_hit(int64_t low, int64_t high) const {
    int budget = search_budget;
    return search(0, low, high, budget);
  }

 private:
  static constexpr int capacity = 4 * max_rank;
  /// The exact question is NP-complete. Slices of one array settle it in a few steps.
  static constexpr int search_budget = 2000;

  struct multiples {
    int64_t stride, most;
  };

  FANCY_COLD bool search(int k, int64_t low, int64_t high, int& budget) const {
    if (high < 0) return false;
    if (low <= 0) return true;
    if (k == size_) return false;
    const auto [stride, most] = terms_[k];
    int64_t rest = 0;
    int64_t common = stride;
    for (int later = k + 1; later < size_; ++later) {
      rest += terms_[later].stride * terms_[later].most;
      common = greatest_common_divisor(common, terms_[later].stride);
    }
    if (high / common * common < low) return false;
    const int64_t least = low > rest ? (low - rest - 1) / stride + 1 : 0;
    for (int64_t x = min_of(most, high / stride); x >= least; --x) {
      --budget;
      if (budget < 0 || search(k + 1, low - x * stride, high - x * stride, budget)) return true;
    }
    return false;
  }

  multiples terms_[capacity];
  int size_ = 0;
};

/// Whether two leaves whose ranges overlap may also meet. `gap` is from a's first byte to b's last.
FANCY_COLD inline bool may_meet(const census& tree_a, int a, const census& tree_b, int b, int64_t gap) {
  // Count a up from its first byte and b down from its last: they meet if the two distances, plus a few
  // bytes within the two elements, add up to the gap.
  stride_sums sums;
  const auto add_moves = [&](const census& tree, int leaf) {
    const int64_t bytes = tree.leaves[leaf].element_bytes;
    tree.for_each_move(leaf,
                       [&](int64_t step, int64_t extent) { sums.add(magnitude(step) * bytes, extent - 1); });
    return bytes - 1;
  };
  const int64_t within = add_moves(tree_a, a) + add_moves(tree_b, b);
  return sums.may_hit(gap - within, gap);
}

/// `of_a` is a's reach in bytes.
inline bool may_share_bytes(const census& tree_a, int a, reach of_a, const census& tree_b, int b) {
  const reach read = touched_bytes_of(tree_b, b);
  return of_a.lowest <= read.highest && read.lowest <= of_a.highest &&
         may_meet(tree_a, a, tree_b, b, byte_reach_of(tree_b, b).highest - of_a.lowest);
}

inline bool may_share_bytes(const census& tree_a, int a, const census& tree_b, int b) {
  return may_share_bytes(tree_a, a, byte_reach_of(tree_a, a), tree_b, b);
}

/// Whether a leaf may share bytes with what a tree's functions read.
inline bool may_be_read_unseen(const census& tree, int leaf, const census& reader) {
  if (reader.unseen == nullptr) return false;
  const reach bytes = byte_reach_of(tree, leaf);
  for (const unseen_read* each = reader.unseen; each != nullptr; each = each->next) {
    const auto start = static_cast<int64_t>(each->address);
    if (bytes.lowest <= start + each->highest && start + each->lowest <= bytes.highest) return true;
  }
  return false;
}

/// Whether two leaves without indices are the same element at every coordinate.
inline bool same_positions(const census& tree, int a, int b) {
  const leaf_info& x = tree.leaves[a];
  const leaf_info& y = tree.leaves[b];
  if (x.address + x.map.base * x.element_bytes != y.address + y.map.base * y.element_bytes ||
      x.element_bytes != y.element_bytes)
    return false;
  for (int d = tree.first_axis; d < max_rank; ++d)
    if (tree.extents[d] > 1 && x.map.step[d] != y.map.step[d]) return false;
  return !tree.is_indexed(a) && !tree.is_indexed(b);
}

/// Whether a target may share memory with anything that a tree of another shape reads.
FANCY_OUT_OF_LINE inline bool overlaps(const census& target, const census& source) {
  if (element_count(target.extents) == 0 || element_count(source.extents) == 0) return false;
  for (int leaf = 0; leaf < source.leaves.size; ++leaf)
    if (source.leaves[leaf].touches_memory() && may_share_bytes(target, 0, source, leaf)) return true;
  return may_be_read_unseen(target, 0, source);
}

struct hazards {
  bool value = false;  // the value reads what another element writes
  bool index = false;  // the target's own index does

  bool any() const { return value || index; }
};

/// `mirrors` has a bit for each leaf that reads the target's old value through the same, unique, indices.
FANCY_OUT_OF_LINE inline hazards find_hazards(const census& tree, int value_leaf, uint64_t mirrors = 0) {
  hazards found;
  for (int written = 0; written < value_leaf; ++written) {
    if (tree.leaves[written].use != role::written) continue;
    if (may_be_read_unseen(tree, written, tree)) return {true, true};
    const reach bytes = byte_reach_of(tree, written);
    for (int read = 0; read < tree.leaves.size; ++read) {
      // Another target counts as read: where two meet, the later one must win.
      if (!tree.leaves[read].touches_memory() || read == written) continue;
      const bool is_mirror = read < 64 && (mirrors >> read & 1) != 0;
      const bool in_place = is_mirror || same_positions(tree, written, read);
      if (in_place ? !is_one_to_one(tree, written, is_mirror)
                   : may_share_bytes(tree, written, bytes, tree, read))
        (read < value_leaf ? found.index : found.value) = true;
    }
  }
  return found;
}

}  // namespace fancy::detail
