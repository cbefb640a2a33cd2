// Whether two terms of one type are the same: in their addresses, maps and scalars. It errs only toward "no".
#pragma once

#include <fancy/base/invoke.hpp>
#include <fancy/term/term.hpp>

namespace fancy::detail {

struct pending_reduction;

/// Visits a tree, and compares what it is shown with the same bytes of a twin.
struct comparer {
  const void* visited;
  const void* twin;
  bool same = true;

  template <class T>
  void parameter(const T& value) {
    if constexpr (!std::is_empty_v<T>) compare(static_cast<const void*>(&value), sizeof(T));
  }

  template <class Op, class Common>
  void parameter(const in_type<Op, Common>& function) {
    parameter(function.op);
  }

  template <class T>
  void memory(T*& data, int /*leaf*/, role /*use*/, int /*element_bytes*/ = 0) {
    compare(static_cast<const void*>(&data), sizeof(void*));
  }

  void iota(const int64_t& origin, const uint64_t& scale, int /*leaf*/, role /*use*/) {
    parameter(origin);
    parameter(scale);
  }

  void reduction(pending_reduction* const& source, int /*leaf*/) {
    compare(static_cast<const void*>(&source), sizeof(void*));
  }

  template <class Slot>
  void slot(const Slot& slot, int /*body_first*/, int /*body_count*/, int /*index_first*/) {
    parameter(slot.policy);
    parameter(slot.can_miss);
    parameter(slot.extent);
    parameter(slot.step);
  }

  FANCY_OUT_OF_LINE void compare(const void* part, std::size_t bytes) {
    const auto offset = static_cast<const char*>(part) - static_cast<const char*>(visited);
    same = same && ::memcmp(part, static_cast<const char*>(twin) + offset, bytes) == 0;
  }
};

/// Of two nodes of that type, apart from their maps.
template <class Node>
bool same_nodes(void* node, const void* twin) {
  comparer both{node, twin};
  static_cast<Node*>(node)->visit(both, 0, role::value);
  return both.same;
}

template <class Node>
bool same_terms(full_term<Node>& a, const full_term<Node>& b) {
  comparer both{&a, &b};
  both.parameter(a.extents);
  both.parameter(a.maps);
  return both.same && detail::same_nodes<Node>(&a.node, &b.node);
}

}  // namespace fancy::detail
