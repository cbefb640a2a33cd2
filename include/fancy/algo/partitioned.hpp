// A partitioned index, for taking single elements at random from a source far larger than the cache.
//
// Each such read costs a whole DRAM access. Going through the source region by region makes them cache hits,
// and putting the results back in order reads only as many sequential streams as there are regions.
#pragma once

#include <fancy/algo/index_positions.hpp>
#include <fancy/algo/sorted_keys.hpp>
#include <fancy/op/take.hpp>
#include <fancy/plan/reuse.hpp>

namespace fancy {
namespace detail {

template <int Rank, class Space, class Policy>
struct partitioned_index {
  array<uint32_t, 1, Space> grouped;    // the positions, region by region
  array<uint32_t, Rank, Space> places;  // where each went in `grouped`
  int64_t extent;
  Policy policy;  // for `grouped`, which holds the extent where the index skipped
};

template <class E, int Rank, class Space, class Policy>
struct partitioned_take {
  E source;
  partitioned_index<Rank, Space, Policy> index;
  uint64_t name = detail::new_name();

  template <purpose Purpose, class Executor>
  auto settle(scheduler<Executor>& work) const {
    static_assert(Purpose == purpose::reading, "fancy: cannot write through a partitioned index");
    const auto by_region = detail::once_by_name(work, name, [&] {
      const auto elements = fancy::ravel(detail::settle(work, source));
      if (elements.size() != index.extent)
        detail::throw_shape_error("take", "an index partitioned for ", index.extent, " elements is used on ",
                                  elements.size());
      const auto gathered =
          detail::lower(elements(detail::with_policy(detail::qualified(index.grouped), index.policy)));
      const auto result = detail::scratch_view<typename E::value_type>(work, gathered.shape());
      work.begin_operation("take", gathered.shape(), access::arrays(gathered));
      detail::add_fill<kernel_set::one_axis>(work, "gather region by region", result, gathered);
      return result;
    });
    return by_region(fancy::unchecked(index.places));
  }
};

}  // namespace detail

/// Groups an index into `extent` elements of type T by region, once, for `fx::take(source, partitioned)`.
/// The index may have a policy. Its size and the extent must each be below 2^32. It is a copy, and it is
/// checked here, with a wait.
template <class T, detail::executor Executor, class Index>
auto partition_index(const Executor& executor, const Index& index, detail::exact_int64 axis_extent) {
  const std::int64_t extent = axis_extent;
  using space = typename Executor::space;
  const auto& exec = executor.plain();
  detail::scheduler work(exec);
  const auto item = detail::settle(work, detail::qualified(index));
  const auto& settled = item.index;
  constexpr int rank = decltype(item.index)::rank;
  if (extent < 0 || extent > UINT32_MAX || settled.size() > UINT32_MAX)
    detail::throw_shape_error("partition_index", "the extent ", extent, " and the index's size ",
                              settled.size(), " must be in [0, 2^32)");
  const array<std::uint32_t, rank, space> places(exec, settled.shape());
  const array<std::uint32_t, 1, space> grouped(exec, settled.size());
  work.begin_operation("partition_index", settled.shape(), detail::access::arrays(detail::lower(settled)));
  const auto fill = [&](const char* purpose, const auto& target, const auto& value) {
    detail::add_fill<detail::kernel_set::one_axis>(work, purpose, target, value);
    return target;
  };
  const auto column = [&] { return detail::scratch_view<std::int64_t>(work, grouped.shape()); };
  const auto positions =
      fill("read the indices", column(),
           detail::positions_on_axis(detail::with_index(item, fancy::ravel(settled)), extent));
  // A region that stays in the L2 of any recent GPU.
  constexpr std::int64_t region = detail::max_of<std::int64_t>((8 << 20) / sizeof(T), 1);
  const auto regions = fill("make the keys", column(), positions / region);
  const detail::sorted_keys sorted =
      detail::add_sort(work, regions.data(), regions.size(), detail::bits_to_hold(extent / region));
  const auto order = fancy::unchecked(view<std::int64_t, 1, space>(sorted.order, regions.shape()));
  fill("write", view<std::uint32_t, 1, space>(places.data(), grouped.shape())(fancy::assume_unique(order)),
       fancy::arange(regions.size()));
  fill("write", grouped, positions(order));
  work.add_read(nullptr, nullptr, 0);
  work.submit();
  if constexpr (decltype(item.policy)::miss == detail::on_miss::skip) {
    const auto policy = detail::policy_for_misses(item.policy);
    return detail::partitioned_index<rank, space, std::remove_const_t<decltype(policy)>>{grouped, places,
                                                                                         extent, policy};
  } else {
    return detail::partitioned_index<rank, space, detail::unchecked_policy>{grouped, places, extent, {}};
  }
}

template <class T, class Index>
auto partition_index(const Index& index, detail::exact_int64 extent) {
  return fancy::partition_index<T>(detail::executor_of<decltype(detail::qualified(index).index)>(), index,
                                   extent);
}

/// The same elements as a take through the original index, in two launches.
template <detail::operand E, int Rank, class Space, class Policy>
auto take(const E& source, const detail::partitioned_index<Rank, Space, Policy>& index) {
  detail::require_one_space<typename E::space, Space>();
  return deferred<detail::partitioned_take<E, Rank, Space, Policy>, typename E::value_type, Rank, Space>(
      {source, index});
}

}  // namespace fancy
