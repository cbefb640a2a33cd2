// Thrust's pointers and iterators as operands.
#pragma once

#include <thrust/device_ptr.h>
#include <thrust/iterator/iterator_traits.h>
#include <thrust/type_traits/is_contiguous_iterator.h>

#include <fancy/op/generators.hpp>
#include <fancy/view/view.hpp>

namespace fancy {
namespace detail {

/// Thrust's other device systems run on the host.
template <class Iterator, class System = typename thrust::iterator_system<Iterator>::type>
using iterator_space =
    std::conditional_t<std::is_same_v<System, thrust::any_system_tag>, anywhere,
                       std::conditional_t<THRUST_DEVICE_SYSTEM == THRUST_DEVICE_SYSTEM_CUDA &&
                                              std::is_convertible_v<System, thrust::device_system_tag>,
                                          device, host>>;

template <class Iterator>
struct dereference {
  static constexpr bool needs_nvcc = true;

  Iterator first;

  FANCY_MAY_CALL_HOST
  FANCY_HD typename std::iterator_traits<Iterator>::value_type operator()(int64_t position) const {
    return first[position];
  }
};

template <class Iterator>
struct function_space<dereference<Iterator>> : std::type_identity<iterator_space<Iterator>> {};

}  // namespace detail

/// The elements from a random-access iterator, in row-major order. A contiguous iterator gives a view. Any
/// other gives a read-only expression, and the memory behind it must not be what the statement writes.
template <class Iterator, int Rank>
auto view_of(Iterator first, const shape<Rank>& extents) {
  if constexpr (thrust::is_contiguous_iterator_v<Iterator>) {
    auto* data = thrust::raw_pointer_cast(&*first);
    return view<std::remove_pointer_t<decltype(data)>, Rank, detail::iterator_space<Iterator>>(data, extents);
  } else {
    return fancy::map(detail::dereference<Iterator>{first}, fancy::linear_index(extents));
  }
}

template <class Iterator, detail::integer Count>
auto view_of(Iterator first, Count count) {
  return fancy::view_of(first, shape{count});
}

template <class Iterator, std::size_t Rank>
  requires(Rank > 1)
auto view_of(Iterator first, const detail::braced_integer (&extents)[Rank]) {
  return fancy::view_of(first, detail::as_shape(extents));
}

template <class Iterator, detail::integer_container Extents>
  requires(!detail::is_shape<Extents>)
auto view_of(Iterator first, const Extents& extents) {
  return fancy::view_of(first, detail::as_shape(extents));
}

template <class Iterator>
auto view_of(Iterator first, Iterator last) {
  return fancy::view_of(first, shape{last - first});
}

template <class T, class... Layout>
auto device_view(thrust::device_ptr<T> data, const Layout&... layout) {
  return fancy::device_view(data.get(), layout...);
}

template <class T, std::size_t Rank>
auto device_view(thrust::device_ptr<T> data, const detail::braced_integer (&extents)[Rank]) {
  return fancy::device_view(data.get(), extents);
}

}  // namespace fancy
