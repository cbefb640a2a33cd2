// The states of neighbouring columns on a CPU, and the vector loops that take lines of elements into them.
#pragma once

#include <fancy/kernel/absorb_run.hpp>

namespace fancy::detail {

template <class Reducer, int Columns>
struct column_states {
  using state = typename Reducer::state;

  alignas(64) pack<state, Columns> totals;

  FANCY_HD state get(int column) const { return totals[column]; }
  FANCY_HD void set(int column, const state& total) { totals[column] = total; }

  /// Takes `count` neighbours from each of some lines, which start `apart` elements from each other.
  template <class T, int Lines>
  FANCY_HD void absorb(const Reducer& reducer, const run_element<T>* values, int count, int64_t apart = 0) {
    state* states = &totals[0];
    for (int k = 0; k < count; ++k) {
      const auto in = [&](int line) { return values[k + line * apart]; };
      state total = states[k];
      if constexpr (sums_floats_in_double<Reducer, T> && Lines == 4) {
        total += (in(0) + in(1)) + (in(2) + in(3));
      } else if constexpr (seeks_float_extreme<Reducer, T>) {
        int any_nan = 0;
        for (int line = 0; line < Lines; ++line) {
          total = detail::plain_extreme<Reducer>(in(line), total);
          any_nan |= int{detail::is_nan(in(line))};
        }
        total = any_nan != 0 ? T{NAN} : total;
      } else {
        for (int line = 0; line < Lines; ++line)
          total = detail::absorbed(reducer, total, static_cast<T>(in(line)));
      }
      states[k] = total;
    }
  }
};

/// For argmin and argmax. A vector cannot be loaded from pairs of a value and a position.
template <class Op, class T, int Columns>
struct column_states<extreme_position<Op, T>, Columns> {
  using reducer_type = extreme_position<Op, T>;
  using state = typename reducer_type::state;

  alignas(64) pack<compute_type<T>, Columns> extremes;
  alignas(64) pack<int64_t, Columns> positions;

  FANCY_HD state get(int column) const { return {extremes[column], positions[column]}; }
  FANCY_HD void set(int column, const state& best) {
    extremes[column] = best.value;
    positions[column] = best.position;
  }

  /// The reducer's merge, for a line whose elements share a position.
  FANCY_HD void absorb(const run_element<T>* values, int count, int64_t position) {
    for (int k = 0; k < count; ++k) {
      const auto next = detail::convert<compute_type<T>>(static_cast<T>(values[k]));
      const auto best = extremes[k];
      const int64_t where = positions[k];
      const bool takes = reducer_type::replaces({next, position}, {best, where});
      extremes[k] = takes ? next : best;
      positions[k] = takes ? position : where;
    }
  }
};

}  // namespace fancy::detail
