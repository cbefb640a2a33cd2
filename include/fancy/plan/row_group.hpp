// Which reductions can run in one kernel with the tree that reads them: those that have the same rows. A row
// is the elements behind one result, and is known by that result's number.
#pragma once

#include <algorithm>

#include <fancy/kernel/reduction_kernel.hpp>
#include <fancy/plan/overlap.hpp>
#include <fancy/plan/pieces.hpp>
#include <fancy/plan/repeated_rows.hpp>

namespace fancy::detail {

/// A type of reduction that a kernel has code for, and how many of them it can run in a launch.
struct stage_kind {
  const void* type;
  int most;
};

using reduction_list = list_ref<pending_reduction*>;

/// One tree of a group, as two walks whose offsets add up.
struct grouped_pass {
  census* tree;
  pending_reduction* reduction;  // null for the statement itself
  strides<max_rank> row_step;    // of the row's number
  leaf_use* uses;
  int instance = 0;            // among the group's reductions of its type
  int depth = 0;               // the longest chain of reductions that must end before it starts
  bool stores = false;         // its results in scratch
  bool needs_indices = true;   // its packs do, unless an earlier pass has parked all that it gathers
  uint64_t formula_sites = 0;  // a bit for the first leaf of each use of a parked formula
  const grouped_pass* derived_from = nullptr;  // the pass whose digest saves it its walk
  census across{}, along{};
  int along_rank = 1;

  int64_t length() const { return element_count(along.extents); }
  int64_t columns() const { return along.extents[inner_axis]; }
  bool has_borders() const { return tree->rewrites.borders > 0; }
  bool reads_stored_results(int leaf) const {
    return along.leaves[leaf].reduction != nullptr && uses[leaf].held < 0;
  }
};

/// Whether a leaf takes each of a reduction's results once along the axes that move it.
inline bool numbers_rows(const census& tree, int leaf, int64_t rows) {
  if (tree.leaves[leaf].map.base != 0 || !tree.is_affine(leaf)) return false;
  int64_t elements = 1;
  bool ascends = true;
  tree.for_each_move(leaf, [&](int64_t step, int64_t extent) {
    elements *= extent;
    ascends = ascends && step > 0;
  });
  return ascends && elements == rows && moves_are_distinct(tree, leaf);
}

/// How a statement's rows are numbered: as by the largest reduction that it can run itself. If there is none,
/// each element is a row; but the kernel across rows has no index for each lane, so then all are one.
FANCY_OUT_OF_LINE inline strides<max_rank> rows_of_statement(const census& tree) {
  int last = inner_axis;
  while (last > 0 && tree.extents[last] == 1) --last;
  strides<max_rank> best = tree.any_index_varies_along(last) ? strides<max_rank>{} : row_major(tree.extents);
  int64_t largest_operand = -1;
  for (int leaf = 0; leaf < tree.leaves.size; ++leaf) {
    const pending_reduction* each = tree.leaves[leaf].reduction;
    if (each == nullptr || each->stored != nullptr || !numbers_rows(tree, leaf, each->rows)) continue;
    if (each->rows * each->count <= largest_operand) continue;
    best = tree.leaves[leaf].map.step;
    largest_operand = each->rows * each->count;
  }
  return best;
}

class row_group {
 public:
  /// The group of a statement, whose rows `row_step` numbers; or, if that is null, of reductions that are
  /// alike and are to be stored. Calls `store(reductions)` for those that must run before the group.
  template <class Store>
  row_group(arena* storage, list_ref<const stage_kind> kinds, census* statement, reduction_list stored,
            const strides<max_rank>& row_step, const Store& store)
      : storage_(*storage), kinds_(kinds) {
    const census& first = statement != nullptr ? *statement : *stored[0]->tree;
    for (int d = 0; d < max_rank; ++d) rows_ *= row_step[d] != 0 ? first.extents[d] : 1;
    int capacity = 1;
    for (const stage_kind& kind : kinds) capacity += kind.most;
    passes.items = storage_.uninitialised<grouped_pass>(capacity);
    try_cut_like(first, row_step);
    if (statement != nullptr) add(*statement, nullptr, row_step, store);
    for (pending_reduction* each : stored) {
      grouped_pass* own = find(each);
      if (own == nullptr && each->stored == nullptr && has_room_for(*each))
        own = &add(*each->tree, each, row_step, store);
      if (own != nullptr) own->stores = true;
    }
    for (grouped_pass& each : passes) each.stores = each.stores && each.reduction->stored == nullptr;
    take_sides();
  }

