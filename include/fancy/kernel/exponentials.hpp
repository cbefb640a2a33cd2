// The digest of a softmax or a log-sum-exp: a sum of exponentials, taken before the row's maximum is known.
#pragma once

#include <fancy/kernel/absorb.hpp>
#include <fancy/node/math_functions.hpp>

namespace fancy::detail {

/// The sum of `exp(element - level)`, where the level is at or above every element. It rises in large steps.
/// So an old sum shrinks each time, and those roundings do not add up, however slowly a row ascends.
template <class T>
struct exponentials_reducer {
  using sum = float_sum<T, false>;
  struct state {
    T level;  // finite, so that no infinity is taken from itself
    typename sum::state total;
  };

  static constexpr T highest_level = sizeof(T) == 4 ? 0x1.FFFFFEp127 : 0x1.FFFFFFFFFFFFFp1023;
  static constexpr T level_step = 4;

  static FANCY_HD state identity() { return {-highest_level, sum::identity()}; }

  static FANCY_HD state raised_to(const state& own, T element) {
    return at_level(own, detail::min_of(ceil_of{}(element / level_step) * level_step, T{highest_level}));
  }

  static FANCY_HD T term(const state& own, T element) {
    return exp_of{}(detail::unfused_difference(element, own.level));
  }

  static FANCY_HD state tidied(const state& own) { return {own.level, sum::tidied(own.total)}; }

  static FANCY_HD state merge(const state& a, const state& b) {
    const T level = detail::max_of(a.level, b.level);
    return {level, sum::merge(at_level(a, level).total, at_level(b, level).total)};
  }

  /// The divisor has the bits of the maximum's own term, which so counts as exactly 1: no probability is
  /// more.
  static FANCY_HD T sum_about(const state& own, T top) { return sum::whole(own.total) / term(own, top); }

 private:
  static FANCY_HD state at_level(const state& own, T level) {
    const T scale = exp_of{}(own.level - level);
    return {level, {own.total.sum * scale, own.total.rest * scale}};
  }
};

template <class T, class State, class Element, int Width>
FANCY_HD void absorb_all(const exponentials_reducer<T>& reducer, State& own,
                         const pack<Element, Width>& values, lane_mask active) {
  using maximum = extreme<larger, T>;
  const auto numbers = detail::active_or<Width>(maximum::identity(), active,
                                                [&](int lane) { return detail::convert<T>(values[lane]); });
  const T top = detail::joined_lanes(numbers, [](T a, T b) { return maximum::merge(a, b); });
  if (top > own.level) own = reducer.raised_to(own, top);
  detail::absorb_all(float_sum<T, false>{}, own.total,
                     detail::generate<Width>([&](int lane) { return reducer.term(own, numbers[lane]); }),
                     all_lanes<Width>);
}

}  // namespace fancy::detail
