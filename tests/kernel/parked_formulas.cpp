// Formulas that several passes over a row share, against plain loops.
#include <fancy/reduce.hpp>

#include "support/harness.hpp"
#include "support/matrix.hpp"

namespace parked_formulas_test {

matrix plus(const matrix& a, const matrix& b) {
  return a.map([&](int64_t i, int64_t j) { return a(i, j) + b(i, j); });
}

matrix times_row_sums(const matrix& a, const matrix& summed) {
  const auto sums = summed.per_row(std::plus{});
  return a.map([&](int64_t i, int64_t j) { return a(i, j) * sums[i]; });
}

TEST_CASE("a later pass recalls a formula only where it is the same") {
  for (const int columns : {8, 203, 2400}) {
    INFO(columns, " columns");
    const matrix a = matrix::drawn(6, columns), b = matrix::drawn(6, columns, 2);
    const matrix reversed = b.map([&](int64_t i, int64_t j) { return b(5 - i, j); });
    const auto x = a.on_backend<float>(), r = b.on_backend<float>();
    for_each_reduction_plan([&](const auto& exec) {
      const auto scaled = [&](const auto& written, const auto& summed) {
        return matrix::of(fx::eval(exec, written * fx::sum(summed, 1, fx::keepdims)));
      };
      const matrix h = plus(a, b);
      CHECK(scaled(x + r, x + r).is_close_to(times_row_sums(h, h)));
      CHECK(scaled(x + x, x + r).is_close_to(times_row_sums(plus(a, a), h)));
      CHECK(scaled(x + r, x + fx::flip(r, 0)).is_close_to(times_row_sums(h, plus(a, reversed))));
      CHECK(scaled(x * 2 + r, x * 1 + r).is_close_to(times_row_sums(plus(a, h), h)));
    });
  }
}

template <class T>
void check_loose_rows(int columns, int target_lead) {
  INFO(columns, " columns, into a target that leads by ", target_lead);
  const matrix a = matrix::drawn(5, columns + 1), b = matrix::drawn(5, columns + 2, 2);
  const matrix own = a.columns_from(1), added = b.columns_from(2), h = plus(own, added);
  const matrix filled =
      h.map([&](int64_t i, int64_t j) { return (i < 4 ? own(i + 1, j) : 0) + added(i, j); });
  const auto x = a.on_backend<T>()(_, slice(1, none)), r = b.on_backend<T>()(_, slice(2, none));
  const auto ids = array_of({0, 1, 2, 3, 4, 5});
  for_each_reduction_plan([&](const auto& exec) {
    const auto y = zeros<T>(5, columns + target_lead);
    const auto scales = [&](const auto& rows, const matrix& expected) {
      fx::assign(exec, y(_, slice(target_lead, none)), rows * fx::sum(rows, 1, fx::keepdims));
      return matrix::of(y).columns_from(target_lead).is_close_to(times_row_sums(expected, expected));
    };
    CHECK(scales(x(ids(slice(5))), own));
    const auto totals = zeros<T>(5, 1);
    fx::assign(exec, totals, fx::sum(x(fx::or_fill(ids(slice(1, none)), 0)) + r, 1, fx::keepdims));
    CHECK(matrix::of(totals).is_close_to(matrix(5, 1).map(
        [sums = filled.per_row(std::plus{})](int64_t i, int64_t /*j*/) { return sums[i]; })));
    CHECK(scales(x(fx::or_fill(ids(slice(5)), 0)) + r, h));
    CHECK(scales(x(fx::or_fill(ids(slice(1, none)), 0)) + r, filled));
  });
}

TEST_CASE("gathered rows may be aligned unlike their other operands") {
  for (const int columns : {8, 36, 200, 257, 1028, 1031}) {
    for (const int target_lead : {0, 3}) {
      check_loose_rows<float>(columns, target_lead);
      check_loose_rows<double>(columns, target_lead);
    }
  }
}

TEST_CASE("of two gathered rows that are only read, one may be aligned") {
  for (const int columns : {32, 88, 216, 260}) {
    INFO(columns, " columns");
    const matrix a = matrix::drawn(4, columns), b = matrix::drawn(4, columns + 4, 2);
    const auto x = a.on_backend<float>();
    const auto r = b.on_backend<float>()(_, slice(1, columns + 1));
    const auto up = array_of({0, 1, 2, 3}), down = array_of({3, 2, 1, 0});
    const auto sums =
        a.map([&](int64_t i, int64_t j) { return a(i, j) * b(3 - i, j + 1); }).per_row(std::plus{});
    const matrix expected = matrix(4, 1).map([&](int64_t i, int64_t /*j*/) { return sums[i]; });
    for_each_reduction_plan([&](const auto& exec) {
      CHECK(matrix::of(fx::eval(exec, fx::sum(x(up) * r(down), 1, fx::keepdims))).is_close_to(expected));
      CHECK(matrix::of(fx::eval(exec, fx::sum(r(down) * x(up), 1, fx::keepdims))).is_close_to(expected));
    });
  }
}

TEST_CASE("explain counts the uses that are recalled") {
  const auto x = zeros<float>(64, 4099), r = zeros<float>(64, 4099), y = zeros<float>(64, 4099);
  const auto repeats = [&](const fx::detail::tuning& forced, const auto& written) {
    const auto statement = [&](const auto& dry) {
      fx::assign(dry, y, written * fx::sum(x + r, 1, fx::keepdims));
    };
    return fx::explain(gpu_like_executor{}.forcing(forced), statement).launches.at(0).repeats;
  };
  CHECK(repeats({}, x + r) == (is_jit || fx::detail::is_specialised ? 0 : 1));
  CHECK(repeats({}, r + x) == 0);
  CHECK(repeats({.uncached = true}, x + r) == 0);
}

TEST_CASE("a norm of gathered rows reports a bad index, and may read a part of its formula again") {
  const matrix a = matrix::drawn(3, 1031), b = matrix::drawn(3, 1031, 2);
  const matrix rows = a.map([&](int64_t i, int64_t j) { return a((i + 2) % 3, j); }), h = plus(rows, b);
  const auto sums = h.per_row(std::plus{});
  const auto table = a.on_backend<float>(), p = b.on_backend<float>();
  const auto ids = array_of({2, 0, 1, 7});
  for_each_reduction_plan([&](const auto& exec) {
    const auto centred = [&](const auto& chosen, const auto& extra) {
      const auto own = table(chosen) + p;
      return matrix::of(fx::eval(exec, own - fx::sum(own, 1, fx::keepdims) + extra));
    };
    const auto good = ids(slice(3));
    CHECK(centred(good, 0).is_close_to(h.map([&](int64_t i, int64_t j) { return h(i, j) - sums[i]; })));
    CHECK(centred(good, table(good)).is_close_to(h.map([&](int64_t i, int64_t j) {
      return h(i, j) - sums[i] + rows(i, j);
    })));
    CHECK(index_error_of([&] { centred(ids(slice(1, 4)), 0); }) == bad_index(7, 0, 3));
  });
}

TEST_CASE("two gathers are each centred by their own sums, though their product looks like a square") {
  const matrix a = matrix::drawn(3, 260);
  const auto sums = a.per_row(std::plus{});
  const auto centred = [&](int64_t i, int64_t j) { return a(i % 3, j) - sums[i % 3]; };
  const auto expected =
      a.map([&](int64_t i, int64_t j) { return centred(i, j) * centred(i + 1, j); }).per_row(std::plus{});
  const auto table = a.on_backend<float>();
  const auto ids = array_of({0, 1, 2, 0});
  const auto centred_at = [&](const auto& rows) {
    return table(rows) - fx::sum(table(rows), 1, fx::keepdims);
  };
  for_each_reduction_plan([&](const auto& exec) {
    const auto products = fx::sum(centred_at(ids(slice(3))) * centred_at(ids(slice(1, 4))), 1);
    CHECK(matrix::of(fx::eval(exec, products)).is_close_to(matrix(3, 1).map([&](int64_t i, int64_t) {
      return expected[i];
    })));
  });
}

TEST_CASE("a parked formula may be written back to its source, beside a parked leaf") {
  const matrix a = matrix::drawn(5, 1500), b = matrix::drawn(5, 1500, 2), c = matrix::drawn(5, 1500, 3);
  const matrix h = plus(a, b), scaled = times_row_sums(c, plus(h, c));
  const auto r = b.on_backend<float>(), w = c.on_backend<float>();
  for_each_reduction_plan([&](const auto& exec) {
    const auto x = a.on_backend<float>(), y = zeros<float>(5, 1500);
    fx::assign(exec, fx::tie(x, y), x + r, w * fx::sum(x + r + w, 1, fx::keepdims));
    CHECK(matrix::of(x).is_close_to(h));
    CHECK(matrix::of(y).is_close_to(scaled));
  });
}

}  // namespace parked_formulas_test