  /// In the order in which a kernel runs them: by their kinds, and a statement last.
  list_ref<grouped_pass> passes;
  census rows_axes{};  // with the leaves of every pass
  int rows_rank = 1;
  bool is_narrow = true;  // 32 bits count all its items and offsets

  int64_t rows() const { return rows_; }
  const grouped_pass& root() const { return passes[passes.size - 1]; }

  /// Of its deepest pass.
  int depth() const {
    int deepest = 0;
    for (const grouped_pass& each : passes) deepest = max_of(deepest, each.depth);
    return deepest;
  }

  /// The pass whose results a leaf finds in registers, or null.
  const grouped_pass* holder_of(const grouped_pass& reader, int leaf) const {
    return reader.uses[leaf].held >= 0 ? find(reader.tree->leaves[leaf].reduction) : nullptr;
  }

  bool writes_rows() const { return root().reduction == nullptr && root().length() > 1; }

  /// Whether one team may write what another still has to reduce.
  FANCY_OUT_OF_LINE bool writes_other_rows() const {
    return may_read_targets(
        {passes.items, passes.size - 1}, [&](int written, const grouped_pass& each, int read) {
          return each.length() > 0 && !(walk_alike(root(), written, each, read) &&
                                        each.tree->is_affine(read) && is_one_to_one(*root().tree, written));
        });
  }

  FANCY_OUT_OF_LINE bool reads_its_targets() const {
    return may_read_targets(passes, [](int, const grouped_pass&, int) { return true; });
  }

  /// See repeated_rows.hpp. Leaves keep their places along a row, so a plan along rows still holds.
  FANCY_OUT_OF_LINE void bring_repeats_together(const device_properties& device) {
    const grouped_pass& first = passes[0];
    const int axis = axis_of_distant_repeats(first.across, inner_axis, device, [&](int leaf) {
      const leaf_info& info = first.along.leaves[leaf];
      return info.is_read() && info.map.step[inner_axis] != 0 ? first.columns() * info.element_bytes : 0;
    });
    swap_axes(rows_axes, axis, inner_axis);
    for (grouped_pass& each : passes) each.across.extents = rows_axes.extents;
  }

  /// Whether two leaves are the same memory, met in the same order, but for their indices.
  FANCY_OUT_OF_LINE static bool walk_alike(const grouped_pass& a, int x, const grouped_pass& b, int y) {
    const leaf_info &one = a.across.leaves[x], &other = b.across.leaves[y];
    return one.address + one.map.base * one.element_bytes ==
               other.address + other.map.base * other.element_bytes &&
           one.element_bytes == other.element_bytes && one.map.step == other.map.step &&
           a.along.extents == b.along.extents && a.along.leaves[x].map.step == b.along.leaves[y].map.step;
  }

  /// The same for leaves of any kind, in two nodes that are alike but for their maps.
  static bool are_equal(const grouped_pass& a, int x, const grouped_pass& b, int y) {
    return walk_alike(a, x, b, y) && a.along.leaves[x].map.base == b.along.leaves[y].map.base;
  }

