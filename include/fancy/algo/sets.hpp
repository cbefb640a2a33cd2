// The distinct values of an array, membership, and counts of small integers.
#pragma once

#include <fancy/algo/masks.hpp>
#include <fancy/algo/sort.hpp>
#include <fancy/node/formula_functions.hpp>
#include <fancy/op/search.hpp>
#include <fancy/op/update.hpp>

namespace fancy {

template <class T, class Space>
struct unique_counts_result {
  array<T, 1, Space> values;
  array<std::int64_t, 1, Space> counts;
};

template <class T, int Rank, class Space>
struct unique_inverse_result {
  array<T, 1, Space> values;
  array<std::int64_t, Rank, Space> inverse_indices;
};

template <class T, int Rank, class Space>
struct unique_all_result {
  array<T, 1, Space> values;
  array<std::int64_t, 1, Space> indices;
  array<std::int64_t, Rank, Space> inverse_indices;
  array<std::int64_t, 1, Space> counts;
};

namespace detail {

template <class E>
struct sorted_set {
  E members;
  uint64_t name = detail::new_name();

  template <purpose Purpose, class Executor>
  auto settle(scheduler<Executor>& work) const {
    return detail::once_by_name(work, name, [&] {
      const auto values = detail::lower(detail::settle(work, members));
      const auto sorted = detail::scratch_view<value_of<E>>(work, values.shape());
      work.begin_operation("isin", values.shape(), access::arrays(values));
      detail::add_sorted<sort_result::values>(work, values, 0, values.shape(), ascending, sorted.data(),
                                              nullptr);
      return sorted;
    });
  }
};

template <class T, class Executor, class Index, class Weights>
auto count_into_bins(const Executor& exec, const Index& index, const Weights& weights, int64_t length) {
  if (length < 0) detail::throw_shape_error("bincount", "the length ", length, " is negative");
  const auto bins = fancy::eval(exec, fancy::full<T>(length, 0));
  if constexpr (std::is_integral_v<value_of<Index>>) {
    using number = std::conditional_t<integer<value_of<Index>>, value_of<Index>, int>;
    const auto bin = detail::qualified(detail::converted<number>(index));
    detail::accumulate_at("bincount", exec, bins(detail::with_policy(bin, nonnegative_policy{})), weights,
                          plus{});
  } else {
    static_assert(never<Index>, "fancy: bincount needs integers");
  }
  return bins;
}

enum unique_parts : std::uint8_t { only_values = 0, with_counts = 1, with_inverse = 2, with_indices = 4 };

/// Integers that span no more values than they are many need no sort.
template <int Parts, class Executor, class E, class T, class Result>
void unique_by_counting(const Executor& exec, const E& source, T least, int64_t span, Result& result) {
  const auto bin = fancy::astype<int64_t>(source) - static_cast<int64_t>(least);
  const auto counts = fancy::eval(exec, fancy::full<int64_t>(span, 0));
  fancy::add_at(exec, counts(bin), 1);
  const auto used = fancy::nonzero(exec, counts)[0];
  result.values = fancy::eval(exec, fancy::astype<T>(used + static_cast<int64_t>(least)));
  if constexpr ((Parts & with_counts) != 0) result.counts = fancy::eval(exec, counts(used));
  if constexpr ((Parts & with_inverse) != 0) {
    fancy::assign(exec, counts(used), fancy::arange(used.size()));
    result.inverse_indices = fancy::eval(exec, counts(bin));
  }
  if constexpr ((Parts & with_indices) != 0) {
    result.indices = fancy::eval(exec, fancy::full<int64_t>(used.size(), source.size()));
    fancy::minimum_at(exec, result.indices(result.inverse_indices), fancy::linear_index(source.shape()));
  }
}

template <int Parts, class Executor, class E, class Result>
void unique_by_sorting(const Executor& exec, const E& source, bool joins_nans, Result& result) {
  using space = typename Executor::space;
  const int64_t size = source.size();
  const array<value_of<E>, 1, space> sorted(exec.plain(), shape{size});
  const array<int64_t, 1, space> order(exec.plain(), shape{(Parts & with_inverse) != 0 ? size : 0});
  {
    const auto flat = detail::lower(fancy::ravel(source));
    scheduler work(exec.plain());
    work.begin_operation("unique", flat.shape(), access::arrays(flat), access::arrays(sorted),
                         access::arrays(order));
    constexpr auto kind = (Parts & with_inverse) != 0 ? sort_result::first_few : sort_result::values;
    detail::add_sorted<kind>(work, flat, 0, flat.shape(), ascending, sorted.data(),
                             order.size() > 0 ? order.data() : nullptr);
    work.submit();
  }
  const auto position = fancy::arange(size);
  const auto is_first = fancy::eval(
      exec, fancy::map(starts_run<value_of<E>>{{}, joins_nans}, sorted(position - 1), sorted, position));
  const auto starts = fancy::nonzero(exec, is_first)[0];
  result.values = fancy::eval(exec, sorted(starts));
  if constexpr ((Parts & with_counts) != 0)
    result.counts =
        fancy::eval(exec, starts(fancy::or_fill(fancy::arange(1, starts.size() + 1), size)) - starts);
  if constexpr ((Parts & with_inverse) != 0) {
    result.inverse_indices = array<int64_t, E::rank, space>(exec.plain(), source.shape());
    fancy::assign(exec, view<int64_t, 1, space>(result.inverse_indices.data(), {size})(order),
                  fancy::cumulative_sum(is_first) - 1);
    detail::published(exec, result.inverse_indices);
  }
  if constexpr ((Parts & with_indices) != 0) result.indices = fancy::eval(exec, order(starts));
}

template <int Parts, class Result, class Executor, class E>
Result distinct(const Executor& exec, const E& source, bool joins_nans = false) {
  using T = value_of<E>;
  if constexpr (is_deferred<E>) {
    return detail::distinct<Parts, Result>(exec, fancy::eval(exec, source), joins_nans);
  } else {
    Result result;
    if constexpr (integer<T>) {
      const T least = source.size() > 0 ? fancy::item(exec, fancy::min(source)) : 0;
      const T most = source.size() > 0 ? fancy::item(exec, fancy::max(source)) : 0;
      const uint64_t span = static_cast<uint64_t>(most) - static_cast<uint64_t>(least);
      if (span < static_cast<uint64_t>(source.size())) {
        detail::unique_by_counting<Parts>(exec.plain(), source, least, detail::widen(span) + 1, result);
        return result;
      }
    }
    detail::unique_by_sorting<Parts>(exec.plain(), source, joins_nans, result);
    return result;
  }
}

}  // namespace detail

/// Whether each element equals one of `set`. It is lazy, and each statement that uses it sorts the set.
template <class Elements, detail::operand Set>
auto isin(const Elements& elements, const Set& set) {
  using recipe = detail::sorted_set<decltype(fancy::ravel(set))>;
  const deferred<recipe, typename Set::value_type, 1, typename Set::space> sorted(recipe{fancy::ravel(set)});
  return detail::search<bool>(sorted, elements, side::left);
}

/// How often each of [0, length) occurs. Any other value is a bad index.
template <detail::executor Executor, detail::operand Index>
auto bincount(const Executor& exec, const Index& index, detail::exact_int64 length) {
  return detail::count_into_bins<std::int64_t>(exec, index, 1, length);
}

/// The total of the weights for each, in double.
template <detail::executor Executor, detail::operand Index, detail::operand Weights>
auto bincount(const Executor& exec, const Index& index, const Weights& weights, detail::exact_int64 length) {
  return detail::count_into_bins<double>(exec, index, fancy::astype<double>(weights), length);
}

/// With no length, it waits for the largest value.
template <detail::executor Executor, detail::operand Index>
auto bincount(const Executor& exec, const Index& index) {
  const std::int64_t largest =
      index.size() > 0 ? detail::scalar_as<std::int64_t>(fancy::item(exec, fancy::max(index))) : -1;
  return fancy::bincount(exec, index, largest < 0 ? 0 : static_cast<std::uint64_t>(largest) + 1);
}

template <detail::operand Index>
auto bincount(const Index& index) {
  return fancy::bincount(detail::executor_of<Index>(), index);
}

template <detail::operand Index>
auto bincount(const Index& index, detail::exact_int64 length) {
  return fancy::bincount(detail::executor_of<Index>(), index, length);
}

template <detail::operand Index, detail::operand Weights>
auto bincount(const Index& index, const Weights& weights, detail::exact_int64 length) {
  return fancy::bincount(detail::executor_of<Index, Weights>(), index, weights, length);
}

// The distinct values, sorted. These wait for their number. As in NumPy, `unique` keeps one NaN, and the
// others all.

template <detail::executor Executor, detail::operand E>
auto unique(const Executor& exec, const E& source) {
  using result = unique_counts_result<typename E::value_type, typename Executor::space>;
  return detail::distinct<detail::only_values, result>(exec, source, true).values;
}

template <detail::executor Executor, detail::operand E>
auto unique_values(const Executor& exec, const E& source) {
  using result = unique_counts_result<typename E::value_type, typename Executor::space>;
  return detail::distinct<detail::only_values, result>(exec, source).values;
}

template <detail::executor Executor, detail::operand E>
auto unique_counts(const Executor& exec, const E& source) {
  using result = unique_counts_result<typename E::value_type, typename Executor::space>;
  return detail::distinct<detail::with_counts, result>(exec, source);
}

template <detail::executor Executor, detail::operand E>
auto unique_inverse(const Executor& exec, const E& source) {
  using result = unique_inverse_result<typename E::value_type, E::rank, typename Executor::space>;
  return detail::distinct<detail::with_inverse, result>(exec, source);
}

template <detail::executor Executor, detail::operand E>
auto unique_all(const Executor& exec, const E& source) {
  using result = unique_all_result<typename E::value_type, E::rank, typename Executor::space>;
  return detail::distinct < detail::with_counts | detail::with_inverse | detail::with_indices,
         result > (exec, source);
}

#define FANCY_DEFINE_WITH_DEFAULT_EXECUTOR(name)          \
  template <detail::operand E>                            \
  auto name(const E& source) {                            \
    return fancy::name(detail::executor_of<E>(), source); \
  }

FANCY_DEFINE_WITH_DEFAULT_EXECUTOR(unique)
FANCY_DEFINE_WITH_DEFAULT_EXECUTOR(unique_values)
FANCY_DEFINE_WITH_DEFAULT_EXECUTOR(unique_counts)
FANCY_DEFINE_WITH_DEFAULT_EXECUTOR(unique_inverse)
FANCY_DEFINE_WITH_DEFAULT_EXECUTOR(unique_all)

#undef FANCY_DEFINE_WITH_DEFAULT_EXECUTOR

}  // namespace fancy
