// Data, executors and a plain reference for what works along axes: reductions, scans and sorts.
#pragma once

#include <algorithm>
#include <cmath>
#include <limits>
#include <random>

#include "harness.hpp"

namespace fancy::test {

inline constexpr float not_a_number = std::numeric_limits<float>::quiet_NaN();
inline constexpr float infinity = std::numeric_limits<float>::infinity();

/// Runs `body(exec)` on the CPU, and as the GPU does with each offset width.
template <class Body>
void for_each_offset_width(const Body& body) {
#ifndef TESTS_DEVICE
  {
    INFO("cpu");
    body(cpu{2});
  }
#endif
  for (const bool wide_offsets : {false, true}) {
    CAPTURE(wide_offsets);
    body(gpu_like_executor{}.forcing({.wide_offsets = wide_offsets}));
  }
}

/// Whole numbers of [low, high], the same on every run.
template <class T = int>
std::vector<T> drawn(std::int64_t count, int low, int high, unsigned seed = 1) {
  std::mt19937 engine(seed);
  std::vector<T> values(count);
  for (T& value : values)
    value = static_cast<T>(low + static_cast<std::int64_t>(engine() % (high - low + 1)));
  return values;
}

/// For each element of the result over `axes`, the row-major positions of the elements behind it.
inline std::vector<int64s> lines_along(const int64s& extents, const ints& axes) {
  const auto is_kept = [&](int axis) { return std::count(axes.begin(), axes.end(), axis) == 0; };
  std::vector<int64s> lines{{0}};
  for (int axis = 0; axis != std::ssize(extents); ++axis) {
    const std::int64_t extent = extents[axis];
    std::vector<int64s> longer;
    for (const int64s& line : lines) {
      if (is_kept(axis)) {
        for (std::int64_t k = 0; k != extent; ++k)
          for (std::int64_t& position : longer.emplace_back(line)) position = position * extent + k;
      } else {
        int64s& joined = longer.emplace_back();
        for (const std::int64_t position : line)
          for (std::int64_t k = 0; k != extent; ++k) joined.push_back(position * extent + k);
      }
    }
    lines = std::move(longer);
  }
  return lines;
}

template <class T>
std::vector<T> picked(const std::vector<T>& values, const int64s& positions) {
  std::vector<T> result;
  result.reserve(positions.size());
  for (const std::int64_t position : positions) result.push_back(values[position]);
  return result;
}

/// `summary(elements)` for each line.
template <class T, class Summary>
auto reduced(const std::vector<T>& values, const int64s& extents, const ints& axes, const Summary& summary) {
  std::vector<decltype(summary(values))> results;
  for (const int64s& line : lines_along(extents, axes)) results.push_back(summary(picked(values, line)));
  return results;
}

inline std::int64_t total_of(const ints& values) {
  std::int64_t total = 0;
  for (const int value : values) total += value;
  return total;
}

/// Equality under which NaN equals NaN, and -0 differs from 0.
template <class T>
bool identical(const std::vector<T>& a, const std::vector<T>& b) {
  return std::equal(a.begin(), a.end(), b.begin(), b.end(), [](T x, T y) {
    return std::isnan(x) ? std::isnan(y) : x == y && std::signbit(x) == std::signbit(y);
  });
}

}  // namespace fancy::test
