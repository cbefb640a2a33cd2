// What a tree will read at a cursor, for asking the caches ahead of time.
#pragma once

#include <fancy/base/cpu_features.hpp>
#include <fancy/node/subtrees.hpp>

namespace fancy::detail {

/// Which nodes with a body a walk goes into. It does not apply their moves, so only its caller can tell.
enum class entered : std::uint8_t { none, borders, all };

template <int First, entered Bodies, class Node, class Use>
FANCY_HD void for_each_source(const Node& node, const Use& use);

template <int First, entered Bodies, std::size_t... Ks, class... Parts, class Use>
FANCY_HD void for_each_source_in(
    [[maybe_unused]] const tuple_parts<std::index_sequence<Ks...>, Parts...>& parts,
    [[maybe_unused]] const Use& use) {
  (detail::for_each_source<First + sum_of_first<Ks, leaves_of<Parts>...>, Bodies>(detail::part<Ks>(parts),
                                                                                  use),
   ...);
}

/// A source is memory under nothing but index arrays, which the tree reads at its own cursor.
FANCY_MAY_CALL_HOST
template <int First, entered Bodies, class Node, class Use>
FANCY_HD void for_each_source([[maybe_unused]] const Node& node, [[maybe_unused]] const Use& use) {
  if constexpr (plain_gather<Node>) {
    use(node, leaf_number<First>{});
  } else if constexpr (has_index<Node>) {
    detail::for_each_source<First, Bodies>(node.index, use);
  } else if constexpr (has_children<Node>) {
    detail::for_each_source_in<First, Bodies>(node.children, use);
  } else if constexpr (has_several_targets<Node>) {
    detail::for_each_source_in<First, Bodies>(node.parts, use);
  } else if constexpr (has_body<Node> &&
                       (Bodies == entered::all || (Bodies == entered::borders && !indexed<Node>))) {
    detail::for_each_source<First, Bodies>(node.body, use);
  }
}

/// Calls `touch` with the address of lane 0, and the leaf, of each pack of values that a tree reads.
template <int First, class Node, class Cursor, class Touch>
FANCY_HD void for_each_read(const Node& node, const Cursor& cursor, const Touch& touch) {
  // Across rows, a tree is parked only if its borders move nothing.
  constexpr entered bodies = Cursor::mode::indices_are_resolved ? entered::all
                             : Cursor::mode::parks_rows         ? entered::borders
                                                                : entered::none;
  detail::for_each_source<First, bodies>(
      node, [&]<class Source, int Leaf>([[maybe_unused]] const Source& source, leaf_number<Leaf> /*leaf*/) {
        // A pick has a value only while its tree is being evaluated.
        if constexpr (Source::facts.picks == 0 || Cursor::mode::indices_are_resolved) {
          source.template locate<Leaf>(cursor, [&](const auto& where) {
            if (where.active != 0) touch(where[0], Leaf);
          });
        }
      });
}

/// The same for gathers alone, at a CPU's cursor whose turn has not come: a bad index is reported only when
/// it does.
template <int First, class Node, class Mode, int Width, int Leaves, class Touch>
void look_ahead(const Node& node, const run_cursor<Mode, Width, Leaves>& later, const Touch& touch) {
  fault_sink none;
  const auto cursor = [&]<int... Leaf>(std::integer_sequence<int, Leaf...>) {
    return run_cursor<Mode, 1, Leaves>{later.layout, none, 1, {later.first[Leaf]...}};
  }(std::make_integer_sequence<int, Leaves>{});
  detail::for_each_source<First, entered::none>(
      node, [&]<class Source, int Leaf>([[maybe_unused]] const Source& source, leaf_number<Leaf> /*leaf*/) {
        if constexpr (indexed<Source>) {
          source.template locate<Leaf>(cursor, [&](const auto& where) {
            if (where.active != 0) touch(reinterpret_cast<std::uintptr_t>(where[0]), Leaf);
          });
        }
      });
}

struct ask_for_line {
  void operator()(std::uintptr_t place, int /*leaf*/) const {
    detail::ask_for(reinterpret_cast<const void*>(place));
  }
};

}  // namespace fancy::detail
