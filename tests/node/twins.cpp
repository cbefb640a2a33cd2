// A subexpression that a statement has several times is evaluated once, and one that only looks alike is not
// taken for it.
#include <fancy/reduce.hpp>
#include <fancy/scan.hpp>

#include "support/harness.hpp"
#include "support/matrix.hpp"

namespace twins_test {
namespace {

template <class E>
int repeats_in(const E& value, const gpu_like_executor& exec = {}) {
  return fx::explain(exec, [&](const auto& dry) { fx::eval(dry, value); }).launches.back().repeats;
}

#ifndef TESTS_DEVICE
struct counted {
  int* calls;
  int operator()(int value) const {
    ++*calls;
    return value + 1;
  }
};
#endif

}  // namespace

#ifndef TESTS_DEVICE
TEST_CASE("a function that is used twice is called once for each element") {
  const auto x = counting(5, 37);
  int calls = 0;
  const auto e = fx::map(counted{&calls}, x);
  const auto calls_of = [&](const auto& exec, const auto& value) {
    calls = 0;
    fx::eval(exec, value);
    return calls;
  };
  CHECK(calls_of(fx::cpu{1}, e * e + e) == 5 * 37);
  // Resolving a row's index evaluates one element more.
  CHECK(calls_of(fx::cpu{1}, e(fx::list(4, 0, 2)) + 1) <= 3 * 38);
  CHECK(calls_of(gpu_like_executor{}, e * e + e) == 5 * 37);
  CHECK(calls_of(gpu_like_executor{}, fx::sum(e * e, 1)) == 5 * 37);
  CHECK(calls_of(gpu_like_executor{}.forcing({.unstraightened = true}), e * e + e) == 3 * 5 * 37);
}
#endif

TEST_CASE("gathers of one type are twins only if their tables, indices and layouts are the same") {
  const auto x = counting(4, 24);
  const auto other = fx::eval(x + 1000);
  const auto i = array_of({3, 0, -2}), j = array_of({1, 1, 2});
  const int rows_i[] = {3, 0, 2}, rows_j[] = {1, 1, 2};
  const auto formula = [](const auto& a, const auto& b, const auto& c, const auto& d) {
    return a + 2 * b - 5 * c + 11 * d;
  };
  const auto check = [&](const auto& value, int repeats, const auto& element) {
    CHECK(repeats_in(value) == repeats);
    const auto expected =
        table_of(3, 24, [&](int r, int k) { return element(rows_i[r] * 24, rows_j[r] * 24, k); });
    for_each_executor([&](const auto& exec) { CHECK(values_of(exec, value) == expected); });
  };
  const auto flipped = x(_, "::-1"_s), same = x(_, _);
  check(formula(same(i), same(j), same(j), same(i)), 2,
        [&](int a, int b, int k) { return formula(a + k, b + k, b + k, a + k); });
  check(formula(same(i), same(i), same(j), same(j)), 2,
        [&](int a, int b, int k) { return formula(a + k, a + k, b + k, b + k); });
  check(formula(same(i), flipped(i), other(_, _)(i), same(j)), 0,
        [&](int a, int b, int k) { return formula(a + k, a + 23 - k, a + k + 1000, b + k); });
}

TEST_CASE("twins of narrow elements and of conditions keep each lane apart") {
  const auto x = counting<std::int16_t>(4, 48);
  const auto i = array_of({3, 0, 2}), j = array_of({1, 1, 0});
  const int rows_i[] = {3, 0, 2}, rows_j[] = {1, 1, 0};
  const auto a = x(i), b = x(j);
  const auto is_chosen = (a % 3 == 1) & (b > 50);
  const auto value = fx::where(is_chosen, a + b, a) - fx::where(is_chosen, b, a + a);
  CHECK(repeats_in(value) > 0);
  const auto expected = table_of(3, 48, [&](int r, int k) {
    const int first = rows_i[r] * 48 + k, second = rows_j[r] * 48 + k;
    return first % 3 == 1 && second > 50 ? first : -first;
  });
  for_each_executor([&](const auto& exec) { CHECK(values_of(exec, fx::astype<int>(value)) == expected); });
}

TEST_CASE("formulas that differ in a scalar or in a start are told apart") {
  const auto x = counting(3, 41);
  const auto term = [&](int from, int scale) {
    return x(_, fx::slice(from, from + 40)) * scale + x(_, ":40"_s);
  };
  const auto value =
      fx::where(term(0, 2) > 100, term(0, 3), term(1, 2)) - term(0, 2) + term(1, 2) * term(0, 3);
  CHECK(repeats_in(value) == 3);
  const auto expected = table_of(3, 40, [](int r, int k) {
    const int v = r * 41 + k;
    return (3 * v > 100 ? 4 * v : 3 * v + 2) - 3 * v + (3 * v + 2) * 4 * v;
  });
  for_each_executor([&](const auto& exec) { CHECK(values_of(exec, value) == expected); });
}

TEST_CASE("three formulas of one type are right whether all, some or none of them are twins") {
  const auto x = counting(6, 43);
  const auto term = [&](int from) { return x(_, fx::slice(from, from + 40)) * 3 + x(_, ":40"_s); };
  for (const fx::shape<4> trial : {fx::shape{1, 1, 1, 2}, {1, 1, 2, 1}, {1, 2, 2, 1}, {1, 2, 3, 0}}) {
    INFO("starts and repeats: ", trial);
    const auto [a, b, c] = std::tuple<int, int, int>(trial[0], trial[1], trial[2]);
    const auto value = fx::maximum(term(a), 500) - fx::minimum(term(b), term(c) / 2);
    CHECK(repeats_in(value) == trial[3]);
    const auto expected = table_of(6, 40, [a = a, b = b, c = c](int r, int k) {
      const int v = 4 * (r * 43 + k);
      return std::max(v + 3 * a, 500) - std::min(v + 3 * b, (v + 3 * c) / 2);
    });
    for_each_executor([&](const auto& exec) { CHECK(values_of(exec, value) == expected); });
  }
}

TEST_CASE("an index that is used twice is worked out once, and still checked") {
  const auto x = counting(7, 16), y = fx::eval(x * 100);
  const auto keys = array_of({5, 0, 9, 2});
  const auto hash = [&](int size) { return ((keys * 3 + 1) * keys + 4) % size; };
  const auto value = x(hash(7)) + fx::astype<short>(y)(hash(7));
  CHECK(repeats_in(value) == 1);
  const int rows[] = {0, 4, 4, 4};
  const auto expected = table_of(4, 16, [&](int r, int k) { return (rows[r] * 16 + k) * 101; });
  for_each_executor([&](const auto& exec) {
    CHECK(values_of(exec, value) == expected);
    CHECK(index_error_of([&] { fx::eval(exec, x(hash(7)) + fx::astype<short>(y)(hash(11))); }) ==
          bad_index(7, 0, 7));
  });
}

TEST_CASE("a square's factor is evaluated once, and two factors that differ each are") {
  const auto x = counting(5, 16);
  const auto ids = array_of({3, 0, 4});
  const int rows[] = {3, 0, 4};
  const auto less = [&](int row) { return x(ids) - x(row); };
  CHECK(repeats_in(less(1) * less(1)) == 1);
  for_each_executor([&](const auto& exec) {
    for (const int other : {1, 2})
      CHECK(values_of(exec, less(1) * less(other)) ==
            table_of(3, 16, [&](int r, int) { return 256 * (rows[r] - 1) * (rows[r] - other); }));
  });
}

TEST_CASE("two scans of one type are no twins") {
  const auto a = array_of({1, 2, 3}), b = array_of({10, 20, 30});
  const auto first = fx::cumulative_sum(a, 0), second = fx::cumulative_sum(b, 0);
  CHECK(values_of((first * 2 + first) - (second * 2 + second)) == int64s{-27, -81, -162});
}

TEST_CASE("twins, and functions of a row's results, are right under every plan of a reduction") {
  for (const auto& [rows, columns] : {std::pair{70, 3}, {9, 64}, {3, 1030}}) {
    INFO(rows, " x ", columns);
    const matrix x = matrix::drawn(rows, columns);
    const auto data = x.on_backend<float>();
    const auto e = fx::exp(data * 0.5F);
    const auto value = e * fx::rsqrt(fx::sum(e * e, 1, fx::keepdims)) + e;
    const auto squares = x.per_row([](double total, double v) { return total + std::exp(v); });
    const matrix expected =
        x.map([&](int64_t i, int64_t j) { return std::exp(x(i, j) / 2) * (1 / std::sqrt(squares[i]) + 1); });
    CHECK(repeats_in(value) == 2);
    for_each_reduction_plan(
        [&](const auto& exec) { CHECK(matrix::of(fx::eval(exec, value)).is_close_to(expected)); });
  }
}

}  // namespace twins_test
