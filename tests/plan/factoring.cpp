// A formula that has a name, and many uses, is evaluated once for each of its few values. Its kernels are
// made on a guess from the types, so the results must also be right where that guess is wrong.
#include <fancy/reduce.hpp>

#include "support/harness.hpp"
#include "support/matrix.hpp"

namespace factoring_test {
namespace {

/// The arrays that the last launch of `y = value` reads, counted at each place in its tree.
template <class E>
int reads_of(const E& value, const gpu_like_executor& exec = {}) {
  const auto plan = fx::explain(exec, [&](const auto& dry) { fx::eval(dry, value); });
  return static_cast<int>(plan.launches.back().operands.size()) - 1;
}

}  // namespace

TEST_CASE("six formulas of one type are right with any number of values, and few are read once each") {
  constexpr int rows = 5, columns = 40;
  const auto x = counting(rows, columns + 6);
  const auto formula = [](const auto& a, const auto& b, const auto& c, const auto& d, const auto& e,
                          const auto& f) { return (a * b - c) * 2 + (d & e) - f; };
  struct trial {
    int starts[6];
    int reads;  // room for three values, or else all six
  };
  for (const trial each : {trial{{0, 0, 0, 0, 0, 0}, 6},
                           {{4, 1, 1, 4, 4, 1}, 6},
                           {{0, 1, 2, 2, 1, 0}, 6},
                           {{0, 0, 1, 2, 3, 0}, 12},
                           {{5, 4, 3, 2, 1, 0}, 12}}) {
    const auto use_all = [&](const auto& term) {
      const int* at = each.starts;
      return formula(term(at[0]), term(at[1]), term(at[2]), term(at[3]), term(at[4]), term(at[5]));
    };
    const auto value = use_all(
        [&](int from) { return x(_, fx::slice(from, from + columns)) ^ x(_, fx::slice(0, columns)); });
    CHECK(reads_of(value) == each.reads);
    CHECK(reads_of(value, gpu_like_executor{}.forcing({.unstraightened = true})) == 12);
    const auto expected = table_of<int>(rows, columns, [&](int r, int k) {
      const int v = r * (columns + 6) + k;
      return use_all([&](int from) { return (v + from) ^ v; });
    });
    for_each_executor([&](const auto& exec) { CHECK(values_of(exec, value) == expected); });
  }
}

TEST_CASE("names of narrow elements, within names, tell scalars and broadcasts apart") {
  for (const int columns : {48, 37, 3}) {
    const auto x = counting<std::uint8_t>(7, columns);
    const auto by_row = counting<std::uint8_t>(7, 1);
    const auto formula = [](const auto& element, const auto& row) {
      const auto inner = [&](int offset) { return (element + offset) ^ row; };
      const auto outer = (inner(1) * inner(2) + element) | inner(1);
      return (outer * outer + (outer & inner(2))) ^ outer;
    };
    const auto value = formula(x, by_row);
    CHECK(reads_of(value) < reads_of(value, gpu_like_executor{}.forcing({.unstraightened = true})) / 2);
    const auto expected = table_of<std::uint8_t>(7, columns, [&](int r, int k) {
      return formula(static_cast<unsigned>(r * columns + k), static_cast<unsigned>(r));
    });
    for_each_executor([&](const auto& exec) { CHECK(values_of(exec, value) == expected); });
  }
}

TEST_CASE("named indices of gathers may be negative, may stay along a row, and are checked") {
  constexpr int side = 9;
  const auto image = counting(side, side);
  const auto corners = [&](const auto& u, const auto& v) {
    const auto i = fx::astype<int>(u), j = fx::astype<int>(v);
    return image(i, j) * i + image(i + 1, j) * j - image(i, j + 1) + image(i + 1, j + 1) * 2;
  };
  // The second has one index for each row, and a target whose first pack is short.
  for (const auto& [rows, columns, index_columns] : {std::tuple{3, 23, 23}, {4, 40, 1}}) {
    const auto row_at = [n = index_columns](int r, int k) { return (r * 5 + k % n * 3) % 14 - 6; };
    const auto column_at = [n = index_columns](int r, int k) { return (r + k % n * 7) % 12 - 4; };
    const auto spread = [&, n = rows, m = columns, own = index_columns](const floats& values) {
      return fx::broadcast_to(upload(fx::shape{n, own}, values), fx::shape{n, m});
    };
    floats down = table_of<float>(rows, index_columns, row_at);
    const auto v = spread(table_of<float>(rows, index_columns, column_at));
    const auto value = corners(spread(down), v);
    CHECK(reads_of(value) == 4 + 2);
    const auto expected = table_of<int>(rows, columns + 4, [&, n = columns](int r, int k) {
      if (k == 0 || k > n) return 0;
      const int i = row_at(r, k - 1), j = column_at(r, k - 1);
      const auto at = [&](int a, int b) -> int { return (a + side) % side * side + (b + side) % side; };
      return at(i, j) * i + at(i + 1, j) * j - at(i, j + 1) + at(i + 1, j + 1) * 2;
    });
    down.back() = side - 1;
    const auto beyond = corners(spread(down), v);
    for_each_executor([&, n = rows, m = columns](const auto& exec) {
      const auto y = zeros(n, m + 4);
      fx::assign(exec, y(_, "1:-3"_s), value);
      CHECK(contents(y) == expected);
      CHECK(index_error_of([&] { fx::assign(exec, y(_, "1:-3"_s), beyond); }) == bad_index(side, 0, side));
    });
  }
}

TEST_CASE("tied values share a name, which reads the targets' old elements") {
  constexpr int count = 1003;
  const auto step = [](const auto& p, const auto& q) {
    const auto mixed = p * 3 ^ q;
    return std::pair{mixed * mixed - p, (mixed & q) + mixed};
  };
  const auto expected = [&](bool first) {
    return table_of<int>(1, count, [&](int, int k) { return first ? step(k, k).first : step(k, k).second; });
  };
  for_each_executor([&](const auto& exec) {
    const auto p = counting(count), q = counting(count);
    const auto [next_p, next_q] = step(p, q);
    fx::assign(exec, fx::tie(p, q), next_p, next_q);
    CHECK(contents(p) == expected(true));
    CHECK(contents(q) == expected(false));
  });
}

TEST_CASE("names among borders are right at both ends of a row") {
  for (const auto& [rows, columns] : {std::pair{6, 64}, {70, 3}, {5, 1027}}) {
    const auto element = [n = columns](int r, int k) { return (r * 31 + modulo(k, n) * 17) % 23; };
    const auto x = upload(fx::shape{rows, columns}, table_of<int>(rows, columns, element));
    const auto formula = [](const auto& back, const auto& ahead) {
      return back * ahead + (back & ahead) - back + (ahead | 1);
    };
    const auto value = formula(x ^ fx::roll(x, 1, 1), x ^ fx::roll(x, -1, 1));
    CHECK(reads_of(value) == 6);
    const auto expected = table_of<int>(rows, columns, [&](int r, int k) {
      return formula(element(r, k) ^ element(r, k - 1), element(r, k) ^ element(r, k + 1));
    });
    for_each_executor([&](const auto& exec) { CHECK(values_of(exec, value) == expected); });
  }
}

TEST_CASE("names in a reduction's operand, and of its results, are right under every plan") {
  for (const auto& [rows, columns] : {std::pair{70, 3}, {9, 64}, {3, 1030}}) {
    INFO(rows, " x ", columns);
    const matrix x = matrix::drawn(rows, columns), w = matrix::drawn(rows, columns, 2);
    const auto data = x.on_backend<float>(), weights = w.on_backend<float>();
    const auto cubic = [](const auto& t) { return t * t * t - 2 * t + t; };
    const auto total = fx::sum(cubic(data * weights + 1), 1, fx::keepdims);
    const auto value = cubic(data - total / columns);
    CHECK(reads_of(value) <= 3);
    const auto totals =
        x.map([&](int64_t i, int64_t j) { return cubic(x(i, j) * w(i, j) + 1); }).per_row(std::plus<>{});
    const matrix expected =
        x.map([&, n = columns](int64_t i, int64_t j) { return cubic(x(i, j) - totals[i] / n); });
    for_each_reduction_plan([&](const auto& exec) {
      CHECK(matrix::of(fx::eval(exec, value)).is_close_to(expected, 1e-4, 1e-3));
    });
  }
}

}  // namespace factoring_test
