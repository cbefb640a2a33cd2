// A matrix of doubles on the host, for references that are plain loops.
#pragma once

#include <cmath>
#include <functional>
#include <vector>

#include "arrays.hpp"

namespace fancy::test {

class matrix {
 public:
  matrix(int64_t rows, int64_t columns) : rows_(rows), columns_(columns), values_(rows * columns) {}

  /// Multiples of 1/32 in [-2, 2), which every float type holds.
  static matrix drawn(int64_t rows, int64_t columns, uint64_t seed = 1) {
    return matrix(rows, columns).map([&](int64_t, int64_t) {
      seed = seed * 6364136223846793005U + 1442695040888963407U;
      return static_cast<double>(seed >> 57) / 32 - 2;
    });
  }

  /// The first axis gives the rows.
  template <class T, int Rank>
  static matrix of(const array<T, Rank, space>& whole) {
    matrix result(whole.extent(0), whole.size() / whole.extent(0));
    const std::vector<T> values = contents(whole);
    for (std::size_t k = 0; k < values.size(); ++k) result.values_[k] = static_cast<double>(values[k]);
    return result;
  }

  template <class T>
  [[nodiscard]] array<T, 2, space> on_backend() const {
    std::vector<T> values;
    values.reserve(values_.size());
    for (const double value : values_) values.push_back(static_cast<T>(static_cast<float>(value)));
    return upload(shape{rows_, columns_}, values);
  }

  double operator()(int64_t i, int64_t j) const { return values_[i * columns_ + j]; }

  /// A matrix of this shape, with the elements `element(i, j)`.
  template <class Element>
  matrix map(const Element& element) const {  // NOLINT(modernize-use-nodiscard): it is also a loop
    matrix result(rows_, columns_);
    for (int64_t k = 0; k < rows_ * columns_; ++k) result.values_[k] = element(k / columns_, k % columns_);
    return result;
  }

  /// Each row folded from 0.
  template <class Fold>
  [[nodiscard]] std::vector<double> per_row(const Fold& fold) const {
    std::vector<double> totals(rows_);
    for (int64_t k = 0; k < rows_ * columns_; ++k)
      totals[k / columns_] = fold(totals[k / columns_], values_[k]);
    return totals;
  }

  [[nodiscard]] matrix transposed() const {
    return matrix(columns_, rows_).map([&](int64_t i, int64_t j) { return (*this)(j, i); });
  }

  [[nodiscard]] matrix columns_from(int64_t first) const {
    return matrix(rows_, columns_ - first).map([&](int64_t i, int64_t j) { return (*this)(i, first + j); });
  }

  [[nodiscard]] bool is_close_to(const matrix& expected, double relative = 1e-5, double absolute = 0) const {
    bool close = rows_ == expected.rows_ && columns_ == expected.columns_;
    for (std::size_t k = 0; close && k < values_.size(); ++k)
      close =
          std::abs(values_[k] - expected.values_[k]) <= relative * std::abs(expected.values_[k]) + absolute;
    return close;
  }

 private:
  int64_t rows_, columns_;
  std::vector<double> values_;
};

}  // namespace fancy::test
