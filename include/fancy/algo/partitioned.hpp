// A partitioned index, for taking single elements at random from a source far larger than the cache.
//
// Each such read costs a whole DRAM access. Going through the source region by region makes them cache hits,
// and putting the results back in order reads only as many sequential streams as there are regions.
#pragma once

#include <fancy/algo/sorted_keys.hpp>
#include <fancy/op/evaluate.hpp>
#include <fancy/op/operators.hpp>
#include <fancy/op/take.hpp>

namespace fancy {
namespace detail {

template <int Rank, class Space>
struct partitioned_index {
  array<uint32_t, 1, Space> grouped;    // the positions, region by region
  array<uint32_t, Rank, Space> places;  // where each went in `grouped`
  int64_t extent;
};

template <class E, int Rank, class Space>
struct partitioned_take {
  E source;
  partitioned_index<Rank, Space> index;

  template <purpose Purpose, class Executor>
  auto settle(const Executor& exec) const {
    static_assert(Purpose == purpose::reading, "fancy: cannot write through a partitioned index");
    const auto elements = ravel(detail::settle(exec, source));
    if (elements.size() != index.extent)
      throw_shape_error("take", "an index partitioned for ", index.extent, " elements is used on ",
                        elements.size());
    return eval(exec, elements(unchecked(index.grouped)))(unchecked(index.places));
  }
};

}  // namespace detail

/// Groups an index into `extent` elements of type T by region, once, for `fx::take(source, partitioned)`.
/// The index and the extent must each be below 2^32. It is a copy, and it is checked here, with a wait.
template <class T, detail::executor Executor, detail::operand Index>
auto partition_index(const Executor& executor, const Index& index, std::int64_t extent) {
  using space = typename Executor::space;
  const auto& exec = executor.plain();
  const auto settled = detail::settle(exec, index);
  if (extent < 0 || extent > UINT32_MAX || settled.size() > UINT32_MAX)
    detail::throw_shape_error("partition_index", "the extent ", extent, " and the index's size ",
                              settled.size(), " must be in [0, 2^32)");
  const auto positions = eval(exec, arange(extent)(ravel(settled)));
  sync(exec);
  // A region that stays in the L2 of any recent GPU.
  constexpr std::int64_t region = detail::greater_of<std::int64_t>((8 << 20) / sizeof(T), 1);
  const auto regions = eval(exec, positions / region);
  const detail::sorted_keys<space> sorted(exec, regions.data(), regions.size(),
                                          detail::bits_to_hold(extent / region));
  const auto order = unchecked(view<const std::int64_t, 1, space>(sorted.order.data(), regions.shape()));
  const array<std::uint32_t, Index::rank, space> places(exec, settled.shape());
  assign(exec, ravel(places)(assume_unique(order)), arange(regions.size()));
  const auto grouped = eval(exec, astype<std::uint32_t>(positions(order)));
  sync(exec);
  return detail::partitioned_index<Index::rank, space>{grouped, places, extent};
}

template <class T, detail::operand Index>
auto partition_index(const Index& index, std::int64_t extent) {
  return partition_index<T>(detail::executor_of<Index>(), index, extent);
}

/// The same elements as a take through the original index, in two launches.
template <detail::operand E, int Rank, class Space>
auto take(const E& source, const detail::partitioned_index<Rank, Space>& index) {
  detail::require_one_space<typename E::space, Space>();
  return deferred<detail::partitioned_take<E, Rank, Space>, typename E::value_type, Rank, Space>(
      {source, index});
}

}  // namespace fancy
