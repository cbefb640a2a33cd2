// An operand cut into equal parts along an axis: split and unstack. The parts of a view are views.
#pragma once

#include <array>

#include <fancy/op/axes.hpp>

namespace fancy {
namespace detail {

template <class E>
auto section(const E& source, int along, int64_t k, int64_t count) {
  return detail::remap(source, [=](const shape<E::rank>& extents) {
    if (extents[along] % count != 0)
      detail::throw_shape_error("split", "axis ", along, " of shape ", extents, " does not divide into ",
                                count, " equal parts");
    const int64_t length = extents[along] / count;
    auto map = detail::identity_map<E::rank>(extents);
    map.start[along] = k * length;
    map.connect(along, along, length);
    return map;
  });
}

template <class E>
auto layer(const E& source, int along, int64_t k, int64_t count) {
  return detail::remap(source, [=](const shape<E::rank>& extents) {
    if (extents[along] != count)
      detail::throw_shape_error("unstack", "axis ", along, " of shape ", extents, " has extent ",
                                extents[along], ", not ", count);
    axis_map<E::rank, E::rank - 1> map;
    map.start[along] = k;
    for (int d = 0; d < E::rank; ++d)
      if (d != along) map.connect(d - (d > along), d, extents[d]);
    return map;
  });
}

template <int Count, class Part>
auto each_part(const Part& part_at_position) {
  static_assert(Count > 0, "fancy: split and unstack need at least one part");
  return [&]<std::size_t... Ks>(std::index_sequence<Ks...>) {
    return std::array<decltype(part_at_position(0)), sizeof...(Ks)>{part_at_position(Ks)...};
  }(std::make_index_sequence<detail::largest(Count)>{});
}

}  // namespace detail

/// `Count` parts of one length: `auto [q, k, v] = split<3>(qkv, -1)`. They are targets if the source is.
template <int Count, detail::operand E>
auto split(const E& source, detail::one_axis axis = 0) {
  static_assert(E::rank > 0, "fancy: split needs at least one axis");
  const int along = detail::checked_axis("split", axis, E::rank);
  return detail::each_part<Count>([&](std::int64_t k) { return detail::section(source, along, k, Count); });
}

/// The source at each of the `Count` positions of an axis: `auto [r, g, b] = unstack<3>(image, -1)`.
template <int Count, detail::operand E>
auto unstack(const E& source, detail::one_axis axis = 0) {
  static_assert(E::rank > 0, "fancy: unstack needs at least one axis");
  const int along = detail::checked_axis("unstack", axis, E::rank);
  return detail::each_part<Count>([&](std::int64_t k) { return detail::layer(source, along, k, Count); });
}

}  // namespace fancy
