// Turns indices that are formulas of the position into steps and borders. This is the part that works on
// numbers; plan/straighten.hpp leads it through a tree.
#pragma once

#include <fancy/node/border.hpp>
#include <fancy/node/position_functions.hpp>
#include <fancy/plan/affine_forms.hpp>

namespace fancy::detail {

/// A formula of the position: the leaf that holds its form, and bounds on the values that are used. Beyond an
/// outer border, the form itself goes further.
struct formula {
  int leaf;
  reach values;
};

/// What an index means where it leaves its axis. A mirror repeats the last element, and a reflection does
/// not.
enum class off_axis : std::uint8_t { never, counts_from_end, misses, clamps, wraps, reflects, mirrors };

class straightener {
 public:
  FANCY_OUT_OF_LINE straightener(const census& original, arena& storage)
      : original_(original),
        forms_(original, storage),
        folded_(storage.uninitialised<folded_slot>(original.slots.size)),
        kept_{storage.uninitialised<int>(original.leaves.size), 0} {
    for (int k = 0; k < original.slots.size; ++k) ::new (&folded_[k]) folded_slot;
  }

  void require(bool holds) { forms_.require(holds); }
  void require_same(const void* a, const void* b, std::size_t bytes) { require(::memcmp(a, b, bytes) == 0); }

  // Formulas. Each takes over the leaf of its first operand.

  FANCY_OUT_OF_LINE formula position(int leaf) {
    const leaf_info& info = original_.leaves[leaf];
    return scaled({leaf, reach_of(original_, leaf)}, static_cast<int64_t>(info.address),
                  static_cast<int64_t>(info.scale));
  }

  /// `offset + factor * of`
  FANCY_OUT_OF_LINE formula scaled(const formula& of, int64_t offset, int64_t factor) {
    forms_.transform(of.leaf, offset, factor);
    const int64_t from = forms_.plus_product(offset, factor, of.values.lowest);
    const int64_t to = forms_.plus_product(offset, factor, of.values.highest);
    return {of.leaf, {min_of(from, to), max_of(from, to)}};
  }

  FANCY_OUT_OF_LINE formula sum(const formula& a, const formula& b) {
    forms_.add(a.leaf, 1, b.leaf);
    return {a.leaf,
            {forms_.plus_product(a.values.lowest, 1, b.values.lowest),
             forms_.plus_product(a.values.highest, 1, b.values.highest)}};
  }

  FANCY_OUT_OF_LINE formula divided(const formula& of, int64_t divisor, bool keeps_remainder) {
    require(divisor > 0 && forms_.try_divide(of.leaf, divisor, keeps_remainder));
    if (forms_.has_failed) return of;
    const reach quotients{affine_forms::floored(of.values.lowest, divisor),
                          affine_forms::floored(of.values.highest, divisor)};
    if (!keeps_remainder) return {of.leaf, quotients};
    if (quotients.lowest < quotients.highest) return {of.leaf, {0, divisor - 1}};
    const int64_t whole = quotients.lowest * divisor;
    return {of.leaf, {of.values.lowest - whole, of.values.highest - whole}};
  }

  /// A count's values are its offsets, and a statement is cut into pieces until those span 32 bits.
  void make_count(const formula& count) {
    require(count.values.highest / 2 - count.values.lowest / 2 <=
            max_of<int64_t>(element_count(original_.extents), INT32_MAX / 2));
  }

  /// Makes the slot whose steps are at `steps` part of its body's forms, outer slots first. Its index is
  /// `index`, which `rule` brings within `extent`. Only a slot with `room_for_border` can leave one.
  FANCY_OUT_OF_LINE void fold(const int64_t* steps, formula index, off_axis rule, int64_t extent,
                              bool room_for_border) {
    const int number = number_of(steps);
    const slot_info& slot = forms_.tree.slots[number];
    require(extent > 0 && extent <= slot.extent);
    if (forms_.has_failed) return;
    if (rule == off_axis::counts_from_end) {
      require(index.values.lowest >= -extent &&
              index.values.highest < extent);  // else there is a fault to report
      rule = off_axis::wraps;
    }
    if (rule == off_axis::wraps) {
      // Whole turns change nothing, and a position within the axis needs no correction.
      const int64_t turns = affine_forms::floored(index.values.lowest / 2 + index.values.highest / 2, extent);
      if (turns != 0) index = scaled(index, forms_.plus_product(0, -turns, extent), 1);
    }
    const bool stays_within = rule == off_axis::never ||
                              (index.values.lowest >= 0 && index.values.highest < extent) ||
                              (rule == off_axis::wraps && forms_.try_divide(index.leaf, extent, true));
    for (int k = 0; k < slot.body.count; ++k) forms_.add(slot.body.first + k, slot.steps[k], index.leaf);
    folded_[number].position = index.leaf;
    forms_.set_moves(number, {0, 0});
    if (stays_within) return forms_.transform(index.leaf, 0, 0);
    require(room_for_border);
    add_border(number, index, rule, extent);
  }

  /// Whether every slot has been folded. Only then may the rest be asked.
  FANCY_OUT_OF_LINE bool finish() {
    for (int k = 0; k < original_.slots.size && !forms_.has_failed; ++k)
      if (folded_[k].edge.corrects()) allow_for_corrections(forms_.tree.slots[k], folded_[k]);
    for (int leaf = 0; leaf < original_.leaves.size; ++leaf) forms_.range_of(leaf);  // for its overflow check
    return !forms_.has_failed;
  }

