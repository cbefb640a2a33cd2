// What a CPU computes in another way than lane by lane has the standard library's results.
#include <algorithm>
#include <cmath>
#include <functional>
#include <limits>

#include "support/harness.hpp"

namespace cpu_forms_test {
namespace {

/// Both signs of the numbers at and around every power of two, and of some with fractions.
template <class T>
std::vector<T> awkward_numbers() {
  using limits = std::numeric_limits<T>;
  std::vector<T> numbers{0, limits::infinity(), limits::quiet_NaN(), limits::denorm_min(), limits::max()};
  for (int power = -3; power < 66; ++power) {
    const T two = std::ldexp(T{1}, power);
    numbers.insert(numbers.end(), {two, std::nextafter(two, T{0}), std::nextafter(two, 2 * two), two + T{0.5},
                                   two * T{1.3F}});
  }
  for (std::size_t k = 0, positive = numbers.size(); k < positive; ++k) numbers.push_back(-numbers[k]);
  return numbers;
}

template <class T>
bool is_same_number(T a, T b) {
  return std::isnan(a) ? std::isnan(b) : a == b && std::signbit(a) == std::signbit(b);
}

/// By packs, and with a step that leaves single elements.
template <class T, class Ours, class Expected>
void check_function(const Ours& ours, const Expected& expected) {
  const std::vector<T> numbers = awkward_numbers<T>();
  for (const int step : {1, 3}) {
    const auto got = values_of(fx::cpu{1}, ours(fx::view_of(numbers)(slice(none, none, step))));
    REQUIRE(got.size() == (numbers.size() + step - 1) / step);
    for (std::size_t k = 0; k < got.size(); ++k) {
      INFO(numbers[k * step]);
      if constexpr (std::is_integral_v<decltype(expected(T{}))>) {
        CHECK(got[k] == expected(numbers[k * step]));
      } else {
        CHECK(is_same_number(got[k], expected(numbers[k * step])));
      }
    }
  }
}

}  // namespace

TEST_CASE_TEMPLATE("roundings, roots, choices and casts keep signs, infinities and NaN", T, float, double) {
  check_function<T>([](auto x) { return fx::floor(x); }, [](T x) { return std::floor(x); });
  check_function<T>([](auto x) { return fx::ceil(x); }, [](T x) { return std::ceil(x); });
  check_function<T>([](auto x) { return fx::trunc(x); }, [](T x) { return std::trunc(x); });
  check_function<T>([](auto x) { return fx::sqrt(x); }, [](T x) { return std::sqrt(x); });
  check_function<T>([](auto x) { return fx::where(x > 3, 7, x); }, [](T x) { return x > 3 ? 7 : x; });
  check_function<T>(
      [](auto x) { return fx::astype<int>(x); },
      [](T x) { return std::isnan(x) ? 0 : static_cast<int>(std::clamp<double>(x, -0x1p31, 0x1p31 - 1)); });
}

TEST_CASE("a comparison of two counts may change anywhere in a pack, or twice if it asks for equality") {
  constexpr int rows = 45, columns = 50;
  const auto down = fx::arange(-20, 2 * rows - 20, 2)(_, newaxis);
  const auto check = [&](const auto& compare) {
    for (const int step : {1, -1}) {
      const auto across = fx::arange(30, 30 + step * columns, step);
      CHECK(
          values_of(fx::cpu{1}, fx::where(compare(down, across), 1, 0)) ==
          table_of<int64_t>(rows, columns, [&](int r, int c) { return compare(2 * r - 20, 30 + step * c); }));
    }
  };
  check(std::less<>{});
  check(std::greater_equal<>{});
  check(std::equal_to<>{});
}

}  // namespace cpu_forms_test
