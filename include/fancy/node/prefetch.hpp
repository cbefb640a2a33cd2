// What a tree will read at a cursor, for asking the caches ahead of time.
#pragma once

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
      if (detail::has_lane(where.active(), 0)) touch(reinterpret_cast<std::uintptr_t>(where[0]), First);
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

FANCY_HD void ask_for(const void* place) {
#if defined(__CUDA_ARCH__)
  asm volatile("prefetch.global.L2 [%0];" ::"l"(place));
#else
  __builtin_prefetch(place);
#endif
}

struct ask_for_line {
  void operator()(std::uintptr_t place, int /*leaf*/) const {
    detail::ask_for(reinterpret_cast<const void*>(place));
  }
};

template <int First, class Node, class Cursor>
FANCY_HD void fetch_ahead(const Node& node, const Cursor& cursor);

template <int First, std::size_t... Ks, class... Parts, class Cursor>
FANCY_HD void fetch_each_ahead(
    [[maybe_unused]] const tuple_parts<std::index_sequence<Ks...>, Parts...>& parts,
    [[maybe_unused]] const Cursor& cursor) {
  (detail::fetch_ahead<First + sum_of_first<Ks, leaves_of<Parts>...>>(detail::part<Ks>(parts), cursor), ...);
}

/// Shows a cursor the first address of each pack of values that a tree reads there.
template <int First, class Node, class Cursor>
FANCY_HD void fetch_ahead([[maybe_unused]] const Node& node, [[maybe_unused]] const Cursor& cursor) {
  if constexpr (plain_gather<Node>) {
    node.template locate<First>(cursor, [&](const auto& where) {
      if (where.active() != 0) cursor.template fetch_ahead<First>(where[0]);
    });
  } else if constexpr (has_children<Node>) {
    detail::fetch_each_ahead<First>(node.children, cursor);
  } else if constexpr (has_several_targets<Node>) {
    detail::fetch_each_ahead<First>(node.parts, cursor);
  } else if constexpr (has_body<Node> && Cursor::mode::indices_are_resolved) {
    detail::fetch_ahead<First>(node.body, cursor);
  }
}

}  // namespace fancy::detail
