// The rows that a tree will gather at a cursor, for asking the CPU's cache ahead of time.
#pragma once

#include <fancy/base/tuple.hpp>
#include <fancy/node/protocol.hpp>

namespace fancy::detail {

/// Calls `touch` with the address of lane 0 in each gather from memory. It evaluates indices, and nothing
/// else.
template <int First, class Node, class Cursor, class Touch>
void for_each_gathered([[maybe_unused]] const Node& node, [[maybe_unused]] const Cursor& cursor,
                       [[maybe_unused]] const Touch& touch) {
  if constexpr (is_plain_gather<Node> && Node::facts.slots > 0) {
    node.template locate<First>(cursor, [&](const auto& where) {
      if (has_lane(where.active(), 0)) touch(where[0]);
    });
  } else if constexpr (requires { node.children; }) {
    [&]<std::size_t... Ks, class... Children>(
        const tuple_parts<std::index_sequence<Ks...>, Children...>& children) {
      (for_each_gathered<First + sum_of_first<Ks, leaves_of<Children>...>>(part<Ks>(children), cursor, touch),
       ...);
    }(node.children);
  }
}

inline void prefetch(const void* first, uint64_t bytes) {
  for (uint64_t at = 0; at < bytes; at += 64) __builtin_prefetch(static_cast<const char*>(first) + at);
}

}  // namespace fancy::detail
