// What the generated cases of the rearrangements cannot show: plans, aliasing, types and rarer spellings.
#include <type_traits>

#include "support/harness.hpp"

TEST_CASE("step rewrites of a view are views of the same memory") {
  const auto a = counting(3, 4);
  const auto above = fx::diagonal(a, 1);
  CHECK(above.data() == a.data() + 1);
  CHECK(above.stride(0) == 5);
  CHECK(fx::flip(a, 0).stride(0) == -4);
  CHECK(fx::sliding_window_view(a, 2, 0).stride(2) == 4);
}

TEST_CASE("a whole reshape runs on strides, whatever the layout") {
  const auto source_access = [](const auto& source) {
    const auto plan = fx::explain(gpu_like_executor{}, zeros(64, 64), fx::reshape(source, 64, -1));
    REQUIRE(plan.launches.size() == 1);
    CHECK(plan.scratch_bytes == 0);
    for (const auto& leaf : plan.launches.front().operands) {
      if (leaf.role == "value") return leaf.access;
    }
    return std::string("none");
  };
  CHECK(source_access(zeros(16, 256)) == "vector");
  CHECK(source_access(zeros(16, 512)(_, "::2"_s)) == "scalar");
  CHECK(source_access(fx::transpose(zeros(256, 16))) == "scalar");
}

TEST_CASE("reshape to and from rank 0, and with an extent that cannot be inferred") {
  CHECK(fx::item(fx::reshape(counting(3, 3)("1:2"_s, "2:"_s))) == 5);
  CHECK(extents_of(fx::reshape(counting(3)(2), 1, -1)) == int64s{1, 1});
  CHECK_THROWS_AS(fx::reshape(zeros(2, 3), -1, -1), fx::shape_error);
  CHECK_THROWS_AS(fx::reshape(zeros(0, 3), 0, -1), fx::shape_error);
}

TEST_CASE("a rearrangement of the target is read first") {
  for_each_executor([](const auto& exec) {
    const auto a = counting(5);
    fx::assign(exec, a, fx::roll(a, 2, 0));
    CHECK(contents(a) == ints{3, 4, 0, 1, 2});
  });
}

TEST_CASE("a gather is reshaped, and the result subscripted") {
  const auto rows = counting(3, 4)(array_of({2, 0}));
  CHECK(values_of(fx::reshape(rows, 4, 2)("::-1"_s, 1)) == ints{3, 1, 11, 9});
}

TEST_CASE("roll along several axes, and repeat with no axis") {
  CHECK(values_of(fx::roll(counting(2, 3), {1, -1}, {0, 1})) == ints{4, 5, 3, 1, 2, 0});
  CHECK(values_of(fx::repeat(fx::transpose(counting(2, 2)), 2)) == ints{0, 0, 2, 2, 1, 1, 3, 3});
  CHECK_THROWS_AS(fx::repeat(zeros(2), -1), fx::shape_error);
}

TEST_CASE("pad takes one width for all sides, and fills with zero") {
  CHECK(values_of(fx::pad(array_of({5, 6}), 1)) == ints{0, 5, 6, 0});
  CHECK(values_of(fx::pad(array_of({5}), {2, 1}, fx::pad_mode::reflect)) == ints{5, 5, 5, 5});
}

TEST_CASE("a symmetric pad repeats the edge, however far it goes") {
  for (const int extent : {1, 2, 5, 40}) {
    for (const int width : {1, extent - 1, extent, 3 * extent + 1}) {
      ints expected;
      for (int k = -width; k < extent + width; ++k) {
        const int phase = (k + 8 * extent) % (2 * extent);
        expected.push_back(std::min(phase, 2 * extent - 1 - phase));
      }
      const auto padded = fx::pad(counting(extent), width, fx::pad_mode::symmetric);
      for_each_executor([&](const auto& exec) { CHECK(values_of(exec, padded) == expected); });
    }
  }
}

TEST_CASE("concatenate promotes its parts, and passes over empty ones") {
  const auto joined = fx::concatenate(array_of({1, 2}), zeros(0), array_of({0.5F}));
  static_assert(std::is_same_v<decltype(joined)::value_type, float>);
  CHECK(values_of(gpu_like_executor{}, joined) == floats{1, 2, 0.5F});
}

TEST_CASE("stack needs parts of one shape") {
  CHECK_THROWS_AS(fx::stack(zeros(2, 3), zeros(1, 3)), fx::shape_error);
  CHECK_THROWS_AS(fx::stack(fx::axis(1), zeros(2), zeros(3)), fx::shape_error);
}

TEST_CASE("ix_ unpacks into an open mesh") {
  const auto [rows, columns] = fx::ix_(zeros(2), zeros(3));
  CHECK(extents_of(rows) == int64s{2, 1});
  CHECK(extents_of(columns) == int64s{1, 3});
}
