// Gathers and scatters along an axis that is known only at run time, and the offsets that a subscript names.
#pragma once

#include <fancy/op/assign.hpp>
#include <fancy/op/reshape.hpp>
#include <fancy/view/gather.hpp>

namespace fancy {

/// What fx::offsets gives where an index skips or misses.
inline constexpr std::int64_t no_offset = INT64_MIN;

namespace detail {

template <class E, class Item>
auto take_settled(const E& source, const Item& item, int along) {
  constexpr int index_rank = decltype(item.index)::rank;
  axis_map<E::rank, E::rank - 1 + index_rank> map;
  for (int d = 0; d < E::rank; ++d)
    if (d != along) map.connect(d < along ? d : d - 1 + index_rank, d, source.extent(d));
  for (int d = 0; d < index_rank; ++d) map.extents[along + d] = item.index.extent(d);
  return detail::gather(source, map, bound_index{item, along, along + index_rank});
}

template <class E, class Item>
auto take_along_settled(const E& source, const Item& item, int along) {
  shape<E::rank> others = source.shape();
  others[along] = 1;
  shape<E::rank> result = others;
  if (!detail::broadcast_into(result, item.index.shape()))
    detail::throw_shape_error("take_along_axis", "shapes ", source.shape(), " and ", item.index.shape(),
                              " cannot be broadcast together outside axis ", along);
  return detail::gather(source, detail::broadcast_map(others, result), bound_index{item, along, E::rank});
}

/// Settles its operand as a target, which is what has addresses.
template <class E, class Anchor>
struct offsets_recipe {
  E subscripted;
  Anchor anchor_of;

  template <purpose /*Purpose*/, class Executor>
  auto settle(scheduler<Executor>& work) const {
    return of(detail::lower(detail::settle<purpose::writing>(work, subscripted)));
  }

  template <class Target>
  auto of(const Target& target) const {
    static_assert(addressable<typename Target::node_type>,
                  "fancy: offsets needs a subscript of a view or an array");
    const auto& places = access::term(target);
    return detail::make_expression(detail::addresses_of(places, anchor_of(places.node), no_offset),
                                   access::arrays(target));
  }
};

template <class E, class Anchor>
auto offsets_from(const E& subscripted, const Anchor& anchor_of) {
  const offsets_recipe<E, Anchor> recipe{subscripted, anchor_of};
  if constexpr (is_deferred<E>) {
    return deferred<offsets_recipe<E, Anchor>, int64_t, E::rank, typename E::space>(recipe);
  } else {
    return recipe.of(detail::lower(subscripted));
  }
}

}  // namespace detail

// Each index here may have a policy, and each gather is a target if its source is.

template <detail::operand E, class Index>
auto take(const E& source, const Index& index, detail::one_axis axis) {
  const int along = detail::checked_axis("take", axis, E::rank);
  return detail::lift(
      [along](const auto& x, const auto& item) { return detail::take_settled(x, item, along); }, source,
      detail::qualified(index));
}

/// With no axis, the index counts the source's elements in row-major order.
template <detail::operand E, class Index>
auto take(const E& source, const Index& index) {
  return fancy::take(fancy::ravel(source), index, 0);
}

template <detail::operand E, class Index>
auto take_along_axis(const E& source, const Index& index, detail::one_axis axis = -1) {
  static_assert(decltype(detail::qualified(index).index)::rank == E::rank,
                "fancy: take_along_axis needs an index of the source's rank");
  const int along = detail::checked_axis("take_along_axis", axis, E::rank);
  return detail::lift(
      [along](const auto& x, const auto& item) { return detail::take_along_settled(x, item, along); }, source,
      detail::qualified(index));
}

template <detail::executor Executor, detail::operand Target, class Index, class Value>
void put_along_axis(const Executor& exec, const Target& target, const Index& index, const Value& value,
                    detail::one_axis axis) {
  fancy::assign(exec, fancy::take_along_axis(target, index, axis), value);
}

template <detail::operand Target, class Index, class Value>
void put_along_axis(const Target& target, const Index& index, const Value& value, detail::one_axis axis) {
  fancy::take_along_axis(target, index, axis) = value;
}

/// Writes at row-major positions. The values are taken in row-major order, and repeated if they run out.
template <detail::executor Executor, detail::operand Target, class Index, class Value>
void put(const Executor& exec, const Target& target, const Index& index, const Value& value) {
  if constexpr (detail::rank_of<Value> == 0) {
    fancy::assign(exec, fancy::take(target, index), value);
  } else {
    detail::scheduler work(exec);
    const auto places = detail::settle<detail::purpose::writing>(work, fancy::take(target, index));
    if (const auto values = detail::settle(work, value); values.size() > 0)
      detail::add_statement<detail::reading::anything, Executor>(
          work, "assign", detail::overwrite{}, places,
          fancy::take(values, fancy::wrap(fancy::linear_index(places.shape()))));
    work.submit();
  }
}

template <detail::operand Target, class Index, class Value>
void put(const Target& target, const Index& index, const Value& value) {
  fancy::put(detail::executor_of<Target>(), target, index, value);
}

/// The offsets of the elements that a subscript names, from `origin.data()`. No element is read.
template <detail::operand E, class T, int Rank, class Space>
auto offsets(const E& subscripted, const view<T, Rank, Space>& origin) {
  const T* anchor = origin.data();
  return detail::offsets_from(subscripted, [anchor](const auto& /*target*/) { return anchor; });
}

/// The same from the data() of the view that the index arrays were applied to.
template <detail::operand E>
auto offsets(const E& subscripted) {
  return detail::offsets_from(subscripted, [](const auto& target) { return detail::data_of(target); });
}

}  // namespace fancy
