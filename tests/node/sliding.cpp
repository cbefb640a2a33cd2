// Windows that start where an array says. A GPU checks their two ends, and reads them as runs.
#include "support/harness.hpp"

namespace sliding_test {

template <class Value>
std::string access_of(const gpu_like_executor& exec, const Value& value) {
  return fx::explain(exec, [&](auto dry) { fx::eval(dry, value); }).launches.at(0).operands.at(1).access;
}

template <class T, class I>
void check_windows() {
  constexpr int length = 250;
  const auto x = counting<T>(length);
  for (const auto& [width, step] : {std::pair{1, 1}, {5, 1}, {32, 1}, {77, 1}, {32, 3}, {32, -1}, {67, -2}}) {
    INFO("width ", width, ", step ", step);
    // Windows at both ends, one of negative indices, and one that crosses zero.
    const int reach = (width - 1) * step, low = std::max(-reach, 0), high = length - 1 - std::max(reach, 0);
    const std::vector<I> starts{low, high, low + 1, low - length, -reach / 2, high - 3};
    const auto expected = table_of<T>(
        6, width, [&, by = step](int row, int column) { return modulo(starts[row] + column * by, length); });
    const auto start = upload(starts);
    const auto windows = x(start(_, newaxis) + fx::arange<I>(0, width * step, step));
    for_each_executor([&, columns = width](const auto& exec) {
      CHECK(values_of(exec, windows) == expected);
      const auto padded = zeros<T>(6 * columns + 1);
      fx::assign(exec, fx::view<T, 2, space>(padded.data() + 1, {6, columns}), windows);
      const auto got = contents(padded);
      CHECK(std::vector<T>(got.begin() + 1, got.end()) == expected);
    });
  }
}

TEST_CASE("windows have NumPy's elements, whatever their step, sign and alignment") {
  check_windows<std::uint8_t, int>();
  check_windows<float, int64_t>();
}

TEST_CASE("a crop slides along one of its indices") {
  constexpr int rows = 3, columns = 16;
  const auto image = counting<std::int16_t>(9, 40);
  const ints tops{0, 6, 2}, lefts{24, 0, 7};
  const auto top = upload(tops), left = upload(lefts);
  const auto crops = image(top(_, newaxis, newaxis) + fx::arange(rows)(_, newaxis),
                           left(_, newaxis, newaxis) + (columns - 1) - fx::arange<int>(columns));
  const auto expected = table_of<std::int16_t>(3 * rows, columns, [&](int row, int column) {
    return (tops[row / rows] + row % rows) * 40 + lefts[row / rows] + columns - 1 - column;
  });
  for_each_executor([&](const auto& exec) { CHECK(values_of(exec, crops) == expected); });
#if !defined(FANCY_TEST_JIT)
  CHECK(access_of(gpu_like_executor{}, crops) == "sliding");
#endif
  CHECK(access_of(gpu_like_executor{}.forcing({.unstraightened = true}), crops) == "indexed");
}

TEST_CASE("the one element of a window that leaves its axis is reported") {
  const auto x = counting<float>(100);
  const auto error_of = [&](const auto& exec, int64_t first, int64_t step) {
    const auto start = array_of<int64_t>({first, first});
    return index_error_of([&] { fx::eval(exec, x(start(_, newaxis) + fx::arange(0, 32 * step, step))); });
  };
  for_each_executor([&](const auto& exec) {
    CHECK(error_of(exec, 68, 1) == "no error");
    CHECK(error_of(exec, 69, 1) == bad_index(100, 0, 100));
    CHECK(error_of(exec, -101, 1) == bad_index(-101, 0, 100));
    CHECK(error_of(exec, 30, -1) == "no error");
  });
}

TEST_CASE("an index that wraps round between two good ends is reported") {
  constexpr int lowest = INT32_MIN, third = 1431655765;  // of 2^32, nearly
  const auto x = counting<float>(100);
  const auto start = array_of<int>({lowest + 5, lowest + 5});
  const auto steep = fx::arange<int>(int64_t{lowest}, int64_t{INT32_MAX} + 1, third);
  for_each_executor([&](const auto& exec) {
    const std::string error = index_error_of([&] { fx::eval(exec, x(start(_, newaxis) + steep)); });
    CHECK((error == bad_index(5 + third, 0, 100) || error == bad_index(4 - third, 0, 100)));
  });
}

TEST_CASE("a window that is used twice is compared with its twin") {
  const auto x = counting<float>(20);
  const auto start = array_of<int>({3, 16});
  const auto window = x(start(_, newaxis) + fx::arange<int>(4));
  const floats expected{9, 16, 25, 36, 256, 289, 324, 361};
  for_each_executor([&](const auto& exec) { CHECK(values_of(exec, window * window) == expected); });
}

TEST_CASE("a start that varies along the row does not slide") {
  const auto x = counting<float>(100);
  const auto start = upload(fx::shape{2, 8}, ints{9, 0, 4, 4, 1, 7, 3, 2, 50, 40, 30, 20, 10, 0, 60, 70});
  const auto taken = x(start + fx::arange(8));
  const floats expected{9, 1, 6, 7, 5, 12, 9, 9, 50, 41, 32, 23, 14, 5, 66, 77};
  for_each_executor([&](const auto& exec) { CHECK(values_of(exec, taken) == expected); });
  CHECK(access_of(gpu_like_executor{}, taken) == "indexed");
}

}  // namespace sliding_test
