// What the `*_at` functions must do for an element type, against plain loops.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <memory>
#include <string>
#include <type_traits>

#include "harness.hpp"

/// A `*_at` function as an argument.
#define AT(name) [](const auto&... arguments) { fancy::name##_at(arguments...); }

namespace fancy::test {

/// Only a real device updates atomically, so the host spares itself compiling the emulated GPU for each type.
template <class Body>
void for_each_atomic_path(const Body& body) {
#ifdef __CUDACC__
  for_each_executor(body);
#else
  body(cpu{3});
#endif
}

/// Unlike `upload`, it takes bool too.
template <class T, int Rank>
array<T, Rank, space> upload_any(const shape<Rank>& extents, const std::vector<T>& values) {
  const auto staging = std::make_unique<T[]>(values.size());
  std::copy(values.begin(), values.end(), staging.get());
  array<T, Rank, space> result(extents);
  REQUIRE(static_cast<std::size_t>(result.size()) == values.size());
  copy_bytes(result.data(), staging.get(), values.size() * sizeof(T));
  return result;
}

/// Updates rows of the elements `make(0)`, `make(1)`, ... three times, twice, once or never.
/// `combined(old, value)` is the reference.
template <class Index = int, class Make, class At, class Combined>
void check_accumulation(const Make& make, const At& at, const Combined& combined) {
  using element = decltype(make(0));
  constexpr int height = 201;
  const std::vector<Index> rows{127, 1, 127, 3, 1, 127};
  for (const int width : {1, 3, 16}) {
    CAPTURE(width);
    std::vector<element> before;
    std::vector<element> values;
    for (int k = 0; k != height * width; ++k) before.push_back(make(k));
    std::vector<element> expected = before;
    for (const Index row : rows) {
      for (int place = row * width; place != (static_cast<int>(row) + 1) * width; ++place) {
        values.push_back(make(static_cast<int>(values.size()) + 2));
        expected[place] = static_cast<element>(combined(element(expected[place]), element(values.back())));
      }
    }
    REQUIRE(expected != before);
    for_each_atomic_path([&](const auto& exec) {
      const auto target = upload_any(shape{height, width}, before);
      at(exec, target(upload(rows)), upload_any(shape{rows.size(), width}, values));
      CHECK(contents(target) == expected);
    });
  }
}

/// Values over the whole range of T, so that sums and products wrap.
template <class T>
T scrambled(int k) {
  const std::uint64_t bits = (static_cast<std::uint64_t>(k) + 1) * 0x9e3779b97f4a7c15;
  return static_cast<T>((bits ^ bits >> 29) * 0xd1342543de82ef95 >> (64 - 8 * sizeof(T)));
}

/// Values of which any four have an exact sum and product, even in bfloat16.
template <class T>
T small(int k) {
  constexpr float values[] = {2, -1, 3, 0.5F, -2, 1.5F, -3};
  return static_cast<T>(values[k % 7]);
}

inline constexpr auto wrapping_sum = [](std::uint64_t a, std::uint64_t b) { return a + b; };
inline constexpr auto wrapping_product = [](std::uint64_t a, std::uint64_t b) { return a * b; };
inline constexpr auto least = [](auto a, auto b) { return b < a ? b : a; };
inline constexpr auto greatest = [](auto a, auto b) { return a < b ? b : a; };

template <class T>
void check_real_accumulations() {
  check_accumulation(small<T>, AT(add), [](float a, float b) { return a + b; });
  check_accumulation(small<T>, AT(multiply), [](float a, float b) { return a * b; });
  check_accumulation(small<T>, AT(minimum), [](float a, float b) { return least(a, b); });
  check_accumulation(small<T>, AT(maximum), [](float a, float b) { return greatest(a, b); });
}

/// Tells the zeros apart, and makes every NaN equal.
inline std::string spelled(float value) { return std::isnan(value) ? "nan" : std::to_string(value); }

/// Applies every ordered pair of special values, then an ordinary one on top of a NaN that has just arrived.
/// NumPy's minimum and maximum of two zeros depend on the machine, so those pairs are left out.
template <class T, class At, class Combined>
void check_special_values(const At& at, const Combined& combined, bool pairs_zeros) {
  constexpr float nan = std::numeric_limits<float>::quiet_NaN();
  constexpr float inf = std::numeric_limits<float>::infinity();
  const floats specials{nan, -nan, inf, -inf, 0.0F, -0.0F, 3, -5};
  std::vector<T> before;
  std::vector<T> values;
  ints slots;
  std::vector<std::string> expected;
  for (const float old : specials) {
    for (const float value : specials) {
      if (old == 0 && value == 0 && !pairs_zeros) continue;
      const auto slot = static_cast<int>(before.size());
      before.push_back(static_cast<T>(old));
      expected.push_back(spelled(std::isnan(old) || std::isnan(value) ? nan : combined(old, value)));
      for (const float update : std::isnan(value) ? floats{7, value, -7} : floats{value}) {
        slots.push_back(slot);
        values.push_back(static_cast<T>(update));
      }
    }
  }
  for_each_atomic_path([&](const auto& exec) {
    const auto target = upload(before);
    at(exec, target(upload(slots)), upload(values));
    const std::vector<T> after = contents(target);
    for (std::size_t k = 0; k != after.size(); ++k) {
      INFO("slot ", k, " held ", static_cast<float>(before[k]));
      CHECK(spelled(static_cast<float>(after[k])) == expected[k]);
    }
  });
}

template <class T>
void check_special_values() {
  check_special_values<T>(AT(add), [](float a, float b) { return a + b; }, true);
  check_special_values<T>(AT(multiply), [](float a, float b) { return a * b; }, true);
  check_special_values<T>(AT(minimum), least, false);
  check_special_values<T>(AT(maximum), greatest, false);
}

/// Memory with no padding after it, so that a sanitizer sees an access that is too wide.
template <class T>
std::shared_ptr<T> allocate_exactly(std::size_t count) {
#ifdef __CUDACC__
  T* data = nullptr;
  REQUIRE(cudaMalloc(&data, count * sizeof(T)) == cudaSuccess);
  return {data, cudaFree};
#else
  return {new T[count], std::default_delete<T[]>()};
#endif
}

/// Adds 1 to each element of a tiny allocation `times` times over: to all at once, and to each alone.
template <class T>
void check_sums_in_exact_memory(int times, T start, T total) {
  for (const int count : {1, 3, 5}) {
    for (int only = -1; only != count; ++only) {
      INFO(count, " elements, alone: ", only);
      const std::vector<T> before(count, start);
      std::vector<T> expected = before;
      ints slots;
      for (int k = 0; k != times * count; ++k) {
        if (only >= 0 && k % count != only) continue;
        slots.push_back(k % count);
        expected[k % count] = total;
      }
      const auto index = upload(slots);
      const auto one = array_of({static_cast<T>(1)});
      const auto memory = allocate_exactly<T>(count);
      for_each_atomic_path([&](const auto& exec) {
        copy_bytes(memory.get(), before.data(), count * sizeof(T));
        fancy::add_at(exec, view<T, 1, space>(memory.get(), shape{count})(index), one);
        finish();
        std::vector<T> after(count);
        copy_bytes(after.data(), memory.get(), count * sizeof(T));
        CHECK(after == expected);
      });
    }
  }
}

}  // namespace fancy::test
