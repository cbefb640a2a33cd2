// Views as cuda::std::mdspan. The other direction is fx::view_of.
#pragma once

#include <cuda/std/array>
#include <cuda/std/mdspan>

#include <fancy/op/assign.hpp>
#include <fancy/view/keeping.hpp>

namespace fancy {

/// mdspan's layout_stride holds only positive strides under which no two elements share a place.
template <class T, int Rank, class Space>
auto to_mdspan(const view<T, Rank, Space>& source) {
  namespace cuda_std = ::cuda::std;
  const detail::surveyed layout(detail::at_own_full_rank(detail::lower(source)));
  bool holds = detail::is_one_to_one(layout, 0);
  cuda_std::array<std::int64_t, Rank> extents{};
  cuda_std::array<std::int64_t, Rank> steps{};
  std::int64_t span = 1;
  for (int d = 0; d < Rank; ++d)
    span = detail::max_of(span, source.extent(d) > 1 ? source.extent(d) * source.stride(d) : 1);
  for (int d = 0; d < Rank; ++d) {
    extents[d] = source.extent(d);
    // A stride that is never used may be anything here, but not there.
    steps[d] = source.size() == 0 ? detail::row_major(source.shape())[d]
               : extents[d] == 1  ? span
                                  : source.stride(d);
    holds = holds && steps[d] > 0;
  }
  // Its rule is stricter than that: each stride must cover the whole of every smaller one's axis.
  for (int a = 0; a < Rank; ++a)
    for (int b = 0; b < Rank; ++b)
      holds =
          holds && (a == b || extents[a] == 1 || steps[a] > steps[b] || steps[b] >= steps[a] * extents[a]);
  if (!holds && source.size() > 0)
    detail::throw_shape_error("to_mdspan", "mdspan cannot hold the strides ", source.strides(), " of shape ",
                              source.shape(),
                              ": they must be positive and must not interleave; copy with fx::eval");
  using extents_type = cuda_std::dextents<std::int64_t, Rank>;
  return cuda_std::mdspan<T, extents_type, cuda_std::layout_stride>(source.data(),
                                                                    {extents_type(extents), steps});
}

/// The mdspan of a temporary array keeps it alive.
template <class T, int Rank, class Space>
auto to_mdspan(array<T, Rank, Space>&& temporary) {
  const auto elements = fancy::to_mdspan(std::as_const(temporary));
  return detail::keeping<std::remove_const_t<decltype(elements)>>(elements,
                                                                  detail::access::arrays(temporary).each[0]);
}

}  // namespace fancy
