// A statement's leaves and slots as plain data, which is all that the planner sees of it.
#pragma once

#include <fancy/node/policy.hpp>
#include <fancy/node/protocol.hpp>
#include <fancy/node/term.hpp>

namespace fancy::detail {

/// Addresses from here on belong to no process. fx::explain gives them to what it does not allocate.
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

inline bool has_memory(std::uintptr_t address) { return address != 0 && address < first_placeholder; }

struct leaf_info {
  affine<max_rank> map;
  std::uintptr_t address = 0;
  int element_bytes = 0;  // 0 for an iota
  role use = role::value;

  // The planner's findings.
  int64_t lowest = 0;  // of the offsets it can reach
  bool is_vector = false;

  /// A struct need not be.
  bool is_aligned_to_size() const { return address % element_bytes == 0; }
  bool touches_memory() const { return element_bytes > 0 && use != role::addressed; }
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

struct census {
  full_shape extents;
  list_ref<leaf_info> leaves;
  list_ref<slot_info> slots;
  /// The axes before it have one element. Planning time is launch time, so loops skip them.
  int first_axis = 0;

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
  void require_memory() const {
    for (int leaf = 0; leaf < leaves.size; ++leaf) {
      if (has_memory(leaves[leaf].address) || !leaves[leaf].touches_memory()) continue;
      if (!is_empty(leaf)) refuse_address(leaves[leaf].address, name_of(leaves[leaf].use));
    }
  }

  bool is_indexed(int leaf) const {
    for (const slot_info& slot : slots)
      if (slot.step_of(leaf) != 0) return true;
    return false;
  }

  /// Whether a leaf is read for an index. A mask's condition is not.
  bool is_in_index(int leaf) const {
    for (const slot_info& slot : slots)
      if (slot.index.contains(leaf)) return true;
    return false;
  }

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

  bool any_index_varies_along(int axis) const {
    for (const slot_info& slot : slots)
      if (moves_along(slot.index, axis)) return true;
    return false;
  }
};

/// Fills a census from a tree.
struct census_taker {
  census& result;

  template <class T>
  void memory(T* data, int leaf, role use, int element_bytes = sizeof(T)) {
    result.leaves[leaf].address = reinterpret_cast<std::uintptr_t>(data);
    result.leaves[leaf].element_bytes = element_bytes;
    result.leaves[leaf].use = use;
  }
  void iota(int64_t /*origin*/, uint64_t /*scale*/, int leaf, role use) { result.leaves[leaf].use = use; }

  template <class Slot>
  void slot(Slot& slot, int body_first, int body_count, int index_first) {
    result.slots[result.slots.size++] = {{body_first, body_count},
                                         {index_first, leaves_of<Slot>},
                                         slot.step,
                                         slot.extent,
                                         slot.can_miss && Slot::policy_type::miss != on_miss::impossible};
  }
};

/// Moves each leaf's pointer to the lowest element it can reach, from which 32-bit offsets count.
struct rebaser {
  const census& from;

  template <class T>
  void memory(T*& data, int leaf, role /*use*/, int element_bytes = sizeof(T)) {
    data += from.leaves[leaf].lowest * (element_bytes / static_cast<int>(sizeof(T)));
  }
  void iota(int64_t& origin, uint64_t scale, int leaf, role /*use*/) {
    origin = static_cast<int64_t>(origin + scale * from.leaves[leaf].lowest);
  }
  template <class Slot>
  void slot(const Slot& /*slot*/, int /*body_first*/, int /*body_count*/, int /*index_first*/) {}
};

/// A copy of a tree with its census.
template <class Node>
class surveyed : public census {
 public:
  explicit surveyed(const full_term<Node>& source)
      : census{source.extents, {leaf_storage_, leaves_of<Node>}, {slot_storage_, 0}}, node(source.node) {
    for (int leaf = 0; leaf < leaves.size; ++leaf) leaves[leaf].map = source.maps[leaf];
    while (first_axis < max_rank && extents[first_axis] == 1) ++first_axis;
    census_taker taker{*this};
    node.visit(taker, 0, role::value);
  }
  surveyed(const surveyed&) = delete;
  surveyed& operator=(const surveyed&) = delete;
  ~surveyed() = default;

  /// Call once, after planning.
  void rebase() {
    require_memory();
    rebaser visitor{*this};
    node.visit(visitor, 0, role::value);
  }

  Node node;

 private:
  leaf_info leaf_storage_[storage_for<leaves_of<Node>>];
  slot_info slot_storage_[storage_for<Node::facts.slots>];
};

}  // namespace fancy::detail
