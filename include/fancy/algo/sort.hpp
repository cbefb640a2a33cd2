// sort, argsort, topk and cumsum, which make arrays.
#pragma once

#include <fancy/algo/grouped.hpp>
#include <fancy/algo/scan.hpp>
#include <fancy/algo/sort_steps.hpp>
#include <fancy/op/algorithms.hpp>

namespace fancy {
namespace detail {

/// Fills row-major `values` and `positions`, of which either may be null, with the start of each sorted line.
template <sort_result Result, class Executor, class E, class T>
void add_sorted(scheduler<Executor>& work, const E& source, int axis, const shape<E::rank>& results,
                sort_order order, T* values, int64_t* positions, int group_bits = 0) {
  static_assert(sortable<T>, "fancy: only bool, integers and floats can be sorted");
  if constexpr (sortable<T>) {
    const auto operand = detail::at_own_full_rank(source);
    if (detail::element_count(results) == 0) return;
    sort_steps<Result, Executor, typename decltype(operand)::node_type>(
        work, operand, max_rank - E::rank + axis, detail::at_full_rank(results), order == descending, values,
        positions, group_bits)
        .add();
  }
}

template <operand E>
struct sorting<E> {
  using T = typename E::value_type;

  template <ordering_kind Kind, class Executor>
  static auto along(const Executor& exec, const E& source, int axis, sort_order order = ascending) {
    if constexpr (Kind == ordering_kind::cumsum) {
      return fancy::cumulative_sum(exec, source, axis);
    } else {
      scheduler work(exec.plain());
      return sorted<Kind>(exec, work, detail::lower(detail::settle(work, source)), axis, order, 0);
    }
  }

  template <ordering_kind Kind, class Executor, class Groups>
  static auto within(const Executor& exec, const E& source, const Groups& rows, sort_order order) {
    static_assert(is_deferred<Groups>,
                  "fancy: a sort needs segments; a prepared index serves only for reductions");
    scheduler work(exec.plain());
    const auto values = detail::lower(detail::settle(work, source));
    detail::require_total(name_of(Kind), values.shape(), groups_traits<Groups>::total(rows));
    const auto ids = detail::as_leading_axis<E::rank>(detail::settle(work, rows));
    return sorted<Kind>(exec, work, fancy::map(with_group{}, values, ids), 0, order,
                        detail::bits_to_count(rows.count()));
  }

 private:
  static const char* name_of(ordering_kind kind) { return kind == ordering_kind::sort ? "sort" : "argsort"; }

  template <ordering_kind Kind, class Executor, class Work, class Source>
  static auto sorted(const Executor& exec, Work& work, const Source& source, int axis, sort_order order,
                     int group_bits) {
    constexpr bool gives_values = Kind == ordering_kind::sort;
    const array<std::conditional_t<gives_values, T, int64_t>, E::rank, typename Executor::space> result(
        work.exec, source.shape());
    work.begin_operation(name_of(Kind), source.shape(), access::arrays(source), access::arrays(result));
    if constexpr (gives_values) {
      detail::add_sorted<sort_result::values>(work, source, axis, source.shape(), order, result.data(),
                                              nullptr, group_bits);
    } else {
      detail::add_sorted<sort_result::positions>(work, source, axis, source.shape(), order,
                                                 static_cast<T*>(nullptr), result.data(), group_bits);
    }
    work.submit();
    return detail::published(exec, result);
  }
};

}  // namespace detail

template <class T, int Rank, class Space>
struct topk_result {
  array<T, Rank, Space> values;
  array<std::int64_t, Rank, Space> indices;
};

/// The first `k` of a stable sort along an axis, and their positions.
template <detail::executor Executor, detail::operand E>
auto topk(const Executor& exec, const E& source, detail::exact_int64 k, detail::one_axis axis = -1,
          sort_order order = descending) {
  using space = typename Executor::space;
  detail::require_executor_for<Executor, typename E::space>();
  const int along = detail::checked_axis("topk", axis, E::rank);
  detail::scheduler work(exec.plain());
  const auto lines = detail::lower(detail::settle(work, source));
  shape<E::rank> extents = lines.shape();
  if (k < 0 || k > extents[along])
    detail::throw_shape_error("topk", "k is ", std::int64_t{k}, ", but axis ", along, " of shape ", extents,
                              " has ", extents[along], " elements");
  extents[along] = k;
  const array<typename E::value_type, E::rank, space> values(work.exec, extents);
  const array<std::int64_t, E::rank, space> indices(work.exec, extents);
  work.begin_operation("topk", lines.shape(), detail::access::arrays(lines), detail::access::arrays(values),
                       detail::access::arrays(indices));
  detail::add_sorted<detail::sort_result::first_few>(work, lines, along, extents, order, values.data(),
                                                     indices.data());
  work.submit();
  return topk_result<typename E::value_type, E::rank, space>{detail::published(exec, values),
                                                             detail::published(exec, indices)};
}

template <detail::executor Executor, detail::operand E>
auto topk(const Executor& exec, const E& source, detail::exact_int64 k, sort_order order) {
  return fancy::topk(exec, source, k, -1, order);
}

template <detail::operand E, detail::sort_argument... Arguments>
auto topk(const E& source, detail::exact_int64 k, Arguments... arguments) {
  return fancy::topk(detail::executor_of<E>(), source, k, arguments...);
}

}  // namespace fancy
