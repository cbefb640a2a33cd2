// Reductions whose operands wait in shared memory, or whose passes are aligned apart, against plain loops.
#include <fancy/reduce.hpp>
#include <fancy/scan.hpp>
#include <fancy/sort.hpp>

#include "support/harness.hpp"
#include "support/matrix.hpp"

namespace parking_test {

matrix times_column_sums(const matrix& a, const matrix& b) {
  const auto sums =
      a.map([&](int64_t i, int64_t j) { return a(i, j) * b(i, j); }).transposed().per_row(std::plus{});
  return a.map([&](int64_t i, int64_t j) { return a(i, j) * sums[j]; });
}

TEST_CASE(
    "columns are right whether they fit in shared memory or pass through it, and with a short last pack") {
  for (const auto& [rows, columns] : {std::pair{5, 64}, {35, 37}, {97, 16}, {1030, 22}}) {
    INFO(rows, " x ", columns);
    const matrix a = matrix::drawn(rows, 64).columns_from(64 - columns);
    const matrix b = matrix::drawn(rows, 64, 2).columns_from(64 - columns);
    const matrix expected = times_column_sums(a, b);
    for_each_reduction_plan([&](const auto& exec) {
      const auto room = zeros<float>(2, rows, 64);
      const auto x = room(0, _, slice(columns)), w = room(1, _, slice(columns));
      fx::assign(x, a.on_backend<float>());
      fx::assign(w, b.on_backend<float>());
      fx::assign(exec, x, x * fx::sum(x * w, 0));
      CHECK(matrix::of(fx::eval(x)).is_close_to(expected));
    });
  }
}

TEST_CASE("an operand is parked through indices that have turned out to change nothing") {
  for (const int rows : {9, 700}) {
    const matrix a = matrix::drawn(rows, 32);
    const auto x = a.on_backend<float>();
    for_each_reduction_plan([&](const auto& exec) {
      CHECK(matrix::of(fx::eval(exec, x * fx::sum(x(fx::arange(rows)) * x, 0)))
                .is_close_to(times_column_sums(a, a)));
    });
  }
}

TEST_CASE("columns of reversed rows are parked from their end") {
  const matrix a = matrix::drawn(700, 32);
  const matrix reversed = a.map([&](int64_t i, int64_t j) { return a(699 - i, j); });
  const auto x = a.on_backend<float>();
  for_each_reduction_plan([&](const auto& exec) {
    CHECK(matrix::of(fx::eval(exec, fx::flip(x, 0) * fx::sum(fx::flip(x, 0) * x, 0)))
              .is_close_to(times_column_sums(reversed, a)));
  });
}

TEST_CASE("a later pass shares parked rows only where its indices are the same") {
  const matrix a = matrix::drawn(3, 203);
  const auto sums = a.per_row(std::plus{});
  const auto table = a.on_backend<float>();
  const auto ids = array_of({2, 0, 1, 1, 7});
  const auto first = ids(slice(3)), second = ids(slice(1, 4)), last = ids(slice(2, 5));
  for_each_reduction_plan([&](const auto& exec) {
    const auto scaled = [&](const auto& reduced, const auto& written) {
      return fx::eval(exec, table(written) * fx::sum(table(reduced), 1, fx::keepdims));
    };
    CHECK(matrix::of(scaled(first, second)).is_close_to(a.map([&](int64_t i, int64_t j) {
      return a(std::min<int64_t>(i, 1), j) * sums[(i + 2) % 3];
    })));
    const auto rolled = fx::roll(table(first), 0, 1);
    CHECK(
        matrix::of(fx::eval(exec, rolled * fx::sum(rolled, 1, fx::keepdims)))
            .is_close_to(a.map([&](int64_t i, int64_t j) { return a((i + 2) % 3, j) * sums[(i + 2) % 3]; })));
    CHECK(index_error_of([&] { scaled(first, last); }) == bad_index(7, 0, 3));
    CHECK(index_error_of([&] { scaled(last, last); }) == bad_index(7, 0, 3));
  });
}

TEST_CASE("a row is parked by the first pass to run, which need not be the first that was written") {
  const matrix a = matrix::drawn(3, 4096), b = matrix::drawn(3, 4096, 2);
  const auto x = a.on_backend<float>(), w = b.on_backend<float>();
  const auto a_sums = a.per_row(std::plus{}), b_sums = b.per_row(std::plus{});
  const matrix expected =
      matrix(3, 1).map([&](int64_t i, int64_t) { return a_sums[i] + b_sums[i] / 4096 + b_sums[i]; });
  for_each_reduction_plan([&](const auto& exec) {
    CHECK(matrix::of(fx::eval(exec, fx::sum(x, 1) + fx::mean(w, 1) + fx::sum(w, 1))).is_close_to(expected));
  });
}

TEST_CASE("stored results and needles are read from where they are") {
  const matrix a = matrix::drawn(40, 64);
  const auto x = a.on_backend<float>();
  const auto check = [&](const auto& operand, const matrix& values) {
    const auto sums = values.per_row(std::plus{});
    for_each_reduction_plan([&](const auto& exec) {
      CHECK(matrix::of(fx::eval(exec, operand * fx::sum(operand, 1, fx::keepdims)))
                .is_close_to(values.map([&](int64_t i, int64_t j) { return values(i, j) * sums[i]; })));
      const matrix ones = values.map([](int64_t, int64_t) { return 1.0; });
      CHECK(matrix::of(fx::eval(exec, operand * fx::sum(operand, 0)))
                .is_close_to(times_column_sums(values, ones)));
    });
  };
  SUBCASE("a reduction") {
    check(fx::sum(fx::broadcast_to(x, 3, 40, 64), 0),
          a.map([&](int64_t i, int64_t j) { return 3 * a(i, j); }));
  }
  SUBCASE("a reduction, reduced again") {
    const auto sums = a.transposed().per_row(std::plus{});
    for_each_reduction_plan([&](const auto& exec) {
      const auto twice = fx::sum(fx::sum(fx::broadcast_to(x, 100, 40, 64), 0), 0, fx::keepdims);
      CHECK(matrix::of(fx::eval(exec, twice)).is_close_to(matrix(1, 64).map([&](int64_t, int64_t j) {
        return 100 * sums[j];
      })));
    });
  }
  SUBCASE("a scan") {
    check(fx::cumulative_sum(fx::abs(x), 1), a.map([&](int64_t i, int64_t j) {
      double total = 0;
      for (int64_t k = 0; k <= j; ++k) total += std::abs(a(i, k));
      return total;
    }));
  }
  SUBCASE("a search") {
    const auto edges = array_of({-0.3F, 0.3F});
    check(fx::astype<float>(fx::searchsorted(edges, x)),
          a.map([&](int64_t i, int64_t j) { return 1.0 * (a(i, j) > -0.3F) + (a(i, j) > 0.3F); }));
  }
}

TEST_CASE("a source and a target that are aligned differently each keep their own packs") {
  for (const auto& [lines, columns] : {std::pair{1, 8}, {1, 1030}, {3, 41}, {2, 700}}) {
    for (const auto& [from, to] : {std::pair{0, 1}, {1, 0}, {3, 2}}) {
      INFO(lines, " x ", columns, " from ", from, " to ", to);
      const matrix a = matrix::drawn(5, lines * columns);
      const auto sums = a.per_row(std::plus{});
      const auto x = zeros<float>(5, lines, columns + 4);
      const auto source = x(ellipsis, slice(from, from + columns));
      fx::assign(source, fx::reshape(a.on_backend<float>(), 5, lines, columns));
      const matrix expected = a.map([&](int64_t i, int64_t j) { return a(i, j) - sums[i]; });
      for_each_reduction_plan([&](const auto& exec) {
        const auto y = zeros<float>(5, lines, columns + 5);
        const auto target = y(ellipsis, slice(to, to + columns));
        fx::assign(exec, target, source - fx::sum(source, 1, 2, fx::keepdims));
        CHECK(matrix::of(fx::eval(target)).is_close_to(expected));
        CHECK(values_of(y(ellipsis, slice(to + columns, none))) == floats(5 * lines * (5 - to)));
      });
    }
  }
}

}  // namespace parking_test
