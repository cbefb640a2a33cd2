// What each reduction does with its elements.
//
// A reducer has `identity()`, `lift(element)`, an associative and commutative `merge(a, b)` of its states,
// and `finish(state, count, faults)`. It may have `append(state, element)`, if that is cheaper than a merge,
// and then `tidied(state)`, which is due after every few.
#pragma once

#include <fancy/base/arithmetic.hpp>
#include <fancy/base/fault.hpp>
#include <fancy/base/update_rule.hpp>

namespace fancy::detail {

/// NumPy's type for sums and products of T.
template <class T>
using total_type =
    std::conditional_t<!std::is_integral_v<T>, T,
                       std::conditional_t<integer<T> && std::is_unsigned_v<T>, uint64_t, int64_t>>;

/// `Op` over elements converted to State, starting from `Start`.
template <class Op, class State, int Start, class Result = State>
struct fold {
  using state = State;
  using result = Result;
  static constexpr bool needs_elements = false;

  static FANCY_HD state identity() { return detail::convert<State>(Start); }
  template <class T>
  static FANCY_HD state lift(const T& element) {
    return detail::convert<State>(element);
  }
  static FANCY_HD state merge(const state& a, const state& b) { return Op{}(a, b); }
  static FANCY_HD result finish(const state& total, int64_t /*count*/, const fault_sink& /*faults*/) {
    return detail::convert<Result>(total);
  }
};

/// A float sum whose accuracy does not depend on how many elements one thread adds in a row. A few at a time
/// are added to `rest`; `tidied` then moves into `sum` as much of it as fits, and loses nothing.
template <class T, bool Mean>
struct float_sum {
  using number = compute_type<T>;
  struct state {
    number sum, rest;
  };
  using result = T;
  static constexpr bool needs_elements = false;

  /// Adding -0 changes nothing, so the compiler can leave it out.
  static FANCY_HD state identity() { return {detail::convert<number>(-0.0F), zero<number>()}; }

  template <class U>
  static FANCY_HD state lift(const U& element) {
    return {detail::convert<number>(element), detail::convert<number>(-0.0F)};
  }

  /// Knuth's TwoSum finds exactly what the addition lost.
  FANCY_MAY_CALL_HOST
  template <class State>
  static FANCY_HD State merge(const State& a, const State& b) {
    const number sum = a.sum + b.sum;
    const number from_b = sum - a.sum;
    const number lost = (a.sum - (sum - from_b)) + (b.sum - from_b);
    // An infinite sum has lost NaN.
    return {sum, (detail::is_nan(lost) ? zero<number>() : lost) + (a.rest + b.rest)};
  }

  template <class U>
  static FANCY_HD state append(const state& total, const U& element) {
    return {total.sum, plus{}(total.rest, detail::convert<number>(element))};
  }

  static FANCY_HD state tidied(const state& total) { return merge(lift(total.sum), lift(total.rest)); }

  static FANCY_HD number whole(const state& total) { return plus{}(total.sum, total.rest); }

  static FANCY_HD result finish(const state& total, int64_t count, const fault_sink& /*faults*/) {
    return detail::convert<T>(Mean ? divides{}(whole(total), detail::convert<number>(count)) : whole(total));
  }
};

/// Its state is two numbers, whose sum is `whole(state)`.
template <class Reducer>
concept keeps_a_rest = requires(const typename Reducer::state& total) { Reducer::whole(total); };

/// The CPU's sum of floats: a double is at least as accurate, and vectorises.
template <class T, bool Mean>
struct double_sum : fold<plus, double, 0, T> {
  static FANCY_HD T finish(double total, int64_t count, const fault_sink& /*faults*/) {
    return detail::convert<T>(Mean ? total / static_cast<double>(count) : total);
  }
};

template <class T>
using sum_reducer =
    std::conditional_t<std::is_integral_v<T>, fold<plus, total_type<T>, 0>, float_sum<T, false>>;

template <class T>
using mean_reducer = float_sum<std::conditional_t<std::is_integral_v<T>, double, T>, true>;

template <class T>
using product_reducer = fold<multiplies, compute_type<total_type<T>>, 1, total_type<T>>;

/// any and all. The state is a byte, since compilers make no vector code of bools.
template <bool Any>
struct truth : fold<std::conditional_t<Any, bit_or, bit_and>, std::uint8_t, Any ? 0 : 1, bool> {
  template <class T>
  static FANCY_HD std::uint8_t lift(const T& element) {
    return detail::convert<bool>(element) ? 1 : 0;
  }
};

struct nonzero_counter : fold<plus, int64_t, 0> {
  template <class T>
  static FANCY_HD int64_t lift(const T& element) {
    return detail::convert<bool>(element);
  }
};

template <class Op, class T>
struct extreme : fold<Op, compute_type<T>, 0, T> {
  static constexpr bool needs_elements = true;
  static FANCY_HD compute_type<T> identity() { return identity_of<Op, compute_type<T>>(); }