  const border& border_of(const int64_t* steps) const { return folded_[number_of(steps)].edge; }

  // The new tree's leaves are some of the old one's, in order.

  int kept() const { return kept_.size; }
  FANCY_OUT_OF_LINE void keep(int first, int count = 1) {
    for (int k = 0; k < count; ++k) kept_[kept_.size++] = first + k;
  }

  /// A slot's steps for the new leaves [first, first + count).
  template <class Step>
  FANCY_OUT_OF_LINE void copy_steps(const int64_t* steps, int first, int count, Step* to) const {
    const slot_info& slot = forms_.tree.slots[number_of(steps)];
    for (int k = 0; k < count; ++k) to[k] = static_cast<Step>(slot.step_of(kept_[first + k]));
  }

  const full_shape& extents() const { return forms_.tree.extents; }

  FANCY_OUT_OF_LINE void copy_maps(affine<max_rank>* to) const {
    for (const int leaf : kept_) *to++ = forms_.tree.leaves[leaf].map;
  }

  /// Tells the new tree's census what it cannot see in the nodes.
  FANCY_OUT_OF_LINE void annotate(census& straight) const {
    for (int leaf = 0; leaf < kept_.size; ++leaf) {
      straight.leaves[leaf].margin = forms_.tree.leaves[kept_[leaf]].margin;
      straight.leaves[leaf].jumps = forms_.tree.leaves[kept_[leaf]].jumps;
      if (borders_ > 0) straight.leaves[leaf].within = reach_of(original_, kept_[leaf]);
      for (int k = 0; k < original_.slots.size; ++k) {
        if (folded_[k].position != kept_[leaf]) continue;
        straight.leaves[leaf].border_extent = folded_[k].edge.extent;
        straight.leaves[leaf].border_misses = folded_[k].edge.outside == border::effect::misses;
      }
    }
    straight.rewrites = {original_.slots.size - straight.slots.size, forms_.splits, borders_};
  }

 private:
  /// Positions and corrections stay below this, so that a kernel can add a few in 32 bits.
  static constexpr int64_t border_limit = int64_t{1} << 30;

  struct folded_slot {
    border edge;
    int position = -1;       // the leaf
    int64_t correction = 0;  // at most
  };

  int number_of(const int64_t* steps) const {
    int number = 0;
    while (original_.slots[number].steps != steps) ++number;
    return number;
  }

  void add_border(int number, const formula& index, off_axis rule, int64_t extent) {
    // The lanes of a pack go on past the end of its axis.
    const reach positions = forms_.range_of(index.leaf);
    int64_t longest_step = 0;
    for (const int64_t step : forms_.tree.leaves[index.leaf].map.step.values)
      longest_step = max_of(longest_step, magnitude(step));
    require(max_of(-positions.lowest, positions.highest) + 16 * longest_step < border_limit &&
            extent < border_limit);
    if (forms_.has_failed) return;

    ++borders_;
    border& edge = folded_[number].edge;
    edge.outside = border::effect::misses;
    edge.extent = static_cast<std::int32_t>(extent);
    if (rule == off_axis::misses) return;
    const int64_t overhang = max_of(-index.values.lowest, index.values.highest - extent + 1);
    edge.outside =
        rule == off_axis::clamps || overhang < extent ? border::effect::folds : border::effect::cycles;
    edge.slope = rule == off_axis::wraps ? 0 : rule == off_axis::clamps ? -1 : -2;
    const int repeated = rule == off_axis::mirrors ? 1 : 0;
    edge.below = edge.wraps() ? edge.extent : -repeated;
    edge.above = edge.wraps() ? -edge.extent : -edge.slope * (edge.extent - 1) + repeated;
    edge.by_period =
        divider<uint32_t>(edge.wraps() ? extent : max_of<int64_t>(2 * (extent - 1 + repeated), 1));
    const int64_t most = overhang + (rule == off_axis::clamps ? 0
                                     : edge.wraps()           ? extent
                                                              : min_of(overhang, extent));
    folded_[number].correction = most;
    forms_.set_moves(number, {-most, most});
  }

  void allow_for_corrections(const slot_info& slot, const folded_slot& folded) {
    const border& edge = folded.edge;
    const strides<max_rank>& position_step = forms_.tree.leaves[folded.position].map.step;
    for (int k = 0; k < slot.body.count; ++k) {
      if (slot.steps[k] == 0) continue;
      leaf_info& leaf = forms_.tree.leaves[slot.body.first + k];
      const int64_t margin = forms_.plus_product(leaf.margin, folded.correction, magnitude(slot.steps[k]));
      require(margin < border_limit);
      leaf.margin = static_cast<std::int32_t>(margin);
      leaf.jumps |= static_cast<uint32_t>(slot.steps[k]) * (edge.wraps() ? edge.extent : 1);
      // An index with no step along an axis is taken to be the same all along it.
      for (int d = 0; d < max_rank; ++d)
        require(leaf.use != role::index || position_step[d] == 0 || leaf.map.step[d] != 0);
    }
  }

  const census& original_;
  affine_forms forms_;
  folded_slot* folded_;
  list_ref<int> kept_;
  int borders_ = 0;
};

}  // namespace fancy::detail
