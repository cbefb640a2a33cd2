// A gathered expression and its plain values, to hand to Thrust and CUB.
#pragma once

#include <fancy/iterator.hpp>

#include "line_checks.hpp"

namespace fancy::test {

/// `table[ids, ::-1]`: long enough for many blocks, with rows that repeat unless `distinct`.
struct iterated {
  static constexpr int rows = 4001;
  static constexpr int width = 3;
  static constexpr int picks = 3000;
  static constexpr int size = picks * width;

  explicit iterated(bool distinct = false) {
    ints ids = drawn(picks, 0, rows - 1, 2);
    for (int k = 0; distinct && k != picks; ++k) ids[k] = k * 7 % rows;
    index = upload(ids);
    for (const int id : ids)
      for (int k = width - 1; k >= 0; --k) positions.push_back(id * width + k);
    values = picked(whole, positions);
  }

  [[nodiscard]] auto expression() const { return table(index, slice(none, none, -1)); }

  /// The table after `written` is stored through the expression.
  [[nodiscard]] ints table_with(const ints& written) const {
    ints result = whole;
    for (int k = 0; k != size; ++k) result[positions[k]] = written[k];
    return result;
  }

  ints whole = drawn(std::int64_t{rows} * width, 0, 9);
  array<int, 2, space> table = upload(shape{rows, width}, whole);
  array<int, 1, space> index;
  int64s positions;
  ints values;
};

struct is_odd {
  HOST_DEVICE bool operator()(int value) const { return value % 2 != 0; }
};

inline ints first_of(ints values, std::int64_t count) {
  values.resize(count);
  return values;
}

}  // namespace fancy::test
