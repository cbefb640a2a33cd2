// Arithmetic on the leaves of a census, each taken as an affine form of the statement's coordinates. Division
// stays affine where an axis can be split to match.
#pragma once

#include <fancy/host/arena.hpp>
#include <fancy/plan/axes.hpp>

namespace fancy::detail {

/// A census with leaves of its own, so that it can be planned apart from the one that it copies.
inline census copy_of(const census& tree, arena& storage) {
  census copy = tree;
  const std::size_t bytes = tree.leaves.size * sizeof(leaf_info);
  copy.leaves.items = static_cast<leaf_info*>(
      ::memcpy(storage.allocate(bytes, alignof(leaf_info)), tree.leaves.items, bytes));
  return copy;
}

/// It works on a copy. After a failure it still takes every call, and its forms mean nothing.
class affine_forms {
 public:
  FANCY_OUT_OF_LINE affine_forms(const census& original, arena& storage)
      : tree(copy_of(original, storage)), moves_(storage.uninitialised<reach>(original.slots.size)) {
    tree.slots.items = storage.uninitialised<slot_info>(original.slots.size);
    for (int k = 0; k < tree.slots.size; ++k) {
      slot_info& slot = *::new (&tree.slots[k]) slot_info(original.slots[k]);
      slot.steps = storage.uninitialised<int64_t>(slot.body.count);
      ::memcpy(slot.steps, original.slots[k].steps, slot.body.count * sizeof(int64_t));
      moves_[k] = {0, slot.extent - 1};
    }
    // Every merge leaves room for a split, and may make an uneven one even.
    simplify_axes(tree, true);
  }

  census tree;
  bool has_failed = false;
  int splits = 0;

  void require(bool holds) { has_failed = has_failed || !holds; }

  /// `a + b * c`. It fails well short of an overflow.
  FANCY_OUT_OF_LINE int64_t plus_product(int64_t a, int64_t b, int64_t c) {
    constexpr int64_t limit = int64_t{1} << 58;
    const __int128_t result = a + static_cast<__int128_t>(b) * c;
    require(result > -limit && result < limit);
    return has_failed ? 0 : static_cast<int64_t>(result);
  }

  /// Says how many of its steps a slot takes, at least and at most.
  void set_moves(int slot, reach steps) { moves_[slot] = steps; }

  FANCY_OUT_OF_LINE reach range_of(int leaf) {
    reach range{tree.leaves[leaf].map.base, tree.leaves[leaf].map.base};
    for_each_term(leaf, [&](int64_t step, reach times) { widen(range, step, times); });
    return range;
  }

  /// Turns a form into `offset + factor * form`.
  FANCY_OUT_OF_LINE void transform(int leaf, int64_t offset, int64_t factor) {
    int64_t& base = tree.leaves[leaf].map.base;
    base = plus_product(offset, factor, base);
    for_each_term(leaf, [&](int64_t& step, reach /*times*/) { step = plus_product(0, factor, step); });
  }

  /// Every slot that moves `from` must be over `to` as well.
  FANCY_OUT_OF_LINE void add(int to, int64_t factor, int from) {
    if (factor == 0) return;
    affine<max_rank>& sum = tree.leaves[to].map;
    const affine<max_rank>& term = tree.leaves[from].map;
    sum.base = plus_product(sum.base, factor, term.base);
    for (int d = tree.first_axis; d < max_rank; ++d)
      sum.step[d] = plus_product(sum.step[d], factor, term.step[d]);
    for (const slot_info& slot : tree.slots)
      if (slot.step_of(from) != 0)
        slot.steps[to - slot.body.first] = plus_product(slot.step_of(to), factor, slot.step_of(from));
  }

  /// Turns a form into its floored quotient or its remainder, or returns false and changes nothing. Each term
  /// is a multiple of the divisor plus a rest, and the rests together must not carry.
  FANCY_OUT_OF_LINE bool try_divide(int leaf, int64_t divisor, bool keeps_remainder) {
    affine<max_rank>& form = tree.leaves[leaf].map;
    reach rests{form.base, form.base};
    full_shape cycle = tree.extents;
    int new_axes = 0;
    for (int d = tree.first_axis; d < max_rank; ++d) {
      const int64_t rest = form.step[d] % divisor;
      if (rest == 0) continue;
      const int64_t period = divisor / greatest_common_divisor(divisor, magnitude(rest));
      if (period < cycle[d] && cycle[d] % period == 0) cycle[d] = period, ++new_axes;
      widen(rests, rest, {0, cycle[d] - 1});
    }
    for (int k = 0; k < tree.slots.size; ++k) widen(rests, tree.slots[k].step_of(leaf) % divisor, moves_[k]);
    const int64_t whole = floored(rests.lowest, divisor);
    if (has_failed || whole != floored(rests.highest, divisor) || new_axes > tree.first_axis) return false;

    for (int d = tree.first_axis; d < max_rank; ++d)
      if (cycle[d] < tree.extents[d]) split(d, cycle[d]);
    form.base = keeps_remainder ? form.base - whole * divisor : whole;
    for_each_term(leaf, [&](int64_t& step, reach /*times*/) {
      step = keeps_remainder ? step % divisor : step / divisor;
    });
    return true;
  }

  static int64_t floored(int64_t a, int64_t divisor) { return a / divisor - (a % divisor < 0 ? 1 : 0); }

 private:
  template <class F>
  void for_each_term(int leaf, const F& f) {
    for (int d = tree.first_axis; d < max_rank; ++d)
      f(tree.leaves[leaf].map.step[d], {0, tree.extents[d] - 1});
    for (int k = 0; k < tree.slots.size; ++k)
      if (const slot_info& slot = tree.slots[k]; slot.body.contains(leaf))
        f(slot.steps[leaf - slot.body.first], moves_[k]);
  }

  void widen(reach& range, int64_t step, reach times) {
    if (step == 0) return;
    range.lowest = plus_product(range.lowest, step, step < 0 ? times.highest : times.lowest);
    range.highest = plus_product(range.highest, step, step < 0 ? times.lowest : times.highest);
  }

  /// The inner part keeps the axis's number, and the axes before it move outward.
  void split(int axis, int64_t inner_extent) {
    for (int d = --tree.first_axis; d < axis - 1; ++d) swap_axes(tree, d, d + 1);
    tree.extents[axis - 1] = std::exchange(tree.extents[axis], inner_extent) / inner_extent;
    for (leaf_info& leaf : tree.leaves)
      leaf.map.step[axis - 1] = plus_product(0, leaf.map.step[axis], inner_extent);
    ++splits;
  }

  reach* moves_;
};

}  // namespace fancy::detail
