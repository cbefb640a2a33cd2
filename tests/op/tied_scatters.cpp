// Tied targets that have indices.
#include "support/harness.hpp"

TEST_CASE("rows swap through index arrays") {
  for_each_executor([](const auto& exec) {
    const auto x = counting(4, 2);
    const auto i = array_of({0, 1});
    const auto j = array_of({3, 2});
    fx::assign(exec, fx::tie(x(i), x(j)), x(j), x(i));
    CHECK(contents(x) == ints{6, 7, 4, 5, 2, 3, 0, 1});
  });
}

TEST_CASE("one target's index may be another target, of another type") {
  for_each_executor([](const auto& exec) {
    const auto index = array_of({2, 0, 1});
    const auto x = zeros<double>(3);
    fx::assign(exec, fx::tie(index, x(index)), 99, array_of({0.5, 1.5, 2.5}));
    CHECK(contents(index) == ints{99, 99, 99});
    CHECK(contents(x) == std::vector{1.5, 2.5, 0.5});
  });
}

TEST_CASE("under validated(), a bad index in one target leaves both untouched") {
  for_each_executor([](const auto& exec) {
    const auto a = zeros(2);
    const auto b = zeros(2);
    const auto write = [&](int last) {
      fx::assign(exec.validated(), fx::tie(a, b(array_of({1, last}))), 7, 8);
    };
    CHECK(index_error_of([&] { write(2); }) == bad_index(2, 0, 2));
    CHECK(contents(a) == ints{0, 0});
    CHECK(contents(b) == ints{0, 0});
    write(0);
    CHECK(contents(a) == ints{7, 7});
    CHECK(contents(b) == ints{8, 8});
  });
}