  static FANCY_HD compute_type<T> merge(const compute_type<T>& a, const compute_type<T>& b) {
    return detail::extreme_of<Op>(a, b);
  }
};

template <class T>
struct positioned {
  T value;
  int64_t position;
};

struct with_position : ufunc {
  template <class T>
  FANCY_HD positioned<T> operator()(const T& value, int64_t position) const {
    return {value, position};
  }
};

/// argmin and argmax: NaN beats everything, and the first of equals wins.
template <class Op, class T>
struct extreme_position {
  using state = positioned<compute_type<T>>;
  using result = int64_t;
  static constexpr bool needs_elements = true;

  static FANCY_HD state identity() { return {identity_of<Op, compute_type<T>>(), INT64_MAX}; }
  static FANCY_HD state lift(const positioned<T>& element) {
    return {detail::convert<compute_type<T>>(element.value), element.position};
  }
  static FANCY_HD state merge(const state& a, const state& b) {
    const bool takes = replaces(b, a);
    return {takes ? b.value : a.value, takes ? b.position : a.position};
  }
  /// With no branch, so that a warp stays whole and a CPU has vector code.
  static FANCY_HD bool replaces(const state& next, const state& best) {
    const int is_earlier{next.position < best.position};
    return (int{beats(next.value, best.value)} | (is_earlier & int{!beats(best.value, next.value)})) != 0;
  }
  static FANCY_HD state append(const state& best, const positioned<T>& element) {
    return loses(lift(element).value, best.value) ? best : merge(best, lift(element));
  }
  static FANCY_HD result finish(const state& best, int64_t /*count*/, const fault_sink& /*faults*/) {
    return best.position;
  }

  static FANCY_HD bool beats(const compute_type<T>& a, const compute_type<T>& b) {
    return (int{loses(b, a)} | (int{detail::is_nan(a)} & int{!detail::is_nan(b)})) != 0;
  }
  /// False if either is NaN.
  static FANCY_HD bool loses(const compute_type<T>& a, const compute_type<T>& b) {
    return std::is_same_v<Op, smaller> ? detail::precedes(b, a) : detail::precedes(a, b);
  }
};

template <class T>
struct maybe {
  T value;
  bool present;
};

struct with_presence : ufunc {
  template <class T>
  FANCY_HD maybe<T> operator()(const T& value, bool present) const {
    return {value, present};
  }
};

/// An operation with no identity that is known, or none that is exact.
template <class Op, class State, class Result, bool OnDevice>
struct fold_from_first {
  using state = maybe<State>;
  using result = Result;

  Op op;

  static FANCY_HD state identity() { return {zero<State>(), false}; }
  template <class U>
  static FANCY_HD state lift(const U& element) {
    return {detail::convert<State>(element), true};
  }
  FANCY_HD state merge(const state& a, const state& b) const {
    if (!a.present || !b.present) return a.present ? a : b;
    return {detail::combine<OnDevice>(op, a.value, b.value), true};
  }
  static FANCY_HD result finish(const state& total, int64_t /*count*/, const fault_sink& /*faults*/) {
    return detail::convert<Result>(total.value);
  }
};

/// The caller's operation. `initial` is used once.
template <class Op, class T, bool OnDevice>
struct callers_fold : fold_from_first<Op, T, T, OnDevice> {
  static constexpr bool needs_elements = false;

  T initial;

  FANCY_HD T finish(const maybe<T>& total, int64_t /*count*/, const fault_sink& /*faults*/) const {
    return this->merge({initial, true}, total).value;
  }
};

/// A reducer over the elements that a mask selects, which it counts as it goes.
template <class Reducer>
struct where_present {
  struct state {
    typename Reducer::state inner;
    int64_t count;
  };
  using result = typename Reducer::result;
  static constexpr bool needs_elements = Reducer::needs_elements;

  Reducer reducer;

  FANCY_HD state identity() const { return {reducer.identity(), 0}; }
  template <class T>
  FANCY_HD state lift(const maybe<T>& element) const {
    return element.present ? state{reducer.lift(element.value), 1} : identity();
  }
  FANCY_HD state merge(const state& a, const state& b) const {
    return {reducer.merge(a.inner, b.inner), a.count + b.count};
  }
  FANCY_HD result finish(const state& total, int64_t /*count*/, const fault_sink& faults) const {
    if (needs_elements && total.count == 0) faults.report(fault::empty_reduction());
    return reducer.finish(total.inner, total.count, faults);
  }
};

template <class Reducer>
inline constexpr bool reports_faults = false;
template <class Reducer>
inline constexpr bool reports_faults<where_present<Reducer>> = Reducer::needs_elements;

}  // namespace fancy::detail
