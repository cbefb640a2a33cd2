// Index policies at their limits, and what they cost. The generated cases cover ordinary values.
#include <limits>

#include "support/harness.hpp"

TEST_CASE("the extremes of the widest index types") {
  using limits = std::numeric_limits<std::int64_t>;
  const auto a = upload(sequence(5, 10));
  const auto i = upload(int64s{limits::min(), limits::max(), (std::int64_t{1} << 32) + 1, -1});
  CHECK(values_of(gpu_like_executor{}, a(fx::clip(i))) == ints{10, 14, 14, 10});
  CHECK(values_of(gpu_like_executor{}, a(fx::wrap(i))) == ints{12, 12, 12, 14});
  CHECK(values_of(gpu_like_executor{}, a(fx::or_fill(i, -7))) == ints{-7, -7, -7, -7});
  CHECK(values_of(a(fx::wrap(array_of({~std::uint64_t{0}})))) == ints{10});
}

TEST_CASE("a narrow negative index is skipped on an axis longer than its type's range") {
  const auto i = array_of<std::int8_t>({-1, 127});
  CHECK(values_of(gpu_like_executor{}, counting(300)(fx::or_skip(i))) == ints{0, 127});
}

TEST_CASE("an empty axis has nothing to clip or wrap to, but can be filled") {
  const auto i = array_of({0});
  CHECK(index_error_of([&] { fx::eval(gpu_like_executor{}, zeros(0)(fx::clip(i))); }) == bad_index(0, 0, 0));
  CHECK(index_error_of([&] { fx::eval(gpu_like_executor{}, zeros(0)(fx::wrap(i))); }) == bad_index(0, 0, 0));
  CHECK(values_of(gpu_like_executor{}, zeros(0)(fx::or_fill(i, -7))) == ints{-7});
}

TEST_CASE("a policy belongs to its own index") {
  const auto mixed = counting(2, 3)(fx::clip(array_of({9})), array_of({3}));
  CHECK(index_error_of([&] { fx::eval(mixed); }) == bad_index(3, 1, 3));
}

TEST_CASE("rows keep their vector access, in one launch") {
  const auto table = zeros(50, 256);
  const auto rows = zeros(40, 256);
  const auto i = zeros(40);
  const gpu_like_executor exec{};
  for (const auto& plan :
       {fx::explain(exec, rows, table(fx::clip(i))), fx::explain(exec, rows, table(fx::wrap(i))),
        fx::explain(exec, rows, table(fx::or_fill(i, -7))), fx::explain(exec, table(fx::or_skip(i)), rows)}) {
    REQUIRE(plan.launches.size() == 1);
    CHECK(plan.scratch_bytes == 0);
    int vector_operands = 0;
    for (const auto& leaf : plan.launches.front().operands) vector_operands += leaf.width == 4 ? 1 : 0;
    CHECK(vector_operands == 2);
  }
}
