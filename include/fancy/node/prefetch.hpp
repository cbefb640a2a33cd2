// What a tree will read at a cursor, for asking the caches ahead of time.
#pragma once

#include <fancy/base/cpu_features.hpp>
#include <fancy/base/tuple.hpp>
#include <fancy/node/protocol.hpp>

namespace fancy::detail {

/// Calls `touch` with the address of lane 0, and the leaf, of each gather from memory. It evaluates indices,
/// and nothing else.
template <int First, class Node, class Cursor, class Touch>
void for_each_gathered([[maybe_unused]] const Node& node, [[maybe_unused]] const Cursor& cursor,
                       [[maybe_unused]] const Touch& touch) {
  if constexpr (plain_gather<Node> && indexed<Node>) {
    node.template locate<First>(cursor, [&](const auto& where) {
      if (detail::has_lane(where.active, 0)) touch(reinterpret_cast<std::uintptr_t>(where[0]), First);
    });
  } else if constexpr (has_children<Node>) {
    [&]<std::size_t... Ks, class... Children>(
        const tuple_parts<std::index_sequence<Ks...>, Children...>& children) {
      (detail::for_each_gathered<First + sum_of_first<Ks, leaves_of<Children>...>>(detail::part<Ks>(children),
                                                                                   cursor, touch),
       ...);
    }(node.children);
  }
}

/// The same for a cursor whose turn has not come: a bad index is reported only when it does.
template <int First, class Node, class Mode, int Width, int Leaves, class Touch>
void look_ahead(const Node& node, const run_cursor<Mode, Width, Leaves>& later, const Touch& touch) {
  fault_sink none;
  [&]<int... Leaf>(std::integer_sequence<int, Leaf...>) {
    detail::for_each_gathered<First>(
        node, run_cursor<Mode, 1, Leaves>{later.layout, none, 1, {later.first[Leaf]...}}, touch);
  }(std::make_integer_sequence<int, Leaves>{});
}

struct ask_for_line {
  void operator()(std::uintptr_t place, int /*leaf*/) const {
    detail::ask_for(reinterpret_cast<const void*>(place));
  }
};

template <int First, class Node, class Cursor, class Touch>
FANCY_HD void for_each_read(const Node& node, const Cursor& cursor, const Touch& touch);

template <int First, std::size_t... Ks, class... Parts, class Cursor, class Touch>
FANCY_HD void for_each_read_in(
    [[maybe_unused]] const tuple_parts<std::index_sequence<Ks...>, Parts...>& parts,
    [[maybe_unused]] const Cursor& cursor, [[maybe_unused]] const Touch& touch) {
  (detail::for_each_read<First + sum_of_first<Ks, leaves_of<Parts>...>>(detail::part<Ks>(parts), cursor,
                                                                        touch),
   ...);
}

/// Calls `touch` with the address of lane 0, and the leaf, of each pack of values that a tree reads.
template <int First, class Node, class Cursor, class Touch>
FANCY_HD void for_each_read([[maybe_unused]] const Node& node, [[maybe_unused]] const Cursor& cursor,
                            [[maybe_unused]] const Touch& touch) {
  if constexpr (plain_gather<Node>) {
    node.template locate<First>(cursor, [&](const auto& where) {
      if (where.active != 0) touch(where[0], First);
    });
  } else if constexpr (has_children<Node>) {
    detail::for_each_read_in<First>(node.children, cursor, touch);
  } else if constexpr (has_several_targets<Node>) {
    detail::for_each_read_in<First>(node.parts, cursor, touch);
  } else if constexpr (has_body<Node> &&
                       (Cursor::mode::indices_are_resolved || (Cursor::mode::parks_rows && !indexed<Node>))) {
    // Across rows, a tree is parked only if its borders move nothing.
    detail::for_each_read<First>(node.body, cursor, touch);
  }
}

template <int First, class Node, class Touch>
FANCY_HD void for_each_memory_leaf(const Node& node, const Touch& touch);

template <int First, std::size_t... Ks, class... Parts, class Touch>
FANCY_HD void for_each_memory_leaf_in(
    [[maybe_unused]] const tuple_parts<std::index_sequence<Ks...>, Parts...>& parts,
    [[maybe_unused]] const Touch& touch) {
  (detail::for_each_memory_leaf<First + sum_of_first<Ks, leaves_of<Parts>...>>(detail::part<Ks>(parts),
                                                                               touch),
   ...);
}

/// Calls `touch` with the data and the number of each leaf that no index moves. It evaluates no border.
template <int First, class Node, class Touch>
FANCY_HD void for_each_memory_leaf([[maybe_unused]] const Node& node, [[maybe_unused]] const Touch& touch) {
  if constexpr (bare_memory<Node>) {
    touch(node.data, First);
  } else if constexpr (has_children<Node>) {
    detail::for_each_memory_leaf_in<First>(node.children, touch);
  } else if constexpr (has_several_targets<Node>) {
    detail::for_each_memory_leaf_in<First>(node.parts, touch);
  } else if constexpr (has_body<Node> && !indexed<Node>) {
    detail::for_each_memory_leaf<First>(node.body, touch);
  }
}

}  // namespace fancy::detail
