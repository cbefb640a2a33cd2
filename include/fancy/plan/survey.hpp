// Taking the census of a tree. This is all the host code that a launch needs for each type of tree.
#pragma once

#include <fancy/node/part_reader.hpp>
#include <fancy/node/prefetch.hpp>
#include <fancy/plan/twins.hpp>

namespace fancy::detail {

/// See slot_info::plain_type.
template <class Slot>
inline constexpr const void* plain_type_of = nullptr;
template <class Slot>
  requires bare_memory<typename Slot::index_type> && std::is_empty_v<typename Slot::policy_type> &&
               (Slot::policy_type::miss != on_miss::skip)
inline constexpr const void* plain_type_of<Slot> = &type_mark<Slot>;

struct census_taker {
  census& result;

  template <class T>
  void memory(T*& data, int leaf, role use, int element_bytes = sizeof(T)) {
    note(leaf, use, static_cast<void*>(&data), element_bytes, element_bytes);
  }

  void iota(int64_t& origin, uint64_t scale, int leaf, role use) { note(leaf, use, &origin, scale, 0); }

  void reduction(pending_reduction* source, int leaf) const {
    result.leaves[leaf].reduction = source;
    result.leaves[leaf].element_bytes = 0;
    if (source != nullptr) source->show_in(result.leaves[leaf]);
  }

  void sliding(int leaf, role gather) const { result.leaves[leaf].slides = gather == role::value; }

  template <class Source, int Leaf>
  void operator()(const Source& /*source*/, leaf_number<Leaf> /*leaf*/) const {
    result.leaves[Leaf].is_source = true;
  }

  template <class Slot>
  void slot(Slot& slot, int body_first, int body_count, int index_first) {
    ::new (&result.slots[result.slots.size++])
        slot_info{{body_first, body_count},
                  {index_first, leaves_of<Slot>},
                  slot.step,
                  slot.extent,
                  slot.can_miss && Slot::policy_type::miss != on_miss::impossible,
                  plain_type_of<Slot>};
  }

  template <class T>
  void parameter([[maybe_unused]] const T& value) const {
    if constexpr (std::is_base_of_v<reads_unseen, T>) result.unseen = *value.unseen;
  }

  FANCY_OUT_OF_LINE void note(int leaf, role use, void* field, uint64_t scale, int element_bytes) const {
    leaf_info& info = result.leaves[leaf];
    ::memcpy(&info.address, field, sizeof(info.address));
    info.element_bytes = element_bytes;
    info.use = use;
    info.is_iota = element_bytes == 0;
    info.field = field;
    info.scale = scale;
  }
};

/// A copy of a tree with its census.
template <class Node>
class surveyed : public census {
 public:
  /// The leaves of `root` are those of the terms, in order. The first term gives the shape.
  template <class First, class... Rest>
  surveyed(const Node& root, const full_term<First>& first, const full_term<Rest>&... rest)
      : census{first.extents, {leaf_storage_, 0}, {slot_storage_, 0}, 0, &root_}, root_(root) {
    add_leaves(first.maps, leaves_of<First>);
    (add_leaves(rest.maps, leaves_of<Rest>), ...);
    census_taker taker{*this};
    root_.visit(taker, 0, role::value);
    if constexpr (requires { Node::value_leaf; })
      detail::for_each_source<Node::value_leaf, entered::all>(root_.value, taker);
    if constexpr (may_have_twins) {
      twin_finder finder(*this);
      finder.search<typename Node::sites, Node::value_leaf>(root_.value);
      root_.twins = finder.twins;
      twins = finder.found;
    }
  }
  explicit surveyed(const full_term<Node>& source) : surveyed(source.node, source) {}
  surveyed(const surveyed&) = delete;
  surveyed& operator=(const surveyed&) = delete;
  ~surveyed() = default;

  const Node& root() const { return root_; }

  void forget_twins() {
    if constexpr (may_have_twins) root_.twins = twins = 0;
  }

  /// Only for a tree that has no plan, since offsets then count from elsewhere.
  full_term<Node> term() const {
    full_term<Node> result{root_, extents, {}};
    for (int leaf = 0; leaf < leaves.size; ++leaf) result.maps[leaf] = leaves[leaf].map;
    return result;
  }

 private:
  static constexpr bool may_have_twins = requires { requires Node::sites::kinds > 0; };

  Node root_;
  // Unions, so that they are not cleared only to be filled.
  union {
    leaf_info leaf_storage_[storage_for<leaves_of<Node>>];
  };
  union {
    slot_info slot_storage_[storage_for<Node::facts.slots>];
  };
};

}  // namespace fancy::detail
