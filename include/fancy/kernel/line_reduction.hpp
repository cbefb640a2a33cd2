// The output of a scan whose results are only reduced, along the same axis.
#pragma once

#include <fancy/kernel/absorb.hpp>
#include <fancy/node/produced.hpp>

namespace fancy::detail {

/// The leaf of the lines' results comes first, then those of the reduction's operand.
template <class Value, class Reducer, class Space>
struct line_reduction {
  using line_total = typename Reducer::state;
  using results_type = memory<typename Reducer::result, Space>;
  static constexpr tree_facts facts = results_type::facts + Value::facts;

  results_type results;
  Value value;
  Reducer reducer;

  template <class Cursor, class T>
  FANCY_HD void add(line_total& total, const Cursor& cursor, const pack<T, Cursor::width>& scanned) const {
    detail::absorb_all(reducer, total, value.template load<1>(holding_cursor<Cursor, T>{cursor, scanned}),
                       cursor.active);
    if constexpr (requires { reducer.tidied(total); }) total = reducer.tidied(total);
  }

  template <class Cursor>
  FANCY_HD void finish(const line_total& total, const Cursor& cursor, int64_t length) const {
    results.data[detail::widen(cursor.template at<0>(0))] = reducer.finish(total, length, cursor.faults);
  }

  template <class Visitor>
  void visit(Visitor& visitor, int first, role use) {
    results.visit(visitor, first, use);
    value.visit(visitor, first + 1, role::value);
  }
};

}  // namespace fancy::detail
