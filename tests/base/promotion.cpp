// The element type of an operation's result, and weak scalars.
#include <complex>
#include <cstdint>
#include <stdexcept>
#include <type_traits>
#include <utility>

#include "numpy/tables.hpp"
#include "support/harness.hpp"
#include "support/one_by_one.hpp"

namespace promotion_test {
namespace {

template <class T>
using operand = fx::view<T, 1, fx::host>;

template <class Left, class Right>
using sum_type = typename decltype(std::declval<Left>() + std::declval<Right>())::value_type;

template <class Left, class Right, class Expected>
constexpr bool sum_is =
    std::is_same_v<sum_type<Left, Right>, Expected> && std::is_same_v<sum_type<Right, Left>, Expected>;

/// The result's size in bytes, negated if it is signed; 0 for the pairs that must not compile.
template <class Left, class Right>
double promotion_code() {
  if constexpr ((std::is_same_v<Left, std::uint64_t> && std::is_signed_v<Right>) ||
                (std::is_same_v<Right, std::uint64_t> && std::is_signed_v<Left>)) {
    return 0;
  } else {
    using result = sum_type<operand<Left>, operand<Right>>;
    static_assert(std::is_integral_v<result>);
    return (std::is_signed_v<result> ? -1.0 : 1.0) * sizeof(result);
  }
}

template <class Left>
std::vector<double> promotion_codes() {
  return {promotion_code<Left, std::int8_t>(),   promotion_code<Left, std::int16_t>(),
          promotion_code<Left, std::int32_t>(),  promotion_code<Left, std::int64_t>(),
          promotion_code<Left, std::uint8_t>(),  promotion_code<Left, std::uint16_t>(),
          promotion_code<Left, std::uint32_t>(), promotion_code<Left, std::uint64_t>()};
}

}  // namespace

TEST_CASE("integer types promote as in NumPy") {
  CHECK(promotion_codes<std::int8_t>() == numpy_row("promote.int8"));
  CHECK(promotion_codes<std::int16_t>() == numpy_row("promote.int16"));
  CHECK(promotion_codes<std::int32_t>() == numpy_row("promote.int32"));
  CHECK(promotion_codes<std::int64_t>() == numpy_row("promote.int64"));
  CHECK(promotion_codes<std::uint8_t>() == numpy_row("promote.uint8"));
  CHECK(promotion_codes<std::uint16_t>() == numpy_row("promote.uint16"));
  CHECK(promotion_codes<std::uint32_t>() == numpy_row("promote.uint32"));
  CHECK(promotion_codes<std::uint64_t>() == numpy_row("promote.uint64"));
}

TEST_CASE("across kinds, the higher kind's type is kept") {
  CHECK(sum_is<operand<bool>, operand<std::int8_t>, std::int8_t>);
  CHECK(sum_is<operand<float>, operand<double>, double>);
  CHECK(sum_is<operand<std::int64_t>, operand<float>, float>);
  CHECK(sum_is<operand<float>, operand<std::complex<float>>, std::complex<float>>);
  CHECK(sum_is<operand<double>, operand<std::complex<float>>, std::complex<double>>);
  CHECK(sum_is<operand<const int>, operand<int>, int>);
}

TEST_CASE("built-in scalars are weak, and fx::scalar is strong") {
  CHECK(sum_is<operand<float>, double, float>);
  CHECK(sum_is<operand<std::uint8_t>, std::int64_t, std::uint8_t>);
  CHECK(sum_is<operand<int>, float, float>);
  CHECK(sum_is<operand<int>, double, double>);
  CHECK(sum_is<operand<float>, decltype(fx::scalar(0.5)), double>);
  CHECK(sum_is<operand<std::uint8_t>, decltype(fx::scalar(1)), int>);
}

TEST_CASE("arithmetic wraps in the result's type, not in C++'s int") {
  const auto bytes = array_of<std::uint8_t>({250, 3});
  CHECK(one_by_one((bytes + 10) / 2) == std::vector<std::uint8_t>{2, 6});
  CHECK(one_by_one(bytes + fx::scalar(10)) == ints{260, 13});
  const auto flags = array_of({true, false});
  CHECK(one_by_one(flags + flags) == std::vector<bool>{true, false});
}

TEST_CASE("a weak integer that does not fit throws") {
  const auto bytes = array_of<std::uint8_t>({1});
  CHECK_THROWS_AS(bytes + 256, std::overflow_error);
  CHECK_THROWS_AS(bytes * -1, std::overflow_error);
  CHECK_THROWS_AS(bytes(ellipsis) = 256, std::overflow_error);
  CHECK(contents(bytes) == std::vector<std::uint8_t>{1});
}

TEST_CASE("comparisons with an integer that does not fit are exact") {
  const auto bytes = array_of<std::uint8_t>({0, 255});
  CHECK(one_by_one(bytes < 256) == std::vector<bool>{true, true});
  CHECK(one_by_one(bytes == -1) == std::vector<bool>{false, false});
  CHECK(one_by_one(array_of<std::uint64_t>({0, ~std::uint64_t{0}}) > -1) == std::vector<bool>{true, true});
  CHECK(one_by_one(array_of({-1, 1}) < 1U) == std::vector<bool>{true, false});
}

}  // namespace promotion_test
