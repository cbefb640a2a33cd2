// A statement's leaves and slots as plain data, which is all that the planner sees of it.
#pragma once

#include <new>

#include <fancy/node/policy.hpp>
#include <fancy/node/protocol.hpp>
#include <fancy/term/term.hpp>

namespace fancy::detail {

/// Addresses from here on belong to no process. They stand for scratch that is yet to be allocated, and for
/// the arrays that fx::explain does not allocate.
inline constexpr std::uintptr_t first_placeholder = std::uintptr_t{1} << 60;

/// Data that is good for a plan, but has no elements to read or write.
struct missing_memory : shape_error {
  using shape_error::shape_error;
};

[[noreturn]] FANCY_COLD inline void refuse_address(std::uintptr_t address, const char* operand) {
  throw missing_memory(
      address == 0 ? text(operand, ": it has elements, but its pointer is null")
                   : text("explain: an array made in a dry run has no memory, and cannot be the ", operand,
                          " of work that really runs, such as counting a mask in the same dry run"));
}

/// Its address stands for the types.
template <class... Types>
inline char type_mark = 0;

struct pending_reduction;

/// The lowest and highest offsets of a leaf.
struct reach {
  int64_t lowest, highest;
};

struct leaf_info {
  affine<max_rank> map;
  std::uintptr_t address = 0;  // or an iota's origin
  int element_bytes = 0;       // 0 for an iota
  role use = role::value;
  bool is_iota = false;
  bool is_source = false;  // of a statement's value, so a kernel can park or prefetch it; see for_each_source
  bool slides = false;     // a count in an index; see node/sliding.hpp

  // The node's pointer or origin, which `rebase` sets to `address + scale * lowest`.
  void* field = nullptr;
  uint64_t scale = 0;

  pending_reduction* reduction = nullptr;  // whose results it reads

  // What borders may add to its offset: at most `margin` either way, in multiples of the lowest bit of
  // `jumps`.
  std::int32_t margin = 0;
  uint32_t jumps = 0;
  std::int32_t border_extent = 0;         // if it is a position, that a border tests
  bool border_misses = false;             // and does not correct
  std::int8_t choice = 0;                 // of a pick; see node/factored.hpp
  reach within = {INT64_MIN, INT64_MAX};  // its array, which its map leaves under a border

  // The planner's findings.
  int64_t lowest = 0;  // no offset that it can reach is lower
  bool is_vector = false;

  bool is_border_position() const { return border_extent > 0; }
  /// A struct need not be.
  bool is_aligned_to_size() const { return address % element_bytes == 0; }
  int64_t byte_at(int64_t offset) const { return static_cast<int64_t>(address) + offset * element_bytes; }
  bool touches_memory() const { return element_bytes > 0 && use != role::addressed; }
  bool is_read() const { return touches_memory() && use != role::written; }
};

struct leaf_range {
  int first = 0;
  int count = 0;
  bool contains(int leaf) const { return leaf >= first && leaf < first + count; }
};

struct slot_info {
  leaf_range body;
  leaf_range index;
  int64_t* steps = nullptr;  // of the body's leaves
  int64_t extent = 0;
  bool checked = false;
  /// Its type, if that and one leaf of memory say all about its index, and a miss is a fault.
  const void* plain_type = nullptr;

  int64_t step_of(int leaf) const { return body.contains(leaf) ? steps[leaf - body.first] : 0; }
};

template <class T>
struct list_ref {
  T* items = nullptr;
  int size = 0;
  T* begin() const { return items; }
  T* end() const { return items + size; }
  T& operator[](int k) const { return items[k]; }
};

/// The bytes [lowest, highest] from an address, which a function reads and no leaf shows.
struct unseen_read {
  std::uintptr_t address;
  int64_t lowest, highest;
  const unseen_read* next;
};

struct census;

/// A reduction that a schedule knows of. It runs when a step needs it: within that step, or into scratch.
struct pending_reduction {
  census* tree;  // of its stage
  int64_t rows, count;
  const void* type;
  int state_bytes, result_bytes;
  int column_total_bytes = 0;  // what a team exchanges for each lane of a pack across rows
  void* stored = nullptr;
  pending_reduction* factored = nullptr;  // the same over a factored tree; see factor_stages.hpp

  pending_reduction(census* stage, const full_shape& results, const void* stage_type, int state, int result);

  const strides<max_rank>& row_step() const;

  /// Results are in no memory until they are stored.
  void show_in(leaf_info& leaf) const {
    leaf.address = reinterpret_cast<std::uintptr_t>(stored);
    leaf.element_bytes = stored != nullptr ? result_bytes : 0;
  }
};

/// What straightening did to a statement; see plan/straighten.hpp.
struct rewrite_counts {
  int folded_indices = 0;
  int split_axes = 0;
  int borders = 0;

