// Division as a multiplication and a shift, against 128-bit division, wherever a quotient changes or a
// number's width does.
#include <cstdint>
#include <limits>
#include <set>

#include "dice.hpp"
#include "support/harness.hpp"

namespace division_test {
namespace {

using wide = __int128_t;

wide floored(wide n, wide d) { return d == 0 ? 0 : n / d - (n % d != 0 && (n < 0) != (d < 0) ? 1 : 0); }

/// Those numbers near a power of two, or near its negative, that T holds; and a few at random.
template <class T>
std::vector<T> edges() {
  std::set<T> all;
  dice random(1);
  for (int bit = 0; bit != 8 * sizeof(T); ++bit) {
    const std::uint64_t power = std::uint64_t{1} << bit;
    for (const std::uint64_t near : {power - 1, power, power + 1, random.bits() % power + power})
      all.insert({static_cast<T>(near), static_cast<T>(0 - near)});
  }
  return {all.begin(), all.end()};
}

/// The edges, and each side of the first and last multiples of `divisor`.
template <class T>
std::vector<T> dividends_for(wide divisor, std::vector<T> all) {
  for (const wide end : {wide{std::numeric_limits<T>::min()}, wide{std::numeric_limits<T>::max()}, divisor})
    for (const int nudge : {-1, 0, 1}) all.push_back(static_cast<T>(floored(end, divisor) * divisor + nudge));
  return all;
}

}  // namespace

TEST_CASE_TEMPLATE("the divider is exact over its whole range", T, std::uint32_t, std::uint64_t) {
  using signed_type = std::make_signed_t<T>;
  constexpr T limit = T{1} << (8 * sizeof(T) - 1);
  const auto all = edges<signed_type>();
  for (const T divisor : edges<T>()) {
    if (divisor == 0 || divisor > limit) continue;
    const fx::detail::divider<T> by(divisor);
    int wrong = 0;
    for (const signed_type n : dividends_for(divisor, all)) {
      wrong += fx::detail::floor_quotient(n, by) != floored(n, divisor);
      const auto whole = static_cast<T>(n);
      if (whole > limit) continue;
      T rest = whole;
      wrong += by.split_off(rest) != whole % divisor || rest != whole / divisor;
      wrong += by.remainder(whole) != whole % divisor;
      if (whole <= 1U << 31 && divisor <= 1U << 31)
        wrong += by.narrowed().quotient(static_cast<std::uint32_t>(whole)) != whole / divisor;
    }
    CAPTURE(divisor);
    CHECK(wrong == 0);
  }
}

TEST_CASE_TEMPLATE("/ and % by a scalar are NumPy's at every edge", T, std::int8_t, std::int32_t,
                   std::uint32_t, std::int64_t) {
  const auto all = edges<T>();
  for (const T divisor : all) {
    const std::vector<T> dividends = dividends_for(divisor, all);
    std::vector<T> quotients;
    std::vector<T> remainders;
    for (const T n : dividends) {
      // The lowest number over -1 wraps.
      quotients.push_back(static_cast<T>(floored(n, divisor)));
      remainders.push_back(static_cast<T>(divisor == 0 ? 0 : n - floored(n, divisor) * divisor));
    }
    const auto x = upload(dividends);
    CAPTURE(+divisor);
    CHECK(values_of(x / divisor) == quotients);
    CHECK(values_of(x % divisor) == remainders);
  }
}

}  // namespace division_test
