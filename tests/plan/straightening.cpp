// Indices that are formulas of the position become steps and borders, and mean what they did.
#include <fancy/reduce.hpp>

#include "support/harness.hpp"

namespace straightening_test {
namespace {

template <class E>
auto launch_of(const E& value, const gpu_like_executor& exec = {}) {
  return fx::explain(exec, [&](const auto& dry) { fx::eval(dry, value); }).launches.at(0);
}

template <class E>
void check_values(const E& value, const std::vector<typename E::value_type>& expected) {
  for_each_executor([&](const auto& exec) { CHECK(values_of(exec, value) == expected); });
}

}  // namespace

TEST_CASE("explain shows each rewrite, and none when they are turned off") {
  const auto x = counting(6, 32);
  const auto repeated = launch_of(fx::repeat(x, 3, 0));
  CHECK(repeated.shape == int64s{6, 3, 32});
  CHECK(repeated.folded_indices == 1);
  CHECK(repeated.split_axes == 1);
  CHECK(repeated.borders == 0);
  const auto rolled = launch_of(fx::roll(x, 4, 1));
  CHECK(rolled.borders == 1);
  CHECK(rolled.checked_indices == 0);
  CHECK(rolled.operands.at(1).access == "vector");
  const auto crooked = launch_of(fx::roll(x, 4, 1), gpu_like_executor{}.forcing({.unstraightened = true}));
  CHECK(crooked.folded_indices == 0);
  CHECK(crooked.operands.at(1).access == "indexed");
}

TEST_CASE("a formula that leaves its axis is still reported") {
  const auto x = counting(4);
  for_each_executor([&](const auto& exec) {
    CHECK(index_error_of([&] { fx::eval(exec, x(fx::arange(5))); }) == bad_index(4, 0, 4));
    CHECK(index_error_of([&] { fx::eval(exec, x(fx::arange(-5, 0))); }) == bad_index(-5, 0, 4));
    CHECK(index_error_of([&] { fx::eval(exec, x(fx::arange(10) / 2)); }) == bad_index(4, 0, 4));
    CHECK(index_error_of([&] { fx::eval(exec, x(fx::arange(10) % 5)); }) == bad_index(4, 0, 4));
  });
  check_values(x(fx::arange(-4, 2) / 2), {2, 2, 3, 3, 0, 0});
}

TEST_CASE("two indices that miss keep their own fills") {
  const auto x = counting(2, 2);
  const auto picked = [&](int row_fill, int column_fill) {
    return x(fx::or_fill(fx::arange(-1, 2), row_fill), fx::or_fill(fx::arange(3), column_fill));
  };
  check_values(picked(7, 7), {7, 1, 7});
  check_values(picked(7, 8), {7, 1, 8});
}

TEST_CASE("a quotient or remainder follows a split where it is a value") {
  const auto x = upload(int64s{100, 200, 300});
  const auto unpacked = [&](int count, int modulus) {
    const auto k = fx::arange(count);
    return x(k / 2) + k % modulus * 10 + k / 2;
  };
  CHECK(launch_of(unpacked(6, 2)).split_axes == 1);
  check_values(unpacked(6, 2), {100, 110, 201, 211, 302, 312});
  check_values(unpacked(5, 2), {100, 110, 201, 211, 302});
  check_values(unpacked(6, 3), {100, 110, 221, 201, 312, 322});

  // As steps, a large factor would cut the statement into a piece for each element.
  const auto k = fx::arange(6);
  const auto hashed = x(k / 2) + k / 2 * 5'000'000'000;
  CHECK(launch_of(hashed).pieces == 1);
  check_values(hashed, {100, 100, 5'000'000'200, 5'000'000'200, 10'000'000'300, 10'000'000'300});
}

TEST_CASE("a reshape that needs indices is a target, even for its own elements") {
  for_each_executor([](const auto& exec) {
    const auto x = counting(2, 3);
    const auto by_columns = fx::ravel(fx::transpose(x));
    fx::assign(exec, by_columns, fx::ravel(x));
    CHECK(contents(x) == ints{0, 2, 4, 1, 3, 5});
    fx::assign(exec, by_columns, array_of({10, 11, 12, 13, 14, 15}));
    CHECK(contents(x) == ints{10, 12, 14, 11, 13, 15});
  });
}

TEST_CASE("a rearrangement of the target is read before it is written") {
  for_each_executor([](const auto& exec) {
    const auto x = counting(6);
    fx::assign(exec, x, fx::roll(x, 2, 0));
    CHECK(contents(x) == ints{4, 5, 0, 1, 2, 3});
    fx::assign(exec, x, fx::repeat(x(":3"_s), 2, 0));
    CHECK(contents(x) == ints{4, 4, 5, 5, 0, 0});
    fx::assign(exec, x, fx::concatenate(x("2:"_s), x(":2"_s)));
    CHECK(contents(x) == ints{5, 5, 0, 0, 4, 4});
  });
}

TEST_CASE("a target right beside the source of a pad or a roll is no overlap") {
  const auto check = [](const auto& rearrange, const ints& expected) {
    for (const int source : {0, 1}) {
      const auto both = counting(2, 6);
      const auto statement = [&](auto exec) { fx::assign(exec, both(1 - source), rearrange(both(source))); };
      CHECK(fx::explain(gpu_like_executor{}, statement).launches.size() == 1);
      statement(gpu_like_executor{});
      CHECK(values_of(both(1 - source) - 6 * source) == expected);
    }
  };
  check([](const auto& x) { return fx::roll(x, 2, 0) + fx::roll(x, -1, 0) - x; }, {5, 6, 1, 2, 3, -2});
  check(
      [](const auto& x) {
        const auto padded = fx::pad(x, {{1, 1}}, fx::pad_mode::edge);
        return padded("2:"_s) + x - padded(":-2"_s);
      },
      {1, 3, 4, 5, 6, 6});
  const auto sums_by_threes = [](const auto& x) {
    return fx::sum(fx::sliding_window_view(fx::pad(x, {{1, 1}}), 3, 0), 1);
  };
  const auto both = counting(2, 6);
  CHECK(fx::explain(gpu_like_executor{}, both(1), sums_by_threes(both(0))).launches.size() == 1);
  for_each_reduction_plan([&](const auto& exec) {
    const auto apart = counting(12), overlapping = counting(12);
    fx::assign(exec, apart("6:"_s), sums_by_threes(apart(":6"_s)));
    CHECK(contents(apart) == ints{0, 1, 2, 3, 4, 5, 1, 3, 6, 9, 12, 9});
    fx::assign(exec, overlapping("5:11"_s), sums_by_threes(overlapping(":6"_s)));
    CHECK(contents(overlapping) == ints{0, 1, 2, 3, 4, 1, 3, 6, 9, 12, 9, 11});
  });
}

TEST_CASE("rearrangements of more than 2^32 elements") {
  constexpr std::int64_t n = (std::int64_t{1} << 33) + 6;
  const auto x = fx::linear_index(n);
  check_values(fx::roll(x, 2, 0)(":4"_s), {n - 2, n - 1, 0, 1});
  check_values(fx::roll(x, 2, 0)(slice(none, none, n / 2)), {n - 2, n / 2 - 2});
  check_values(fx::repeat(x, 2, 0)("-4:"_s), {n - 2, n - 2, n - 1, n - 1});
  check_values(fx::pad(x, 2, fx::pad_mode::reflect)("-4:"_s), {n - 2, n - 1, n - 2, n - 3});
  check_values(fx::concatenate(x, x)(slice(n - 1, n + 2)), {n - 1, 0, 1});
}

}  // namespace straightening_test
