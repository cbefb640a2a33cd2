// A tree's load in two halves. A thread stalls at the first use of what it has loaded, so to have several
// packs in flight it must fetch them all before it computes with any.
#pragma once

#include <fancy/node/mapped.hpp>

namespace fancy::detail {

template <int First, class Node, class Cursor>
FANCY_HD auto fetch(const Node& node, const Cursor& cursor) {
  return node.template load<First>(cursor);
}

template <class Node, class Cursor, class Fetched>
FANCY_HD auto computed(const Node& /*node*/, const Cursor& /*cursor*/, const Fetched& fetched) {
  return fetched;
}

template <int First, class F, class... Children, class Cursor>
FANCY_HD auto fetch(const mapped<F, Children...>& node, const Cursor& cursor);
template <class F, class... Children, class Cursor, class Fetched>
FANCY_HD auto computed(const mapped<F, Children...>& node, const Cursor& cursor, const Fetched& fetched);

template <int First, std::size_t... Ks, class... Children, class Cursor>
FANCY_HD auto fetch_each(
    [[maybe_unused]] const tuple_parts<std::index_sequence<Ks...>, Children...>& children,
    [[maybe_unused]] const Cursor& cursor) {
  return subtrees<decltype(detail::fetch<First + sum_of_first<Ks, leaves_of<Children>...>>(
      detail::part<Ks>(children), cursor))...>{
      {detail::fetch<First + sum_of_first<Ks, leaves_of<Children>...>>(detail::part<Ks>(children),
                                                                       cursor)}...};
}

template <class Node, class Cursor, std::size_t... Ks, class... Parts>
FANCY_HD auto compute_each(
    const Node& node, const Cursor& cursor,
    [[maybe_unused]] const tuple_parts<std::index_sequence<Ks...>, Parts...>& fetched) {
  return detail::apply_to_lanes<typename Node::value_type, Cursor::mode::on_device, Cursor::width>(
      node.function, cursor.active,
      detail::computed(detail::part<Ks>(node.children), cursor, detail::part<Ks>(fetched))...);
}

template <int First, class F, class... Children, class Cursor>
FANCY_HD auto fetch(const mapped<F, Children...>& node, const Cursor& cursor) {
  return detail::fetch_each<First>(node.children, cursor);
}

template <class F, class... Children, class Cursor, class Fetched>
FANCY_HD auto computed(const mapped<F, Children...>& node, const Cursor& cursor, const Fetched& fetched) {
  return detail::compute_each(node, cursor, fetched);
}

}  // namespace fancy::detail
