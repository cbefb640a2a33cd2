// Writes under a mask that need no count, and so no header beyond core.hpp. The literal results are NumPy's.
#include "support/harness.hpp"

TEST_CASE("a scalar is assigned, or applied by a compound operator, where the mask holds") {
  const auto x = array_of({3, -1, 4, -2});
  x(x < 0) = 0;
  CHECK(contents(x) == ints{3, 0, 4, 0});
  x(x < 4) += 10;
  CHECK(contents(x) == ints{13, 10, 4, 10});
}

TEST_CASE("neither form counts or takes scratch") {
  const auto x = counting(64, 64);
  const auto y = zeros(64, 64);
  const gpu_like_executor exec{};
  for (const auto& plan : {fx::explain(exec, x(x < 0), 0),
                           fx::explain(exec, [&](auto dry) { fx::update(dry, x(x < 0), 1, fx::plus{}); }),
                           fx::explain(exec, [&](auto dry) { fx::copy_where(dry, x, y, x < 0); })}) {
    CHECK(plan.launches.size() == 1);
    CHECK(plan.scratch_bytes == 0);
  }
}

TEST_CASE("copy_where broadcasts the value and the mask to the target") {
  for_each_executor([](const auto& exec) {
    const auto x = counting(2, 3);
    fx::copy_where(exec, x, array_of({10, 20, 30}), array_of({0, -1})(_, newaxis) < 0);
    CHECK(contents(x) == ints{0, 1, 2, 10, 20, 30});
    CHECK_THROWS_AS(fx::copy_where(exec, x, x, zeros(2) < 0), fx::shape_error);
    CHECK_THROWS_AS(fx::copy_where(exec, x, zeros(2), x < 0), fx::shape_error);
  });
}

TEST_CASE("packs that the mask covers wholly, partly or not at all, across many blocks") {
  ints before = sequence(70001);
  ints expected = before;
  for (std::size_t k = 0; k != before.size(); ++k) {
    if (k % 23 < 9) {
      before[k] = -1;
      expected[k] = 0;
    }
  }
  for_each_executor([&](const auto& exec) {
    const auto x = upload(before);
    fx::assign(exec, x(x < 0), 0);
    CHECK(contents(x) == expected);
  });
}

TEST_CASE("a mask or a value that overlaps the target is read first") {
  for_each_executor([](const auto& exec) {
    const auto x = array_of({-1, 0, 0, 0});
    fx::assign(exec, x("1:"_s)(x(":-1"_s) < 0), -1);
    CHECK(contents(x) == ints{-1, -1, 0, 0});

    const auto y = array_of({-1, -2, 3, -4});
    fx::copy_where(exec, y, y("::-1"_s), y < 0);
    CHECK(contents(y) == ints{-4, 3, 3, -1});
  });
}

TEST_CASE("a mask must match its axes exactly, even an empty one") {
  const auto x = counting(4);
  for (const int length : {0, 1, 5}) CHECK_THROWS_AS(x(zeros(length) < 1) = 0, fx::shape_error);
  const std::string message = message_of<fx::shape_error>([] { zeros(2, 3)(zeros(3, 2) < 1) = 0; });
  CHECK(contains(message, "(2, 3)"));
  CHECK(contains(message, "(3, 2)"));
  CHECK(contents(x) == sequence(4));
}
