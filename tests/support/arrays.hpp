// Moves test data into and out of the backend's memory with raw copies, so that no expected value
// passes through the code under test.
#pragma once

#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <memory>
#include <vector>

#include "backend.hpp"
#include "describe.hpp"

namespace fancy::test {

using ints = std::vector<int>;
using floats = std::vector<float>;
using int64s = std::vector<std::int64_t>;

template <class T, int Rank>
array<T, Rank, space> upload(const shape<Rank>& extents, const std::vector<T>& values) {
  array<T, Rank, space> result(extents);
  REQUIRE(static_cast<std::size_t>(result.size()) == values.size());
  copy_bytes(result.data(), values.data(), values.size() * sizeof(T));
  return result;
}

template <class T>
array<T, 1, space> upload(const std::vector<T>& values) {
  return upload(shape{values.size()}, values);
}

template <class T>
array<T, 1, space> array_of(std::initializer_list<T> values) {
  array<T, 1, space> result(values.size());
  copy_bytes(result.data(), values.begin(), values.size() * sizeof(T));
  return result;
}

/// Each flag becomes one byte, since std::vector<bool> has no data().
template <int Rank>
array<bool, Rank, space> upload_mask(const shape<Rank>& extents, const int64s& flags) {
  const std::vector<std::uint8_t> bytes(flags.begin(), flags.end());
  array<bool, Rank, space> result(extents);
  REQUIRE(static_cast<std::size_t>(result.size()) == bytes.size());
  copy_bytes(result.data(), bytes.data(), bytes.size());
  return result;
}

/// `count` values: first, first + 1, ...
template <class T = int>
std::vector<T> sequence(std::int64_t count, int first = 0) {
  std::vector<T> values(static_cast<std::size_t>(count));
  for (T& value : values) {
    value = static_cast<T>(first++);
  }
  return values;
}

/// `element(row, column)`, row by row.
template <class T = int, class Element>
std::vector<T> table_of(int rows, int columns, const Element& element) {
  std::vector<T> values(static_cast<std::size_t>(rows) * columns);
  for (int k = 0; k < rows * columns; ++k) values[k] = static_cast<T>(element(k / columns, k % columns));
  return values;
}

/// Small whole numbers in no order, whose sums are exact.
inline floats small_numbers(std::int64_t count) {
  floats values(count);
  for (std::int64_t k = 0; k < count; ++k) values[k] = static_cast<float>(k * 7919 % 101 - 50);
  return values;
}

/// The remainder with the sign of `n`, as NumPy's.
inline std::int64_t modulo(std::int64_t a, std::int64_t n) { return (a % n + n) % n; }

/// NumPy's `arange(size).reshape(extents)`.
template <class T = int, class... Extents>
auto counting(Extents... extents) {
  return upload(shape{extents...}, sequence<T>((std::int64_t{1} * ... * extents)));
}

template <class T = int, class... Extents>
auto zeros(Extents... extents) {
  const auto size = static_cast<std::size_t>((std::int64_t{1} * ... * extents));
  return upload(shape{extents...}, std::vector<T>(size));
}

/// The elements of a row-major array, once every statement has finished.
template <class T, int Rank>
std::vector<T> contents(const array<T, Rank, space>& whole) {
  finish();
  const auto size = static_cast<std::size_t>(whole.size());
  const auto staging = std::make_unique<T[]>(size);  // std::vector<bool> has no data()
  copy_bytes(staging.get(), whole.data(), size * sizeof(T));
  return std::vector<T>(staging.get(), staging.get() + size);
}

template <class Executor, class Expression>
auto values_of(const Executor& exec, const Expression& e) {
  return contents(fancy::eval(exec, e));
}

template <class Expression>
auto values_of(const Expression& e) {
  return values_of(plain_executor{}, e);
}

template <class Expression>
int64s extents_of(const Expression& e) {
  int64s extents;
  for (int axis = 0; axis != Expression::rank; ++axis) {
    extents.push_back(e.shape()[axis]);
  }
  return extents;
}

template <class Value>
auto tabulated(int64_t count, const Value& value_at) {
  std::vector<decltype(value_at(0))> values(count);
  for (int k = 0; k != count; ++k) values[k] = value_at(k);
  return values;
}

}  // namespace fancy::test
