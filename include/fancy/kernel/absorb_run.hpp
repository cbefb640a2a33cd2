// Taking a long run of neighbours into a reducer's state on a CPU, in loops simple enough for a compiler to
// make vector code of.
#pragma once

#include <fancy/kernel/absorb.hpp>

namespace fancy::detail {

/// A bool is read as its byte, of which any but zero is true.
template <class T>
using run_element = std::conditional_t<std::is_same_v<T, bool>, unsigned char, T>;

/// Independent sums or extremes that hide the latency of each other's steps.
inline constexpr int run_lanes = 16;

/// Widening each element would take longer than reading it, so such a sum first adds four in float.
template <class Reducer, class T>
inline constexpr bool sums_floats_in_double =
    std::is_same_v<T, float> && std::is_base_of_v<fold<plus, double, 0, float>, Reducer>;

template <class Reducer, class T>
inline constexpr bool seeks_float_extreme =
    std::is_floating_point_v<T> && is_one_of<Reducer, extreme<larger, T>, extreme<smaller, T>>;

/// Such a reducer's merge in one instruction. It gives `b` if either is NaN.
template <class Reducer, class T>
FANCY_HD T plain_extreme(T a, T b) {
  return (std::is_same_v<Reducer, extreme<larger, T>> ? a > b : a < b) ? a : b;
}

/// `count` is a multiple of `Width`.
template <class T, int Width, class Reducer, class State>
FANCY_HD void absorb_run(const Reducer& reducer, State& result, const run_element<T>* values, int count) {
  State total = result;
  if constexpr (std::is_same_v<Reducer, nonzero_counter>) {
    // A narrow count has more lanes in a vector.
    for (int first = 0; first < count; first += 240) {
      std::conditional_t<sizeof(T) == 1, std::uint8_t, unsigned> few = 0;
      const int end = detail::min_of(count, first + 240);
      for (int k = first; k < end; ++k) few += detail::convert<bool>(values[k]) ? 1 : 0;
      total += few;
    }
  } else if constexpr (is_one_of<Reducer, truth<true>, truth<false>>) {
    constexpr bool sought = std::is_same_v<Reducer, truth<true>>;
    if ((total != 0) == sought) return;
    std::uint8_t found = 0;
    for (int k = 0; k < count; ++k) {
      if constexpr (sought && std::is_same_v<T, bool>) {
        found |= values[k];
      } else {
        found |= detail::convert<bool>(values[k]) == sought ? 1 : 0;
      }
    }
    total = (found != 0) == sought ? 1 : 0;
  } else if constexpr (std::is_integral_v<State>) {
    for (int k = 0; k < count; ++k) total = reducer.merge(total, reducer.lift(static_cast<T>(values[k])));
  } else if constexpr (seeks_float_extreme<Reducer, T> && Width % run_lanes == 0) {
    // A sum is NaN if any term is.
    auto best = detail::generate<run_lanes>([&](int) { return reducer.identity(); });
    auto terms = detail::generate<run_lanes>([](int) { return T{0}; });
    const auto better = [](T a, T b) { return detail::plain_extreme<Reducer>(a, b); };
    for (int k = 0; k < count; k += 2 * run_lanes) {
      const int second = detail::min_of(k + run_lanes, count - run_lanes);  // An odd one is read twice.
      FANCY_VECTOR_LOOP
      for (int lane = 0; lane < run_lanes; ++lane) {
        best[lane] = better(best[lane], better(values[k + lane], values[second + lane]));
        terms[lane] += values[k + lane] + values[second + lane];
      }
    }
    if (detail::is_nan(detail::joined_lanes(terms, plus{}))) {
      for (int k = 0; k < count; ++k) total = reducer.merge(total, values[k]);
    } else {
      total = reducer.merge(total, detail::joined_lanes(best, better));
    }
  } else if constexpr (sums_floats_in_double<Reducer, T> && Width % run_lanes == 0) {
    double totals[run_lanes] = {};
    int k = 0;
    for (; k + 4 * run_lanes <= count; k += 4 * run_lanes) {
      FANCY_VECTOR_LOOP
      for (int lane = 0; lane < run_lanes; ++lane) {
        const float* four = values + k + lane;
        totals[lane] += (four[0] + four[run_lanes]) + (four[2 * run_lanes] + four[3 * run_lanes]);
      }
    }
    for (; k < count; ++k) total += values[k];
    for (const double lane : totals) total += lane;
  } else {
    auto totals = detail::generate<1>([&](int) { return total; });
    for (int k = 0; k < count; k += Width) {
      detail::absorb_all(reducer, totals[0],
                         detail::generate<Width>([&](int lane) { return static_cast<T>(values[k + lane]); }),
                         all_lanes<Width>);
      if (k / Width % 4 == 0) detail::tidy(reducer, totals);
    }
    total = totals[0];
  }
  result = total;
}

/// The same for argmin and argmax, where the positions go from `first` in steps of `apart`. A run is looked
/// at again only if it has a new extreme.
template <class T, int Width, class Op, class State>
FANCY_HD void absorb_run(const extreme_position<Op, T>& reducer, State& total, const run_element<T>* values,
                         int count, int64_t first, int64_t apart) {
  auto best = extreme<Op, T>::identity();
  detail::absorb_run<T, Width>(extreme<Op, T>{}, best, values, count);
  if (reducer.beats(total.value, best) || (!reducer.beats(best, total.value) && total.position < first))
    return;
  const auto number = [&](int k) { return extreme<Op, T>::lift(static_cast<T>(values[k])); };
  int winner = 0;
  const auto skip_losers = [&](int together) {
    for (; winner + together <= count; winner += together) {
      int losers = 0;
      FANCY_VECTOR_LOOP
      for (int k = 0; k < together; ++k) losers += reducer.loses(number(winner + k), best) ? 1 : 0;
      if (losers < together) return;
    }
  };
  skip_losers(128);
  skip_losers(16);
  while (reducer.beats(best, number(winner))) ++winner;
  total = reducer.merge(total, {best, first + winner * apart});
}

}  // namespace fancy::detail
