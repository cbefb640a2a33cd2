// Selection by a mask that is counted: reads, writes from an array, and nonzero. Literal results are NumPy's.
#include <fancy/masks.hpp>

#include "support/harness.hpp"

TEST_CASE("a mask of rank 2 takes two axes and gives one") {
  const auto a = counting(2, 3, 2);
  const auto m = upload_mask(fx::shape{2, 3}, {0, 1, 1, 1, 0, 0});
  CHECK(extents_of(a(m)) == int64s{3, 2});
  CHECK(values_of(a(m, 1)) == ints{3, 5, 7});
  CHECK(values_of(a(m, array_of({0, 1, 0}))) == ints{2, 5, 6});
  CHECK_THROWS_AS(fx::eval(a(m, array_of({0, 1}))), fx::shape_error);
  CHECK_THROWS_AS(fx::eval(a(array_of({true}))), fx::shape_error);
}

TEST_CASE("the order is row-major, not that of memory") {
  const auto t = fx::transpose(counting(2, 3));
  CHECK(values_of(t(t > 0)) == ints{3, 1, 4, 2, 5});
}

TEST_CASE("any byte but zero is true") {
  const auto m = upload_mask(fx::shape{3}, {2, 0, 255});
  CHECK(values_of(counting(3)(m)) == ints{0, 2});
}

TEST_CASE("a selection is lazy, and is an operand like any other") {
  const auto y = array_of({3, -1, 4, -2});
  const auto w = array_of({10, 20, 30, 40});
  const auto chosen = w(y < 0);
  CHECK(values_of(chosen) == ints{20, 40});
  y(y < 0) = chosen + y(y < 0);
  CHECK(contents(y) == ints{3, 19, 4, 38});
  CHECK(chosen.size() == 0);
}

TEST_CASE("the value has one element or the mask's count, and may have leading ones") {
  const auto c = zeros(4);
  const auto m = array_of({true, false, true, true});
  CHECK_THROWS_AS(c(m) = array_of({1, 2}), fx::shape_error);
  CHECK(contents(c) == ints{0, 0, 0, 0});
  c(m) = array_of({9});
  CHECK(contents(c) == ints{9, 0, 9, 9});
  c(m) = counting(1, 3);
  CHECK(contents(c) == ints{0, 0, 1, 2});
}

TEST_CASE("a value that overlaps the target is read first") {
  const auto a = counting(5);
  a(array_of({true, true, true, true, true})) = a("::-1"_s);
  CHECK(contents(a) == ints{4, 3, 2, 1, 0});
}

TEST_CASE("a bad index under a mask is reported") {
  const auto gathered = counting(3)(array_of({0, 7}));
  CHECK(index_error_of([&] { fx::eval(gathered(array_of({true, true}))); }) == bad_index(7, 0, 3));
}

TEST_CASE("nonzero gives one array of coordinates for each axis") {
  const auto [rows, columns] = fx::nonzero(upload_mask(fx::shape{2, 3}, {0, 1, 1, 1, 0, 0}));
  CHECK(contents(rows) == int64s{0, 0, 1});
  CHECK(contents(columns) == int64s{1, 2, 0});
  CHECK(contents(fx::nonzero(array_of({0, -3, 0, 256}))[0]) == int64s{1, 3});
  CHECK(fx::nonzero(zeros(5))[0].size() == 0);
  CHECK(fx::nonzero(zeros(0))[0].size() == 0);
}

TEST_CASE("a selection across many blocks") {
  ints values = sequence(300007);
  ints expected;
  for (int& value : values) {
    if (value % 1021 < 400) {
      value = -value;
    } else {
      expected.push_back(value);
    }
  }
  const auto x = upload(values);
  CHECK(values_of(x(x > 0)) == expected);
}

TEST_CASE("explain refuses to count a mask that its dry run never computed") {
  const auto x = counting(5);
  const auto work = [&](auto dry) { fx::eval(dry, x(fx::eval(dry, x > 2))); };
  CHECK(contains(message_of<fx::shape_error>([&] { fx::explain(plain_executor{}, work); }), "same dry run"));
}
