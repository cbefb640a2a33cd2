// take, put and put_along_axis. The literal results are NumPy's.
#include "support/harness.hpp"

TEST_CASE("with no axis, take counts in row-major order") {
  const auto t = fx::transpose(counting(2, 3));
  CHECK(values_of(fx::take(t, array_of({1, -2, 2}))) == ints{3, 2, 1});
  CHECK(index_error_of([&] { fx::eval(fx::take(t, array_of({6}))); }) == bad_index(6, 0, 6));
}

TEST_CASE("take with an integer drops the axis, and a policy is NumPy's mode") {
  const auto a = counting(2, 3);
  CHECK(extents_of(fx::take(a, -1, 1)) == int64s{2});
  CHECK(values_of(fx::take(a, fx::clip(array_of({-1, 7})), 1)) == ints{0, 2, 3, 5});
  CHECK_THROWS_AS(fx::take(a, 0, 2), fx::shape_error);
}

TEST_CASE("put repeats values that run out, and ignores those left over") {
  const auto a = zeros(2, 3);
  const auto put = [&](const ints& positions, const ints& values) {
    fx::put(gpu_like_executor{}, fx::transpose(a), upload(positions), upload(values));
    return contents(a);
  };
  CHECK(put({0, 1, -2}, {7, 8}) == ints{7, 0, 7, 8, 0, 0});
  CHECK(put({2}, {1, 2, 3}) == ints{7, 1, 7, 8, 0, 0});
  CHECK(put({2}, {}) == ints{7, 1, 7, 8, 0, 0});
  CHECK(index_error_of([&] { put({6}, {1}); }) == bad_index(6, 0, 6));
}

TEST_CASE("put of a scalar") {
  const auto a = zeros(4);
  fx::put(a, array_of({0, -1}), 5);
  CHECK(contents(a) == ints{5, 0, 0, 5});
}

TEST_CASE("put_along_axis broadcasts the index and the value") {
  for_each_executor([](const auto& exec) {
    const auto a = zeros(2, 3);
    fx::put_along_axis(exec, a, upload(fx::shape{2, 2}, ints{2, 0, 1, -1}), array_of({7, 8}), 1);
    CHECK(contents(a) == ints{8, 0, 7, 0, 7, 8});
    fx::put_along_axis(exec, a, upload(fx::shape{1, 1}, ints{1}), array_of({1, 2, 3}), -2);
    CHECK(contents(a) == ints{8, 0, 7, 1, 2, 3});
    CHECK(index_error_of([&] {
            fx::put_along_axis(exec, a, upload(fx::shape{1, 1}, ints{3}), zeros(1), 1);
          }) == bad_index(3, 1, 3));
    CHECK_THROWS_AS(fx::put_along_axis(exec, a, zeros(3, 1), zeros(1), 1), fx::shape_error);
  });
}
