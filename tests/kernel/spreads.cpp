// Sums of squared deviations that are derived from the mean's walk, against two plain loops.
#include <limits>

#include <fancy/reduce.hpp>

#include "support/harness.hpp"
#include "support/matrix.hpp"

namespace spreads_test {

matrix centred(const matrix& a, const matrix& averaged) {
  const auto sums = averaged.per_row(std::plus{});
  const double count = averaged.per_row([](double total, double) { return total + 1; })[0];
  return a.map([&](int64_t i, int64_t j) { return a(i, j) - sums[i] / count; });
}

matrix summed_products(const matrix& a, const matrix& b) {
  const auto sums = a.map([&](int64_t i, int64_t j) { return a(i, j) * b(i, j); }).per_row(std::plus{});
  return matrix(static_cast<int64_t>(sums.size()), 1).map([&](int64_t i, int64_t) { return sums[i]; });
}

matrix squared_deviations(const matrix& a) { return summed_products(centred(a, a), centred(a, a)); }

template <class Executor, class X>
auto squares_of(const Executor& exec, const X& x, int axis) {
  return fx::eval(exec, fx::sum(fx::square(x - fx::mean(x, axis, fx::keepdims)), axis));
}

TEST_CASE("squared deviations lose nothing to an offset, an outlier or a drift") {
  for (const int columns : {12, 1024, 6001}) {
    INFO(columns, " columns");
    const matrix noise = matrix::drawn(8, columns);
    const matrix a = noise.map([&](int64_t i, int64_t j) {
      const auto place = static_cast<double>(j);
      const double rows[] = {noise(i, j),
                             noise(i, j) + 512,
                             j == 0 ? 1000.25 : noise(i, j) / 64,
                             j == 0 ? 0.3F : 0,
                             j == 0 ? 0 : 0.3F,
                             place,
                             7,
                             2 * j < columns ? -3 : 5 + noise(i, j)};
      return rows[i];
    });
    const matrix expected = squared_deviations(a);
    const auto x = a.on_backend<float>(), turned = a.transposed().on_backend<float>();
    for_each_reduction_plan([&](const auto& exec) {
      CHECK(matrix::of(squares_of(exec, x, 1)).is_close_to(expected, 4e-6));
      CHECK(matrix::of(squares_of(exec, turned, 0)).is_close_to(expected, 4e-6));
    });
  }
}

TEST_CASE("squared deviations of doubles keep their precision") {
  const matrix a = matrix::drawn(3, 2048);
  const auto x = a.on_backend<double>();
  for_each_reduction_plan([&](const auto& exec) {
    CHECK(matrix::of(squares_of(exec, x + 1e9, 1)).is_close_to(squared_deviations(a), 1e-13));
  });
}

TEST_CASE("squared deviations are NaN if an element is not finite, and infinite if they overflow") {
  constexpr double infinity = std::numeric_limits<double>::infinity();
  const matrix a = matrix(4, 600).map([&](int64_t i, int64_t j) {
    const double strays[] = {infinity, -infinity, std::nan(""), 1e25};
    return j == 0 || j == 301 ? strays[i] : 1;
  });
  const auto x = a.on_backend<float>();
  for_each_reduction_plan([&](const auto& exec) {
    const auto found = contents(squares_of(exec, x, 1));
    CHECK((std::isnan(found[0]) && std::isnan(found[1]) && std::isnan(found[2])));
    CHECK(found[3] == infinity);
    CHECK(contents(squares_of(exec, x(_, slice(0)), 1)) == std::vector<float>(4));
  });
}

TEST_CASE("a product that only has the type of a square is walked") {
  const matrix a = matrix::drawn(4, 520), b = matrix::drawn(4, 520, 2);
  const matrix flipped = a.map([&](int64_t i, int64_t j) { return a(i, 519 - j); });
  const auto x = a.on_backend<float>(), r = b.on_backend<float>();
  for_each_reduction_plan([&](const auto& exec) {
    const auto less_mean = [](const auto& own, const auto& averaged) {
      return own * 1 - fx::mean(averaged * 1, 1, fx::keepdims);
    };
    const auto is_right = [&](const auto& left, const auto& right, const matrix& c, const matrix& d) {
      return matrix::of(fx::eval(exec, fx::sum(left * right, 1)))
          .is_close_to(summed_products(c, d), 1e-5, 1e-4);
    };
    const auto own = less_mean(x, x);
    const matrix c = centred(a, a), twice = a.map([&](int64_t i, int64_t j) { return 2 * a(i, j); });
    CHECK(is_right(own, own, c, c));
    CHECK(is_right(own, less_mean(r, r), c, centred(b, b)));
    CHECK(is_right(own, less_mean(x, r), c, centred(a, b)));
    CHECK(is_right(less_mean(r, x), less_mean(r, x), centred(b, a), centred(b, a)));
    CHECK(is_right(own, less_mean(fx::flip(x, 1), x), c, centred(flipped, a)));
    CHECK(is_right(own, x * 2 - fx::mean(x * 1, 1, fx::keepdims), c, centred(twice, a)));
  });
}

TEST_CASE("two variances in one statement are each their own") {
  const matrix a = matrix::drawn(4, 5000), b = matrix::drawn(4, 5000, 2);
  const matrix of_a = squared_deviations(a), of_b = squared_deviations(b), c = centred(a, a);
  const auto x = a.on_backend<float>(), r = b.on_backend<float>();
  for_each_reduction_plan([&](const auto& exec) {
    const auto own = x - fx::mean(x, 1, fx::keepdims), other = r - fx::mean(r, 1, fx::keepdims);
    const auto scaled = own * fx::mean(own * own, 1, fx::keepdims) / fx::mean(other * other, 1, fx::keepdims);
    CHECK(matrix::of(fx::eval(exec, scaled))
              .is_close_to(c.map([&](int64_t i, int64_t j) { return c(i, j) * of_a(i, 0) / of_b(i, 0); }),
                           1e-5, 1e-6));
  });
}

TEST_CASE("a few long rows are normed in two launches, unless repeats are to stay") {
  const auto x = zeros<float>(2, 1 << 16), tall = zeros<float>(1 << 11, 64);
  const auto launches = [&](const fx::detail::tuning& forced, const auto& source, int axis) {
    const auto statement = [&](const auto& dry) {
      fx::assign(dry, source,
                 (source - fx::mean(source, axis, fx::keepdims)) / fx::stddev(source, axis, fx::keepdims));
    };
    return fx::explain(gpu_like_executor{}.forcing(forced), statement).launches.size();
  };
  const std::size_t derived = is_jit || fx::detail::is_specialised ? 3 : 2;
  CHECK(launches({.splits = 8}, x, 1) == derived);
  CHECK(launches({.splits = 8}, tall, 0) == derived);
  CHECK(launches({.unstraightened = true, .splits = 8}, x, 1) == 3);
}

}  // namespace spreads_test
