// Sums of exponentials that are derived from the maximum's walk, against two plain loops in double.
#include <limits>

#include <fancy/reduce.hpp>

#include "support/harness.hpp"
#include "support/matrix.hpp"

namespace exponentials_test {

constexpr double infinity = std::numeric_limits<double>::infinity();

/// Each row's sum of `exp(a - max(b))`, with the elements rounded to float as they are on the backend.
matrix summed_exponentials(const matrix& a, const matrix& b, int64_t rows, int64_t columns) {
  return matrix(rows, 1).map([&](int64_t i, int64_t) {
    double top = -infinity, sum = 0;
    for (int64_t j = 0; j < columns; ++j) top = std::max<double>(top, static_cast<float>(b(i, j)));
    for (int64_t j = 0; j < columns; ++j) sum += std::exp(static_cast<float>(a(i, j)) - top);
    return sum;
  });
}

auto sums_of(const auto& x, const auto& topped) {
  return fx::sum(fx::exp(x - fx::max(topped, 1, fx::keepdims)), 1);
}

TEST_CASE("a sum of exponentials loses nothing to an offset, a slow ascent, steps or a mask") {
  for (const int columns : {11, 2048, 20001}) {
    INFO(columns, " columns");
    const matrix noise = matrix::drawn(8, columns);
    const matrix a = noise.map([&](int64_t i, int64_t j) {
      const auto place = static_cast<double>(j);
      const double rows[] = {noise(i, j),
                             8 * noise(i, j) - 1e5,
                             place * 1e-4,
                             place * 4.5,
                             -place,
                             2 * j < columns ? -infinity : noise(i, j),
                             j % 2 == 0 ? std::numeric_limits<float>::lowest() : -infinity,
                             j % 3 == 1 ? std::numeric_limits<float>::max() : -3e38};
      return rows[i];
    });
    const matrix expected = summed_exponentials(a, a, 8, columns);
    const auto x = a.on_backend<float>();
    for_each_reduction_plan([&](const auto& exec) {
      CHECK(matrix::of(fx::eval(exec, sums_of(x, x))).is_close_to(expected, 1e-6));
    });
  }
}

TEST_CASE("the term of a row's maximum is exactly 1, so its sum is never less") {
  constexpr int rows = 64, columns = 2500;
  const matrix a = matrix(rows, columns).map([](int64_t i, int64_t j) {
    return j == 33 * i + 40 ? 0.37 * static_cast<double>(i) : -200;
  });
  const auto x = a.on_backend<float>();
  for_each_reduction_plan(
      [&](const auto& exec) { CHECK(values_of(exec, sums_of(x, x)) == floats(rows, 1)); });
}

TEST_CASE("a product is rounded before its row's maximum is taken from it, so huge logits give a softmax") {
  for (const int columns : {3, 40, 2500}) {
    INFO(columns, " columns");
    const matrix a = matrix(70, columns).map([&](int64_t i, int64_t j) {
      return j == i % columns ? 1.2345e11 * static_cast<double>(i + 1) : 0;
    });
    const matrix chosen = a.map([&](int64_t i, int64_t j) { return j == i % columns ? 1 : 0; });
    const auto x = a.on_backend<float>();
    for_each_reduction_plan([&](const auto& exec) {
      CHECK(matrix::of(fx::eval(exec, fx::softmax(x * 0.3, 1))).is_close_to(chosen, 0));
    });
  }
}

TEST_CASE("where a maximum is not finite, a sum about it is NaN, and logsumexp is that maximum") {
  const matrix a = matrix(4, 2600).map([](int64_t i, int64_t j) {
    const double strays[] = {infinity, -infinity, std::nan(""), std::nan("")};
    return i == 1 || j == 7 || j == 301 ? strays[i] : i == 3 && j == 400 ? infinity : 1;
  });
  const auto x = a.on_backend<float>();
  for_each_reduction_plan([&](const auto& exec) {
    for (const float sum : values_of(exec, sums_of(x, x))) CHECK(std::isnan(sum));
    const floats logs = values_of(exec, fx::logsumexp(x, 1));
    CHECK((logs[0] == infinity && logs[1] == -infinity && std::isnan(logs[2]) && std::isnan(logs[3])));
  });
}

TEST_CASE("exponentials about another maximum are walked, and two sums in a statement are each their own") {
  constexpr int rows = 4, columns = 2080;
  const matrix a = matrix::drawn(rows, columns);
  const matrix b = a.map([&](int64_t i, int64_t j) { return 3 * a(rows - 1 - i, j); });
  const matrix of_a = summed_exponentials(a, a, rows, columns),
               of_b = summed_exponentials(b, b, rows, columns);
  const auto x = a.on_backend<float>(), r = b.on_backend<float>();
  for_each_reduction_plan([&](const auto& exec) {
    CHECK(matrix::of(fx::eval(exec, sums_of(x, r))).is_close_to(summed_exponentials(a, b, rows, columns)));
    CHECK(matrix::of(fx::eval(exec, sums_of(x, x) / sums_of(r, r)))
              .is_close_to(of_a.map([&](int64_t i, int64_t) { return of_a(i, 0) / of_b(i, 0); })));
  });
}

TEST_CASE("a masked softmax is right in rows of any length") {
  for (const int n : {8, 37, 200}) {
    INFO(n, " columns");
    const matrix a = matrix::drawn(n, n);
    const matrix terms = a.map([&](int64_t i, int64_t j) { return j <= i ? std::exp(5 * a(i, j)) : 0; });
    const auto sums = terms.per_row(std::plus{});
    const auto t = fx::arange(n);
    const auto x = fx::where(t(_, newaxis) >= t, a.on_backend<float>() * 5, -infinity);
    for_each_reduction_plan([&](const auto& exec) {
      CHECK(matrix::of(fx::eval(exec, fx::softmax(x, 1)))
                .is_close_to(terms.map([&](int64_t i, int64_t j) { return terms(i, j) / sums[i]; }), 1e-6));
    });
  }
}

TEST_CASE("exponentials of doubles keep their precision") {
  const matrix a = matrix::drawn(3, 2048);
  const auto x = a.on_backend<double>();
  for_each_reduction_plan([&](const auto& exec) {
    CHECK(matrix::of(fx::eval(exec, sums_of(x, x))).is_close_to(summed_exponentials(a, a, 3, 2048), 1e-14));
  });
}

TEST_CASE("a few long rows are walked once for a sum of exponentials, unless repeats are to stay") {
  const auto x = zeros<float>(2, 1 << 16);
  const auto sums = zeros<float>(2);
  const auto launches = [&](const auto& value, bool unstraightened = false) {
    const auto exec = gpu_like_executor{}.forcing({.unstraightened = unstraightened, .splits = 8});
    return fx::explain(exec, [&](const auto& dry) { fx::assign(dry, sums, value); }).launches.size();
  };
  const std::size_t derived = fx::detail::is_specialised ? 3 : 2;
  CHECK(launches(sums_of(x, x)) == derived);
  CHECK(launches(fx::logsumexp(x, 1)) == derived);
  CHECK(launches(sums_of(x, x), true) == 3);
  CHECK(launches(sums_of(x, fx::flip(x, 0))) == 3);
}

}  // namespace exponentials_test