  void operator+=(const rewrite_counts& more) {
    folded_indices += more.folded_indices;
    split_axes += more.split_axes;
    borders += more.borders;
  }
};

struct census {
  full_shape extents;
  list_ref<leaf_info> leaves;
  list_ref<slot_info> slots;
  /// The axes before it have one element. Planning time is launch time, so loops skip them.
  int first_axis = 0;
  void* node = nullptr;  // the tree that it describes
  rewrite_counts rewrites = {};
  const unseen_read* unseen = nullptr;
  int twins = 0;  // subtrees that equal an earlier one

  template <class Node>
  Node& node_as() const {
    return *static_cast<Node*>(node);
  }

  FANCY_OUT_OF_LINE void add_leaves(const affine<max_rank>* maps, int count) {
    for (int k = 0; k < count; ++k) ::new (&leaves[leaves.size++]) leaf_info{maps[k]};
    while (first_axis < max_rank && extents[first_axis] == 1) ++first_axis;
  }

  /// Moves each leaf of the tree to the lowest element that it can reach, from which offsets count.
  FANCY_OUT_OF_LINE void rebase() const {
    for (const leaf_info& leaf : leaves) {
      const uint64_t start = leaf.address + leaf.scale * leaf.lowest;
      if (leaf.field != nullptr) ::memcpy(leaf.field, &start, sizeof(start));
    }
  }

  /// Calls `f(step, extent)` for each axis and each slot that moves a leaf.
  template <class F>
  void for_each_move(int leaf, const F& f) const {
    for (int d = first_axis; d < max_rank; ++d)
      if (extents[d] > 1 && leaves[leaf].map.step[d] != 0) f(leaves[leaf].map.step[d], extents[d]);
    for (const slot_info& slot : slots)
      if (slot.extent > 1 && slot.step_of(leaf) != 0) f(slot.step_of(leaf), slot.extent);
  }

  /// Whether a leaf has no element to reach.
  bool is_empty(int leaf) const {
    for (const slot_info& slot : slots)
      if (slot.extent == 0 && slot.body.contains(leaf)) return true;
    return element_count(extents) == 0;
  }

  /// A null pointer is fine in a plan, under fx::offsets, and where there is no element to reach.
  FANCY_OUT_OF_LINE void require_memory() const {
    for (int leaf = 0; leaf < leaves.size; ++leaf) {
      const leaf_info& info = leaves[leaf];
      if ((info.address == 0 || info.address >= first_placeholder) && info.touches_memory() &&
          !is_empty(leaf))
        refuse_address(info.address, name_of(info.use));
    }
    for (const unseen_read* each = unseen; each != nullptr; each = each->next)
      if (each->address == 0 || each->address >= first_placeholder) refuse_address(each->address, "value");
  }

  bool is_indexed(int leaf) const {
    for (const slot_info& slot : slots)
      if (slot.step_of(leaf) != 0) return true;
    return false;
  }

  /// Whether its map alone says where a leaf is: no index moves it, and no border does.
  bool is_affine(int leaf) const { return leaves[leaf].margin == 0 && !is_indexed(leaf); }

  bool is_in(leaf_range slot_info::* part, int leaf) const {
    for (const slot_info& slot : slots)
      if ((slot.*part).contains(leaf)) return true;
    return false;
  }

  bool is_in_body(int leaf) const { return is_in(&slot_info::body, leaf); }

  /// Whether a leaf is read for an index. A mask's condition is not.
  bool is_in_index(int leaf) const { return is_in(&slot_info::index, leaf); }

  bool moves_along(leaf_range range, int axis) const {
    for (int leaf = range.first; leaf < range.first + range.count; ++leaf)
      if (leaves[leaf].map.step[axis] != 0) return true;
    return false;
  }

  /// Whether an index that moves `leaf` varies along `axis`.
  bool is_indexed_along(int leaf, int axis) const {
    for (const slot_info& slot : slots)
      if (slot.body.contains(leaf) && moves_along(slot.index, axis)) return true;
    return false;
  }

  /// Whether an index is read from memory along `axis`, and so may name any places in any order.
  bool reads_indices_along(int axis) const {
    for (int leaf = 0; leaf < leaves.size; ++leaf)
      if (leaves[leaf].touches_memory() && leaves[leaf].map.step[axis] != 0 && is_in_index(leaf)) return true;
    return false;
  }

  bool any_index_varies_along(int axis) const {
    for (const slot_info& slot : slots)
      if (moves_along(slot.index, axis)) return true;
    return false;
  }
};

inline pending_reduction::pending_reduction(census* stage, const full_shape& results, const void* stage_type,
                                            int state, int result)
    : tree(stage),
      rows(element_count(results)),
      count(rows > 0 ? element_count(stage->extents) / rows : 0),
      type(stage_type),
      state_bytes(state),
      result_bytes(result) {
  show_in(tree->leaves[0]);
}

inline const strides<max_rank>& pending_reduction::row_step() const { return tree->leaves[0].map.step; }

}  // namespace fancy::detail
