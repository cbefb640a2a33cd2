// What the caller can say about an index: what to do when it is out of range, and promises.
#pragma once

#include <fancy/node/policy.hpp>
#include <fancy/view/items.hpp>

namespace fancy {

namespace detail {

template <class Policy, class Index, class Old, bool Unique>
auto with_policy(const qualified_index<Index, Old, Unique>& item, const Policy& policy) {
  static_assert(std::is_same_v<Old, checked_policy>, "fancy: an index can have only one policy");
  return qualified_index<Index, Policy, Unique>{item.index, policy};
}

}  // namespace detail

/// Promises that the index is in [0, n), so it is neither wrapped nor checked.
template <class Index>
auto unchecked(const Index& index) {
  return detail::with_policy(detail::qualified(index), detail::unchecked_policy{});
}

/// Promises that the whole subscript names no element twice, so that `+=` is one launch.
template <class Index>
auto assume_unique(const Index& index) {
  const auto item = detail::qualified(index);
  return detail::qualified_index<decltype(item.index), decltype(item.policy), true>{item.index, item.policy};
}

/// Sends every index below 0 to 0, and every index from n on to n - 1.
template <class Index>
auto clip(const Index& index) {
  return detail::with_policy(detail::qualified(index), detail::clip_policy{});
}

/// Takes the index modulo n.
template <class Index>
auto wrap(const Index& index) {
  return detail::with_policy(detail::qualified(index), detail::wrap_policy{});
}

/// Drops a write, and reads zero, where the index is outside [0, n).
template <class Index>
auto or_skip(const Index& index) {
  return detail::with_policy(detail::qualified(index), detail::skip_policy{});
}

/// Drops a write, and reads the scalar `value`, where the index is outside [0, n).
template <class Index, class Scalar>
auto or_fill(const Index& index, const Scalar& value) {
  static_assert(!detail::operand<Scalar>, "fancy: the value of or_fill must be a scalar");
  return detail::with_policy(detail::qualified(index), detail::fill_policy<Scalar>{{}, value});
}

}  // namespace fancy
