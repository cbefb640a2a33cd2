// What each scan does with its elements. These are reducers whose `merge` keeps its arguments in order.
#pragma once

#include <fancy/kernel/reducers.hpp>

namespace fancy::detail {

/// `Op` from its exact identity, so that a total of one element is that element, -0 included.
template <class Op, class Result>
struct exact_fold : fold<Op, compute_type<Result>, 0, Result> {
  static FANCY_HD compute_type<Result> identity() { return identity_of<Op, compute_type<Result>>(); }
};

/// Starts again at each element that is marked as `present`.
template <class Reducer>
struct restarting {
  using state = maybe<typename Reducer::state>;
  using result = typename Reducer::result;

  Reducer reducer;

  FANCY_HD state identity() const { return {reducer.identity(), false}; }
  template <class T>
  FANCY_HD state lift(const maybe<T>& element) const {
    return {reducer.lift(element.value), element.present};
  }
  FANCY_HD state merge(const state& a, const state& b) const {
    return b.present ? b : state{reducer.merge(a.value, b.value), a.present};
  }
  FANCY_HD result finish(const state& total, int64_t count, const fault_sink& faults) const {
    return reducer.finish(total.value, count, faults);
  }
};

/// A segment's elements meet in a tree, or in double on a CPU, so its sum needs no compensation.
template <class T, bool Mean, class Number>
struct plain_sum : fold<plus, Number, 0, T> {
  static FANCY_HD T finish(const Number& total, int64_t count, const fault_sink& /*faults*/) {
    return detail::convert<T>(Mean ? divides{}(total, detail::convert<Number>(count)) : total);
  }
};

template <class Reducer>
struct position_or_none : Reducer {
  static FANCY_HD int64_t finish(const typename Reducer::state& best, int64_t count,
                                 const fault_sink& /*faults*/) {
    return count > 0 ? best.position : -1;
  }
};

}  // namespace fancy::detail
