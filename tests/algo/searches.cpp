// searchsorted, isin, bincount and the unique functions.
#include <fancy/sets.hpp>
#include <fancy/sort.hpp>
#include <map>

#include "support/line_checks.hpp"

namespace searches_test {

TEST_CASE("searchsorted on each side, in tables of any length") {
  const ints needles = drawn(1001, -5, 305);
  for (const int length : {0, 1, 2, 31, 32, 100, 1024, 5000, 70'000}) {
    CAPTURE(length);
    ints table = drawn(length, 0, 300, 2);
    std::sort(table.begin(), table.end());
    int64s left;
    int64s right;
    for (const int needle : needles) {
      left.push_back(std::lower_bound(table.begin(), table.end(), needle) - table.begin());
      right.push_back(std::upper_bound(table.begin(), table.end(), needle) - table.begin());
    }
    CHECK(bool(values_of(gpu_like_executor{}, fx::searchsorted(upload(table), upload(needles))) == left));
    CHECK(bool(values_of(fx::searchsorted(upload(table), upload(needles), fx::side::right)) == right));
  }
}

TEST_CASE("NaN is last, the zeros are equal, and a scalar is not rounded") {
  const auto table = array_of<float>({-infinity, -0.0F, 0.0F, 0.1F, infinity, not_a_number, -not_a_number});
  const auto needles = array_of<float>({0.0F, -0.0F, infinity, -not_a_number});
  CHECK(values_of(fx::searchsorted(table, needles)) == int64s{1, 1, 4, 5});
  CHECK(values_of(fx::searchsorted(table, needles, fx::side::right)) == int64s{3, 3, 5, 7});
  CHECK(values_of(fx::searchsorted(table, 0.1, fx::side::right)) == int64s{3});
  CHECK(values_of(fx::searchsorted(array_of({16'777'216.0F}), array_of({16'777'217}))) == int64s{1});
}

TEST_CASE("a search reads a lazy table, is an index, and sees a target that overlaps its table") {
  const gpu_like_executor exec;
  const auto falling = array_of({40, 30, 20, 10});
  const auto x = upload<float>(fx::shape{2, 2}, {5, 25, 41, 100});
  const auto bucket = fx::searchsorted(falling(array_of({0, 1, 2, 3})(slice(none, none, -1))) * 2, x);
  const auto y = zeros<int>(2, 2);
  CHECK(fx::explain(exec, y, (counting(5) * 3)(bucket)).launches.size() == 1);
  CHECK(values_of(exec, (counting(5) * 3)(bucket)) == ints{0, 3, 6, 12});
  CHECK(values_of(exec, fx::sum(fx::searchsorted(fx::cumulative_sum(falling), x), 1)) == int64s{0, 4});
  const auto table = array_of({0, 10, 20, 30});
  fx::assign(exec, table, fx::searchsorted(table, array_of({35, 25, 2, 1})));
  CHECK(contents(table) == ints{4, 3, 1, 1});
  CHECK(contains(message_of<fx::shape_error>([&] { fx::searchsorted(x, x); }),
                 "must have one axis, but its shape is (2, 2)"));
}

TEST_CASE("an unsorted table gives positions in range") {
  const int64s found = values_of(fx::searchsorted(upload(drawn(77, 0, 99)), upload(drawn(500, -9, 109, 2))));
  CHECK(*std::min_element(found.begin(), found.end()) >= 0);
  CHECK(*std::max_element(found.begin(), found.end()) <= 77);
}

TEST_CASE("isin") {
  const auto x = array_of<float>({3, -0.0F, not_a_number, 8, 9});
  const auto set = upload<float>(fx::shape{2, 2}, {8, not_a_number, 0, 3});
  CHECK(values_of(gpu_like_executor{}, fx::astype<int>(fx::isin(x, set))) == ints{1, 1, 0, 1, 0});
  CHECK(values_of(gpu_like_executor{}, fx::astype<int>(fx::isin(x, set(slice(0))))) == ints{0, 0, 0, 0, 0});
}

TEST_CASE("bincount takes no value outside its bins, not even a negative one") {
  const auto index = array_of<std::int8_t>({2, 0, 2});
  CHECK(contents(fx::bincount(index, 4)) == int64s{1, 0, 2, 0});
  CHECK(contents(fx::bincount(index, array_of({0.5F, 1.0F, 2.0F}), 3)) == std::vector<double>{1, 0, 2.5});
  CHECK(index_error_of([&] { fx::bincount(gpu_like_executor{}, index, 2); }) == bad_index(2, 0, 2));
  CHECK(index_error_of([&] {
          fx::bincount(gpu_like_executor{}, array_of<std::int8_t>({0, -1, 0, 0}), 300);
        }) == bad_index(-1, 0, 300));
}

TEST_CASE("unique integers, close together and far apart") {
  for (const int most : {0, 40, 1'000'000}) {
    for (const int rows : {0, 1, 3000}) {
      const ints values = drawn(std::int64_t{2} * rows, -most, most);
      std::map<int, int64s> places;
      for (int k = 0; k < 2 * rows; ++k) places[values[k]].push_back(k);
      ints distinct;
      int64s firsts;
      int64s counts;
      int64s inverse(values.size());
      for (const auto& [value, positions] : places) {
        for (const std::int64_t position : positions) inverse[position] = std::ssize(distinct);
        distinct.push_back(value);
        firsts.push_back(positions[0]);
        counts.push_back(std::ssize(positions));
      }
      const auto found = fx::unique_all(gpu_like_executor{}, upload(fx::shape{rows, 2}, values));
      CHECK(bool(contents(found.values) == distinct));
      CHECK(bool(contents(found.indices) == firsts));
      CHECK(bool(contents(found.inverse_indices) == inverse));
      CHECK(bool(contents(found.counts) == counts));
      CHECK(found.inverse_indices.shape() == fx::shape{rows, 2});
    }
  }
}

TEST_CASE("unique keeps one NaN, and the array API's functions each") {
  const auto x = array_of<float>({not_a_number, -0.0F, 2, 0, not_a_number});
  CHECK(identical(contents(fx::unique(x)), floats{-0.0F, 2, not_a_number}));
  CHECK(fx::unique_values(x).size() == 4);
  CHECK(contents(fx::unique_counts(x).counts) == int64s{2, 1, 1, 1});
  CHECK(contents(fx::unique_inverse(x).inverse_indices) == int64s{2, 0, 1, 0, 3});
}

TEST_CASE("the positions in sparse and dense masks, aligned or not") {
  for (const int one_in : {2, 50}) {
    const ints values = drawn(9001, 1, one_in);
    const auto mask = fx::eval(upload(values) == 1);
    for (const int start : {0, 3}) {
      int64s expected;
      for (int k = start; k < 9001; ++k)
        if (values[k] == 1) expected.push_back(k - start);
      CHECK(bool(contents(fx::nonzero(gpu_like_executor{}, mask(slice(start, none)))[0]) == expected));
    }
  }
}

}  // namespace searches_test