 private:
  /// Whether some of `readers` may read what the statement writes, unseen or through a leaf that `counts`.
  template <class Counts>
  bool may_read_targets(list_ref<grouped_pass> readers, const Counts& counts) const {
    const census& last = *root().tree;
    for (int written = 0; written < last.leaves.size && root().reduction == nullptr; ++written) {
      if (last.leaves[written].use != role::written) continue;
      for (const grouped_pass& each : readers) {
        if (may_be_read_unseen(last, written, *each.tree)) return true;
        for (int read = 0; read < each.tree->leaves.size; ++read)
          if (each.tree->leaves[read].is_read() && may_share_bytes(last, written, *each.tree, read) &&
              counts(written, each, read))
            return true;
      }
    }
    return false;
  }

  template <class Store>
  grouped_pass& add(census& tree, pending_reduction* reduction, const strides<max_rank>& row_step,
                    const Store& store) {
    grouped_pass added{&tree, reduction, {}, storage_.uninitialised<leaf_use>(tree.leaves.size)};
    for (int d = 0; d < max_rank; ++d) added.row_step[d] = tree.extents[d] > 1 ? row_step[d] : 0;
    for (int leaf = 0; leaf < tree.leaves.size; ++leaf) {
      added.uses[leaf] = {};
      pending_reduction* source = tree.leaves[leaf].reduction;
      if (source == nullptr) continue;
      const grouped_pass* holder = nullptr;
      if (source->stored == nullptr && follows_rows(added, leaf)) {
        holder = find(source);
        if (holder == nullptr && has_room_for(*source) && try_cut_like(*source->tree, source->row_step()))
          holder = &add(*source->tree, source, source->row_step(), store);
      }
      if (holder != nullptr) {
        added.uses[leaf].held = static_cast<std::int8_t>(holder->instance);
        added.depth = max_of(added.depth, holder->depth + 1);
      } else {
        store(stored_with(added, leaf));
        source->show_in(tree.leaves[leaf]);
      }
    }
    if (reduction != nullptr) added.instance = instances_of(reduction->type);
    int place = passes.size++;
    for (; place > 0 && kind_of(passes[place - 1].reduction) > kind_of(reduction); --place)
      passes[place] = passes[place - 1];
    return passes[place] = added;
  }

  /// The end of the kinds, for a statement.
  const stage_kind* kind_of(const pending_reduction* reduction) const {
    const stage_kind* kind = kinds_.begin();
    while (kind != kinds_.end() && (reduction == nullptr || kind->type != reduction->type)) ++kind;
    return kind;
  }

  /// A leaf's reduction, and the later ones that must be stored too, and can share its launches.
  FANCY_OUT_OF_LINE reduction_list stored_with(const grouped_pass& reader, int first) const {
    const list_ref<leaf_info> leaves = reader.tree->leaves;
    const pending_reduction& own = *leaves[first].reduction;
    reduction_list alike{storage_.uninitialised<pending_reduction*>(leaves.size - first), 0};
    for (int leaf = first; leaf < leaves.size; ++leaf) {
      pending_reduction* each = leaves[leaf].reduction;
      if (leaf == first || (each != nullptr && !follows_rows(reader, leaf) &&
                            each->tree->extents == own.tree->extents && each->row_step() == own.row_step()))
        alike[alike.size++] = each;
    }
    return alike;
  }

  bool follows_rows(const grouped_pass& pass, int leaf) const {
    if (pass.tree->leaves[leaf].reduction->rows != rows_) return false;
    const affine<max_rank>& map = pass.tree->leaves[leaf].map;
    for (int d = 0; d < max_rank; ++d)
      if (pass.tree->extents[d] > 1 && map.step[d] != pass.row_step[d]) return false;
    return map.base == 0 && pass.tree->is_affine(leaf);
  }

  grouped_pass* find(const pending_reduction* reduction) const {
    for (grouped_pass& each : passes)
      if (each.reduction == reduction) return &each;
    return nullptr;
  }

  int instances_of(const void* type) const {
    int count = 0;
    for (const grouped_pass& each : passes) count += each.reduction->type == type;
    return count;
  }

  bool has_room_for(const pending_reduction& reduction) const {
    const stage_kind* kind = kind_of(&reduction);
    return kind != kinds_.end() && instances_of(kind->type) < kind->most;
  }

