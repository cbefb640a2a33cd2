// Trees that only move elements. Once a piece of one is resolved, it is a stretch of memory or one value.
#pragma once

#include <fancy/node/bind.hpp>
#include <fancy/node/bordered.hpp>
#include <fancy/node/functions.hpp>
#include <fancy/node/mapped.hpp>
#include <fancy/node/position_functions.hpp>

namespace fancy::detail {

template <class T>
struct source_line {
  const T* first;
  int64_t step;
};

/// `find<First>(node, cursor)` takes a resolved cursor.
template <class Node>
struct copy_source {
  static constexpr bool exists = false;
};

template <class T, class Space>
struct copy_source<memory<T, Space>> {
  /// A bool's byte may have to become 1.
  static constexpr bool exists = !std::is_same_v<std::remove_const_t<T>, bool>;

  template <int First, class Cursor>
  static FANCY_HD source_line<std::remove_const_t<T>> find(const memory<T, Space>& node, const Cursor& at) {
    return {node.data + detail::widen(at.first[First]), detail::widen(at.layout.step[First])};
  }
};

template <class Body, class... Slots>
struct copy_source<bind<Body, Slots...>> {
  static constexpr bool exists = copy_source<Body>::exists;

  template <int First, class Cursor>
  static FANCY_HD auto find(const bind<Body, Slots...>& node, const Cursor& at) {
    return copy_source<Body>::template find<First>(node.body, at);
  }
};

template <class Body, int Count, bool Corrects>
struct copy_source<bordered<Body, Count, Corrects>> {
  static constexpr bool exists = copy_source<Body>::exists;

  template <int First, class Cursor>
  static FANCY_HD source_line<typename Body::value_type> find(const bordered<Body, Count, Corrects>& node,
                                                              const Cursor& at) {
    if (node.template piece_is_missed<First>(at)) return {&node.fill, 0};
    return copy_source<Body>::template find<First>(node.body, at);
  }
};

/// A cast that changes nothing is how a view is made read-only.
template <class T, class Child>
struct copy_source<mapped<cast_to<T>, Child>> {
  static constexpr bool exists = copy_source<Child>::exists && std::is_same_v<typename Child::value_type, T>;

  template <int First, class Cursor>
  static FANCY_HD source_line<T> find(const mapped<cast_to<T>, Child>& node, const Cursor& at) {
    return copy_source<Child>::template find<First>(detail::part<0>(node.children), at);
  }
};

/// A concatenation.
template <class T, class... Bodies>
struct copy_source<mapped<only_part<T>, bordered<Bodies, 1, false>...>> {
  static constexpr bool exists =
      ((copy_source<Bodies>::exists && std::is_same_v<typename Bodies::value_type, T>) && ...);

  template <int First, std::size_t K = 0, class Node, class Cursor>
  static FANCY_HD source_line<T> find(const Node& node, const Cursor& at) {
    const auto& one = detail::part<K>(node.children);
    using body = type_at<K, Bodies...>;
    if constexpr (K + 1 < sizeof...(Bodies)) {
      if (one.template piece_is_missed<First>(at)) return find<First + leaves_of<body> + 1, K + 1>(node, at);
    }
    return copy_source<body>::template find<First>(one.body, at);
  }
};

}  // namespace fancy::detail
