// Index arithmetic for the caller's own kernels.
#pragma once

#include <fancy/base/ceil_div.hpp>
#include <fancy/base/element.hpp>
#include <fancy/term/integer_list.hpp>

namespace fancy {

/// The row-major position of an element. It does not check.
template <int Rank>
FANCY_HD constexpr std::int64_t ravel_index(const std::type_identity_t<coordinates<Rank>>& position,
                                            const shape<Rank>& extents) {
  std::int64_t flat = 0;
  FANCY_UNROLL
  for (int d = 0; d < Rank; ++d) flat = flat * extents[d] + position[d];
  return flat;
}

template <detail::integer... Extents>
FANCY_HD constexpr std::int64_t ravel_index(
    const std::type_identity_t<coordinates<sizeof...(Extents)>>& position, Extents... extents) {
  return fancy::ravel_index(position, shape<sizeof...(Extents)>(extents...));
}

/// Whether each coordinate is in [0, n).
template <int Rank>
FANCY_HD constexpr bool in_bounds(const std::type_identity_t<coordinates<Rank>>& position,
                                  const shape<Rank>& extents) {
  bool inside = true;
  FANCY_UNROLL
  for (int d = 0; d < Rank; ++d) inside = inside && position[d] >= 0 && position[d] < extents[d];
  return inside;
}

template <detail::integer... Extents>
FANCY_HD constexpr bool in_bounds(const std::type_identity_t<coordinates<sizeof...(Extents)>>& position,
                                  Extents... extents) {
  return fancy::in_bounds(position, shape<sizeof...(Extents)>(extents...));
}

/// The coordinates of a row-major position, which must be below the size. It does not check, and it divides
/// in the arguments' own common type, so 32-bit arguments cost 32-bit divisions.
template <detail::integer I, detail::integer... Extents>
FANCY_HD constexpr coordinates<sizeof...(Extents)> unravel_index(I flat, Extents... extents) {
  using common = std::common_type_t<int, I, Extents...>;
  constexpr int rank = sizeof...(Extents);
  const common each[] = {static_cast<common>(extents)..., 0};
  auto rest = static_cast<common>(flat);
  coordinates<rank> position;
  FANCY_UNROLL
  for (int d = rank - 1; d > 0; --d) {
    position[d] = static_cast<std::int64_t>(rest % each[d]);
    rest /= each[d];
  }
  position[0] = static_cast<std::int64_t>(rest);
  return position;
}

namespace detail {

template <class I, int Rank, std::size_t... Axes>
FANCY_HD constexpr coordinates<Rank> unravel_in(I flat, const shape<Rank>& extents,
                                                std::index_sequence<Axes...> /*axes*/) {
  return fancy::unravel_index(flat, extents[Axes]...);
}

}  // namespace detail

template <detail::integer I, int Rank>
FANCY_HD constexpr coordinates<Rank> unravel_index(I flat, const shape<Rank>& extents) {
  return detail::unravel_in(flat, extents, std::make_index_sequence<Rank>{});
}

// The same three with a shape in braces.

template <std::size_t Rank>
FANCY_HD constexpr std::int64_t ravel_index(const std::type_identity_t<coordinates<Rank>>& position,
                                            const detail::braced_integer (&extents)[Rank]) {
  return fancy::ravel_index(position, detail::as_shape(extents));
}

template <std::size_t Rank>
FANCY_HD constexpr bool in_bounds(const std::type_identity_t<coordinates<Rank>>& position,
                                  const detail::braced_integer (&extents)[Rank]) {
  return fancy::in_bounds(position, detail::as_shape(extents));
}

template <detail::integer I, std::size_t Rank>
FANCY_HD constexpr coordinates<Rank> unravel_index(I flat, const detail::braced_integer (&extents)[Rank]) {
  return fancy::unravel_index(flat, detail::as_shape(extents));
}

}  // namespace fancy
