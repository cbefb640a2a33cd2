// Gathers along an axis that is known only at run time.
#pragma once

#include <fancy/view/gather.hpp>
#include <fancy/view/items.hpp>

namespace fancy {

/// NumPy's take_along_axis. The index may have a policy, and the result is a target if the source is.
template <detail::operand E, class Index>
auto take_along_axis(const E& source, const Index& index, std::int64_t axis = -1) {
  constexpr int rank = E::rank;
  const auto item = detail::qualified(index);
  static_assert(decltype(item.index)::rank == rank,
                "fancy: take_along_axis needs an index of the source's rank");
  const int along = detail::checked_axis("take_along_axis", axis, rank);
  const shape<rank> extents = source.shape();
  shape<rank> others = extents;
  others[along] = 1;
  shape<rank> result = others;
  if (!detail::broadcast_into(result, item.index.shape()))
    detail::throw_shape_error("take_along_axis", "shapes ", extents, " and ", item.index.shape(),
                              " cannot be broadcast together outside axis ", along);
  return detail::gather(source, detail::broadcast_map(others, result),
                        detail::bound_index{item, along, rank});
}

}  // namespace fancy
