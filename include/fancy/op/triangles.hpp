// What is cut along a diagonal of the last two axes: tril, triu and eye.
#pragma once

#include <fancy/op/generators.hpp>
#include <fancy/op/operators.hpp>
#include <fancy/view/deferred.hpp>

namespace fancy {
namespace detail {

/// `compare(column - k, row)` for each element of a matrix.
template <class Compare>
auto against_diagonal(const Compare& compare, const shape<2>& matrix, int64_t k) {
  // All the diagonals beyond a corner are alike, and a far one would overflow.
  const int64_t nearest = detail::min_of(detail::max_of(k, -matrix[0]), matrix[1]);
  return fancy::map(compare, detail::ramp_along(1, matrix, -nearest), detail::ramp_along(0, matrix));
}

template <class Keeps, class E>
auto triangle(const E& source, int64_t k) {
  static_assert(E::rank >= 2, "fancy: tril and triu need at least two axes");
  return detail::lift(
      [k](const auto& x) {
        const shape<2> matrix(x.extent(E::rank - 2), x.extent(E::rank - 1));
        return fancy::where(detail::against_diagonal(Keeps{}, matrix, k), x,
                            fancy::scalar(detail::zero<typename E::value_type>()));
      },
      source);
}

}  // namespace detail

/// Zero above diagonal `k` of the last two axes.
template <detail::operand E>
auto tril(const E& source, detail::exact_int64 k = 0) {
  return detail::triangle<detail::is_at_most>(source, k);
}

/// Zero below diagonal `k` of the last two axes.
template <detail::operand E>
auto triu(const E& source, detail::exact_int64 k = 0) {
  return detail::triangle<detail::is_at_least>(source, k);
}

/// One on diagonal `k`, and zero elsewhere.
template <class T = double, detail::integer Rows, detail::integer Columns>
auto eye(Rows rows, Columns columns, detail::exact_int64 k = 0) {
  return fancy::astype<T>(
      detail::against_diagonal(detail::is_equal{}, detail::checked_shape("eye", shape<2>(rows, columns)), k));
}

template <class T = double, detail::integer Rows>
auto eye(Rows rows) {
  return fancy::eye<T>(rows, rows);
}

}  // namespace fancy
