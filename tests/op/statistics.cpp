// The ways to name a reduction's axes, and the formulas over reductions. Expected values are NumPy's and
// SciPy's.
#include <cmath>
#include <complex>
#include <fancy/reduce.hpp>
#include <limits>

#include "support/harness.hpp"

namespace statistics_test {

template <class E>
bool is_near(const E& e, const std::vector<double>& expected) {
  const auto values = values_of(e);
  bool near = values.size() == expected.size();
  for (std::size_t k = 0; near && k < values.size(); ++k) {
    const double value = values[k];
    near = std::isnan(expected[k])
               ? std::isnan(value)
               : value == expected[k] || (std::isfinite(expected[k]) &&
                                          std::abs(value - expected[k]) <= 1e-5 * std::abs(expected[k]));
  }
  return near;
}

TEST_CASE("axes are named one by one, by fx::axis or in braces, and may be kept") {
  const auto x = counting(2, 3, 2);
  CHECK(values_of(fx::sum(x, {0, 2})) == int64s{14, 22, 30});
  CHECK(contents(fx::sum(plain_executor{}, x, {0, -1}, fx::keepdims)) == int64s{14, 22, 30});
  CHECK(extents_of(fx::sum(x, 0, 2, fx::keepdims)) == int64s{1, 3, 1});
  CHECK(extents_of(fx::argmax(x, fx::axis{1}, fx::keepdims)) == int64s{2, 1, 2});
  CHECK(extents_of(fx::any(x, fx::keepdims)) == int64s{1, 1, 1});
  CHECK(extents_of(fx::reduce(x, fx::plus{}, 0, {1}, fx::keepdims)) == int64s{2, 1, 2});
  CHECK(contains(message_of<fx::shape_error>([&] { fx::sum(x, {0, -3}); }), "sum: axis 0 is repeated"));
  CHECK(contains(message_of<fx::shape_error>([&] { fx::softmax(x, 3); }), "softmax: axis 3"));
}

TEST_CASE("var and stddev lose nothing to a large mean") {
  const auto x = upload<float>(fx::shape{2, 4}, {1e6F + 1, 1e6F + 2, 1e6F + 4, 1e6F + 9, 3, 3, 3, 3});
  CHECK(is_near(fx::var(x, 1), {9.5, 0}));
  CHECK(is_near(fx::stddev(x, 1, fx::ddof{1}, fx::keepdims), {3.5590260840104366, 0}));
  CHECK(is_near(fx::var(x, 1, fx::ddof{5}), {INFINITY, NAN}));
  CHECK(is_near(fx::var(zeros<float>(1, 0), 1), {NAN}));
  CHECK(is_near(fx::var(counting(2, 3)), {2.9166666666666665}));
  static_assert(std::is_same_v<decltype(fx::var(counting(2)))::value_type, double>);
}

TEST_CASE("the variance of complex numbers is real") {
  const std::complex<double> z[] = {{1, 2}, {3, -2}, {-1, 3}};
  CHECK(fx::item(fx::var(fx::host_view(z, 3))) == doctest::Approx(7.333333333333333));
}

TEST_CASE("softmax and logsumexp neither overflow nor make NaN of an infinity that has an answer") {
  constexpr float inf = std::numeric_limits<float>::infinity();
  const auto x = upload<float>(fx::shape{5, 2}, {1000, 1001, -inf, 2, -inf, -inf, inf, 0, NAN, 0});
  CHECK(is_near(fx::logsumexp(x, 1), {1001.3132616875182, 2, -INFINITY, INFINITY, NAN}));
  CHECK(is_near(fx::softmax(x, 1),
                {0.2689414213699951, 0.7310585786300049, 0, 1, NAN, NAN, NAN, NAN, NAN, NAN}));
  CHECK(is_near(fx::log_softmax(x(":2"_s), -1), {-1.3132616875182228, -0.3132616875182228, -INFINITY, 0}));
  CHECK(extents_of(fx::logsumexp(x, 0, fx::keepdims)) == int64s{1, 2});
}

}  // namespace statistics_test
