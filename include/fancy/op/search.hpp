// searchsorted: lazy positions in a sorted table.
#pragma once

#include <fancy/node/searched.hpp>
#include <fancy/op/generators.hpp>

namespace fancy {

/// Whether a position is before the entries that equal the value, or after them.
enum class side : std::uint8_t { left, right };

namespace detail {

template <class T, class Real>
concept rounded_by = integer<T> && real_number<Real> && sizeof(T) >= sizeof(Real);

/// As in NumPy, an integer meets a float in a type that holds it, where there is one.
template <class A, class B, class Promoted = promoted<A, B>>
using compared_as = std::conditional_t<rounded_by<A, Promoted> || rounded_by<B, Promoted>, double, Promoted>;

/// Both are settled.
template <class Result, class Table, class Needles>
auto search_settled(const Table& unlowered, const Needles& unconverted, side where) {
  using common = compared_as<value_of<Table>, value_of<Needles>>;
  static_assert(sortable<common>, "fancy: only bool, integers and floats can be searched for");
  require_one_space<typename Table::space, typename Needles::space>();
  const auto table = detail::lower(unlowered);
  const auto needles = detail::lower(detail::converted<common>(unconverted));
  const auto& entries = access::term(table);
  const auto& sought = access::term(needles);
  using node = searched<typename decltype(table)::node_type, typename decltype(needles)::node_type, Result>;
  term<node, Needles::rank> result{
      {entries.node, sought.node, {{}, false, table.extent(0), {}}, where == side::right},
      sought.extents,
      {}};
  for (int leaf = 0; leaf < entries.leaves; ++leaf) {
    result.node.axis.step[leaf] = entries.maps[leaf].step[0];
    result.maps[leaf].base = entries.maps[leaf].base;
  }
  for (int leaf = 0; leaf < sought.leaves; ++leaf) result.maps[entries.leaves + leaf] = sought.maps[leaf];
  return detail::make_expression(result, detail::join(access::arrays(table), access::arrays(needles)));
}

/// A search has no statement's reductions run within it.
template <class Result, class Table, class Needles>
struct search_recipe {
  Table table;
  Needles needles;
  side where;

  template <purpose Purpose, class Executor>
  auto settle(scheduler<Executor>& work) const {
    return detail::search_settled<Result>(detail::settle(work, table), detail::settle(work, needles), where);
  }
};

template <class Result, class Table, class Needles>
auto search(const Table& table, const Needles& needles, side where) {
  if constexpr (!operand<Needles>) {
    // As in NumPy, a float is not rounded to the table's type.
    using type =
        std::conditional_t<integer<Needles> && std::is_same_v<value_of<Table>, uint64_t>, uint64_t, Needles>;
    return detail::search<Result>(table, fancy::scalar(detail::scalar_as<type>(needles)), where);
  } else if constexpr (is_deferred<Table> || is_deferred<Needles>) {
    using recipe = search_recipe<Result, Table, Needles>;
    return deferred<recipe, Result, Needles::rank,
                    common_space<typename Table::space, typename Needles::space>>(
        recipe{table, needles, where});
  } else {
    return detail::search_settled<Result>(table, needles, where);
  }
}

}  // namespace detail

/// Where each value would go in `sorted`, whose NaNs come last. If that is not sorted, they are still in
/// range.
template <detail::operand Table, class Values>
auto searchsorted(const Table& sorted, const Values& values, side where = side::left) {
  if constexpr (Table::rank == 1) {
    return detail::search<std::int64_t>(sorted, values, where);
  } else {
    detail::throw_shape_error("searchsorted", "the table must have one axis, but its shape is ",
                              sorted.shape());
    return fancy::searchsorted(fancy::full<typename Table::value_type>(0, 0), values);
  }
}

}  // namespace fancy