  /// A reshape may have cut the rows' numbers into other axes. The group has the cuts of all its trees, if
  /// each divides the next.
  FANCY_OUT_OF_LINE bool try_cut_like(const census& tree, const strides<max_rank>& row_step) {
    int64_t cuts[2 * max_rank];
    int count = cut_count_;
    std::copy_n(cuts_, count, cuts);
    int along = 0;
    for (int d = 0; d < max_rank; ++d) {
      const int64_t step = row_step[d];
      along += tree.extents[d] != 1 && step == 0;
      if (tree.extents[d] <= 1 || step == 0 || std::count(cuts, cuts + count, step) > 0) continue;
      int place = count++;
      for (; place > 0 && cuts[place - 1] > step; --place) cuts[place] = cuts[place - 1];
      cuts[place] = step;
    }
    along = largest(along, most_along_);
    for (int k = 1; k < count; ++k)
      if (cuts[k] % cuts[k - 1] != 0) return false;
    if (count > max_rank || count + along > pass_axes) return false;
    std::copy_n(cuts, cut_count_ = count, cuts_);
    most_along_ = along;
    return true;
  }

  FANCY_OUT_OF_LINE void take_sides() {
    int leaves = 0;
    for (const grouped_pass& each : passes) leaves += each.tree->leaves.size;
    rows_axes = {at_full_rank(shape<0>{}), {storage_.uninitialised<leaf_info>(leaves), 0}, {}};
    for (int k = 0; k < cut_count_; ++k)
      rows_axes.extents[inner_axis - k] = (k + 1 < cut_count_ ? cuts_[k + 1] : rows_) / cuts_[k];
    for (grouped_pass& each : passes) {
      is_narrow = measure_reach(*each.tree) && is_narrow;
      each.along = copy_of(*each.tree, storage_);
      each.across = {{}, {rows_axes.leaves.end(), each.tree->leaves.size}, each.tree->slots};
      for (int leaf = 0; leaf < each.tree->leaves.size; ++leaf) {
        leaf_info& info = each.along.leaves[leaf];
        if (each.uses[leaf].held >= 0 || (each.reduction != nullptr && leaf == 0)) info.element_bytes = 0;
        leaf_info& across = *::new (&rows_axes.leaves[rows_axes.leaves.size++]) leaf_info(info);
        across.map.step = steps_across(each, leaf);
      }
      for (int d = 0; d < max_rank; ++d)
        if (each.row_step[d] != 0) each.along.extents[d] = 1;
      // An empty operand has one axis, however long its others are.
      if (each.length() == 0) (each.along.extents = at_full_rank(shape<0>{}))[inner_axis] = 0;
      each.along_rank = simplify_axes(each.along, false);
      is_narrow = is_narrow && each.length() < most_items && rows_ < most_items;
    }
    rows_rank = simplify_axes(rows_axes, false);
    for (grouped_pass& each : passes) {
      each.across.extents = rows_axes.extents;
      each.across.first_axis = rows_axes.first_axis;
    }
  }

  strides<max_rank> steps_across(const grouped_pass& pass, int leaf) const {
    strides<max_rank> steps;
    for (int d = pass.tree->first_axis; d < max_rank; ++d) {
      const int64_t first = pass.row_step[d];
      for (int k = 0; k < cut_count_ && first != 0; ++k)
        if (cuts_[k] >= first && cuts_[k] < first * pass.tree->extents[d])
          steps[inner_axis - k] =
              pass.tree->leaves[leaf].map.step[d] * (cuts_[k] == first ? 1 : cuts_[k] / first);
    }
    return steps;
  }

  arena& storage_;
  list_ref<const stage_kind> kinds_;
  int64_t rows_ = 1;
  int64_t cuts_[max_rank] = {};  // the steps of the row's number along the group's axes, rising
  int cut_count_ = 0;
  int most_along_ = 1;
};

}  // namespace fancy::detail
