// Binding index arrays to axes of an expression: the one step behind every gather and scatter.
#pragma once

#include <fancy/host/scalar.hpp>
#include <fancy/node/bind.hpp>
#include <fancy/view/deferred.hpp>
#include <fancy/view/expression.hpp>
#include <fancy/view/items.hpp>

namespace fancy::detail {

/// A policy fitted to an axis of elements of type T.
template <class T, class Policy>
auto fitted(const Policy& policy, [[maybe_unused]] int64_t extent) {
  if constexpr (requires { typename Policy::wrapped; }) {
    return policy.on_axis(extent, detail::fitted<T, typename Policy::wrapped>(policy, extent));
  } else if constexpr (fills_misses<Policy>) {
    return fill_policy<T>{{}, detail::scalar_as<T>(policy.fill)};
  } else if constexpr (std::is_same_v<Policy, wrap_policy>) {
    return wrap_policy{divider<uint64_t>(detail::max_of<int64_t>(extent, 1))};
  } else {
    return policy;
  }
}

/// An index for the source's axis `axis`, whose own last axis lies just before the result's axis `end`.
/// An idle one must be all zeros: it only keeps the tree's type the same whether or not an axis needs it.
template <class Qualified>
struct bound_index {
  Qualified item;
  int axis;
  int end;
  bool idle = false;
  int padding = 0;  // leading axes that errors do not count
};

template <class Qualified, class... Rest>
bound_index(Qualified, Rest...) -> bound_index<Qualified>;

template <class Body, int Rank, class Index, class Policy, bool Unique>
auto make_slot(const term<Body, Rank>& source,
               const bound_index<qualified_index<Index, Policy, Unique>>& bound) {
  const int64_t extent = bound.idle ? 1 : source.extents[bound.axis];
  auto policy = detail::fitted<typename Body::value_type>(bound.item.policy, extent);
  slot<typename lowered<Index>::node_type, decltype(policy), Unique, leaves_of<Body>> result{
      access::term(detail::lower(bound.item.index)).node,
      policy,
      !bound.idle && detail::can_miss<value_of<Index>, Policy>(extent),
      bound.axis - bound.padding,
      extent,
      {}};
  if (!bound.idle)
    for (int leaf = 0; leaf < source.leaves; ++leaf) result.step[leaf] = source.maps[leaf].step[bound.axis];
  return result;
}

/// The source seen through `map`, which leaves the indexed axes at 0, and moved along them by the indices.
/// Nothing here may be deferred.
template <class E, int From, int To, class... Indices>
FANCY_OUT_OF_LINE auto gather(const E& source, const axis_map<From, To>& map,
                              const bound_index<Indices>&... indices) {
  const auto e = detail::lower(source);
  require_one_space<space_of<E>, space_of<decltype(Indices::index)>...>();
  detail::checked_shape("subscript", map.extents);
  const auto& body = access::term(e);
  const bind<typename lowered<E>::node_type, decltype(detail::make_slot(body, indices))...> node{
      body.node, detail::tuple_of(detail::make_slot(body, indices)...)};
  const auto aligned = [&](const auto& bound) {
    return access::term(detail::lower(bound.item.index))
        .remapped(detail::broadcast_map(bound.item.index.shape(), map.extents, bound.end));
  };
  return detail::make_expression(
      detail::assemble(node, map.extents, body.remapped(map), aligned(indices)...),
      detail::join(access::arrays(e), access::arrays(detail::lower(indices.item.index))...));
}

/// A gather with the index `index_for(d)`, a bound_index, on every axis d of the source.
template <class E, int From, int To, class IndexFor>
auto gather_every_axis(const E& source, const axis_map<From, To>& map, const IndexFor& index_for) {
  return [&]<std::size_t... Axes>(std::index_sequence<Axes...>) {
    return detail::gather(source, map, index_for(static_cast<int>(Axes))...);
  }(std::make_index_sequence<From>{});
}

}  // namespace fancy::detail
