// An index evaluated once, under its own policy, for the algorithms that sort it.
#pragma once

#include <fancy/op/evaluate.hpp>
#include <fancy/op/generators.hpp>
#include <fancy/op/operators.hpp>
#include <fancy/view/policies.hpp>

namespace fancy::detail {

/// What is left of a policy for positions that it has been applied to: only what a miss reads.
template <class Policy>
auto policy_for_misses(const Policy& policy) {
  if constexpr (fills_misses<Policy>) {
    return fill_policy<decltype(policy.fill)>{{}, policy.fill};
  } else {
    return skip_policy{};
  }
}

/// The position that each element of an index names on an axis, or `extent` where it skips or misses.
template <class Index, class Policy, bool Unique>
auto positions_on_axis(const qualified_index<Index, Policy, Unique>& item, int64_t extent) {
  if constexpr (Policy::miss == on_miss::skip) {
    return fancy::arange(extent)(fancy::or_fill(item.index, extent));
  } else {
    // Counting down makes the zero that a bad index reads into `extent`.
    return extent - fancy::arange(extent, 0, -1)(item);
  }
}

}  // namespace fancy::detail
