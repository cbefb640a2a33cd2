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
  } else if constexpr (is_one_of<Reducer, extreme<larger, T>, extreme<smaller, T>> &&
                       std::is_floating_point_v<T> && Width % run_lanes == 0) {
    // A comparison that ignores NaN is one instruction, and a sum is NaN if any term is.
    T best[run_lanes];
    T terms[run_lanes] = {};
    for (T& lane : best) lane = reducer.identity();
    for (int k = 0; k < count; k += run_lanes) {
      FANCY_VECTOR_LOOP
      for (int lane = 0; lane < run_lanes; ++lane) {
        const T next = values[k + lane];
        best[lane] = (std::is_same_v<Reducer, extreme<larger, T>> ? best[lane] > next : best[lane] < next)
                         ? best[lane]
                         : next;
        terms[lane] += next;
      }
    }
    T sum = 0;
    for (const T lane : terms) sum += lane;
    for (const T lane : best) total = reducer.merge(total, lane);
    if (detail::is_nan(sum)) {
      total = result;
      for (int k = 0; k < count; ++k) total = reducer.merge(total, values[k]);
    }
  } else if constexpr (std::is_same_v<State, double> && std::is_same_v<T, float> &&
                       std::is_base_of_v<fold<plus, double, 0, float>, Reducer> && Width % run_lanes == 0) {
    // Widening each element would take longer than reading it.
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
  for (; !detail::is_nan(best); winner += Width) {
    int losers = 0;
    FANCY_VECTOR_LOOP
    for (int lane = 0; lane < Width; ++lane) losers += reducer.loses(number(winner + lane), best) ? 1 : 0;
    if (losers < Width) break;
  }
  while (reducer.beats(best, number(winner))) ++winner;
  total = reducer.merge(total, {best, first + winner * apart});
}

}  // namespace fancy::detail
