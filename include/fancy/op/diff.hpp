// Differences between neighbours along an axis.
#pragma once

#include <fancy/node/formula_functions.hpp>
#include <fancy/op/axes.hpp>

namespace fancy {
namespace detail {

/// The source with `order` elements fewer along an axis, from position `start` on.
template <class E>
auto neighbours_at(const E& source, int along, int order, int start) {
  const int64_t length = detail::max_of<int64_t>(source.extent(along) - order, 0);
  auto map = detail::identity_map<E::rank>(source.shape());
  map.start[along] = length > 0 ? start : 0;
  map.connect(along, along, length);
  return detail::remap_settled(source, map);
}

template <class E>
int difference_axis(int64_t axis) {
  static_assert(E::rank > 0, "fancy: diff needs at least one axis");
  static_assert(number<typename E::value_type>, "fancy: diff needs numbers");
  return detail::checked_axis("diff", axis, E::rank);
}

}  // namespace detail

/// Each element less the one before it, from two slices. For bool, whether they differ.
template <detail::operand E>
auto diff(const E& source, axis along = axis{-1}) {
  using T = typename E::value_type;
  return detail::lift(
      [d = detail::difference_axis<E>(along.value)](const auto& x) {
        return detail::apply_in<T>("diff", detail::difference<T>{}, detail::neighbours_at(x, d, 1, 1),
                                   detail::neighbours_at(x, d, 1, 0));
      },
      source);
}

/// The difference taken `n` times, for n up to 8. It holds nine slices whatever n is.
template <detail::operand E>
auto diff(const E& source, detail::exact_int64 n, detail::one_axis axis = -1) {
  using T = typename E::value_type;
  constexpr int limit = detail::max_difference_order;
  if (n < 0 || n > limit)
    detail::throw_shape_error("diff", "the order ", std::int64_t{n}, " is not between 0 and ", limit);
  return detail::lift(
      [order = static_cast<int>(n), d = detail::difference_axis<E>(axis)](const auto& x) {
        return [&]<int... Ks>(std::integer_sequence<int, Ks...>) {
          // The slices past the order repeat its last, so that they reach no further memory.
          return detail::apply_in<T>("diff", detail::repeated_difference<T>{order},
                                     detail::neighbours_at(x, d, order, detail::min_of(Ks, order))...);
        }(std::make_integer_sequence<int, detail::max_difference_order + 1>{});
      },
      source);
}

}  // namespace fancy
