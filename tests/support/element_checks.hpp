// What every element type must do, for the tests of the built-in types and of CUDA's.
#pragma once

#include <cstddef>

#include "harness.hpp"

namespace fancy::test {

/// Gathers rows of the elements `make(0)`, `make(1)`, ..., at widths with and without a remainder.
template <class Make>
void check_row_moves(const Make& make) {
  using element = decltype(make(0));
  for (const int width : {3, 32}) {
    CAPTURE(width);
    std::vector<element> source;
    std::vector<element> expected;
    for (int k = 0; k != 3 * width; ++k) source.push_back(make(k));
    for (const int row : {2, 0, 2}) {
      for (int column = 0; column != width; ++column) expected.push_back(make(row * width + column));
    }
    const auto rows = upload(shape{3, width}, source)(array_of({2, 0, -1}));
    for_each_executor([&](const auto& exec) { CHECK(values_of(exec, rows) == expected); });
  }
}

/// Accumulates twice into the middle row of three, whose neighbours must not change.
template <class Make>
void check_row_sums(const Make& make) {
  using element = decltype(make(0));
  for (const int width : {1, 3, 8}) {
    CAPTURE(width);
    const auto row_size = static_cast<std::size_t>(width);
    const std::vector<element> before(3 * row_size, make(1));
    std::vector<element> expected = before;
    for (std::size_t k = row_size; k != 2 * row_size; ++k) expected[k] = make(7);
    const auto addend = upload(std::vector<element>(row_size, make(3)));
    for_each_executor([&](const auto& exec) {
      const auto sums = upload(shape{3, width}, before);
      fancy::add_at(exec, sums(array_of({1, -2})), addend);
      CHECK(contents(sums) == expected);
    });
  }
}

}  // namespace fancy::test
