// Operators and functions against NumPy's results, special values included.
#include <cstdint>
#include <limits>
#include <string>
#include <type_traits>

#include "numpy/tables.hpp"
#include "support/harness.hpp"
#include "support/one_by_one.hpp"

namespace pointwise_test {
namespace {

/// One element type's operands, and NumPy's results for them.
template <class T>
class table {
 public:
  explicit table(const char* dtype) : prefix_(std::string(dtype) + ".") {}

  [[nodiscard]] auto operand(const char* name) const {
    std::vector<T> values;
    for (const double value : numpy_row(prefix_ + name)) values.push_back(static_cast<T>(value));
    return upload(values);
  }

  template <class Expression>
  void check(const char* name, const Expression& e) const {
    const auto values = one_by_one(e);
    check_against_numpy(prefix_ + name, std::vector<double>(values.begin(), values.end()),
                        4 * std::numeric_limits<T>::epsilon());
  }

  void check_shared_functions() const {
    const auto x = operand("x");
    const auto y = operand("y");
    check("negative", -x);
    check("abs", fx::abs(x));
    check("add", x + y);
    check("subtract", x - y);
    check("multiply", x * y);
    check("remainder", x % y);
    check("minimum", fx::minimum(x, y));
    check("maximum", fx::maximum(x, y));
    check("equal", x == y);
    check("not_equal", x != y);
    check("less", x < y);
    check("less_equal", x <= y);
    check("greater", x > y);
    check("greater_equal", x >= y);
  }

 private:
  std::string prefix_;
};

struct multiply_add {
  int factor;
  HOST_DEVICE int operator()(int a, int b) const { return a * factor + b; }
};

}  // namespace

TEST_CASE_TEMPLATE("real functions", T, float, double) {
  const table<T> numpy(std::is_same_v<T, float> ? "float32" : "float64");
  const auto x = numpy.operand("x");
  const auto y = numpy.operand("y");
  numpy.check_shared_functions();
  numpy.check("divide", x / y);
  numpy.check("power", fx::pow(x, y));
  numpy.check("sqrt", fx::sqrt(x));
  numpy.check("exp", fx::exp(x));
  numpy.check("log", fx::log(x));
  numpy.check("sin", fx::sin(x));
  numpy.check("cos", fx::cos(x));
  numpy.check("tanh", fx::tanh(x));
  numpy.check("floor", fx::floor(x));
  numpy.check("ceil", fx::ceil(x));
  numpy.check("isnan", fx::isnan(x));
}

TEST_CASE("the rarer real functions") {
  const table<float> numpy("float32");
  const auto x = numpy.operand("x");
  const auto y = numpy.operand("y");
  numpy.check("sign", fx::sign(x));
  numpy.check("square", fx::square(x));
  numpy.check("cbrt", fx::cbrt(x));
  numpy.check("isinf", fx::isinf(x));
  numpy.check("isfinite", fx::isfinite(x));
  numpy.check("exp2", fx::exp2(x));
  numpy.check("expm1", fx::expm1(x));
  numpy.check("log2", fx::log2(x));
  numpy.check("log10", fx::log10(x));
  numpy.check("log1p", fx::log1p(x));
  numpy.check("trunc", fx::trunc(x));
  numpy.check("round", fx::round(x));
  numpy.check("tan", fx::tan(x));
  numpy.check("sinh", fx::sinh(x));
  numpy.check("cosh", fx::cosh(x));
  numpy.check("arcsin", fx::arcsin(x));
  numpy.check("arccos", fx::arccos(x));
  numpy.check("arctan", fx::arctan(x));
  numpy.check("arcsinh", fx::arcsinh(x));
  numpy.check("arccosh", fx::arccosh(x));
  numpy.check("arctanh", fx::arctanh(x));
  numpy.check("arctan2", fx::arctan2(x, y));
  numpy.check("hypot", fx::hypot(x, y));
  numpy.check("copysign", fx::copysign(x, y));
  numpy.check("fmin", fx::fmin(x, y));
  numpy.check("fmax", fx::fmax(x, y));
}

TEST_CASE("integer functions floor, wrap, and give zero for a zero divisor") {
  const table<int> numpy("int32");
  const auto x = numpy.operand("x");
  const auto y = numpy.operand("y");
  numpy.check_shared_functions();
  numpy.check("floor_divide", x / y);
  numpy.check("invert", ~x);
  numpy.check("bitwise_and", x & y);
  numpy.check("bitwise_or", x | y);
  numpy.check("bitwise_xor", x ^ y);
  numpy.check("logical_not", !x);
  numpy.check("logical_and", x && y);
  numpy.check("logical_or", x || y);
}

TEST_CASE("integers divided by a scalar are floored too") {
  const auto x = array_of({-7, -1, 0, 7});
  CHECK(one_by_one(x / 4) == ints{-2, -1, 0, 1});
  CHECK(one_by_one(x % 4) == ints{1, 3, 0, 3});
  CHECK(one_by_one(x / -3) == ints{2, 0, 0, -3});
  CHECK(one_by_one(x % -3) == ints{-1, -1, 0, -2});
  CHECK(one_by_one(x / 0) == ints{0, 0, 0, 0});
  CHECK(one_by_one(10 - x) == ints{17, 11, 10, 3});
}

TEST_CASE("astype truncates towards zero, wraps integers, and tests for zero") {
  CHECK(one_by_one(fx::astype<int>(array_of({1.9F, -1.9F}))) == ints{1, -1});
  CHECK(one_by_one(fx::astype<std::uint8_t>(array_of({257, -1}))) == std::vector<std::uint8_t>{1, 255});
  CHECK(one_by_one(fx::astype<bool>(array_of({0.5F, 0.0F}))) == std::vector<bool>{true, false});
}

TEST_CASE("map applies the caller's functor or lambda") {
  const auto x = counting(3);
  CHECK(one_by_one(fx::map(multiply_add{10}, x, x("::-1"_s))) == ints{2, 11, 20});
  const float scale = 0.5F;
  const auto scaled = [scale] HOST_DEVICE(int a) { return static_cast<float>(a) * scale; };
  CHECK(values_of(fx::map(scaled, x)) == floats{0, 0.5F, 1});
}

TEST_CASE("where broadcasts operands of different widths") {
  const auto x = counting(2, 8);
  const auto chosen = fx::where(x % 3 == 0, array_of({0.5, 1.5})(_, newaxis), -1);
  for_each_executor([&](const auto& exec) {
    CHECK(values_of(exec, chosen) ==
          std::vector<double>{0.5, -1, -1, 0.5, -1, -1, 0.5, -1, -1, 1.5, -1, -1, 1.5, -1, -1, 1.5});
  });
}

}  // namespace pointwise_test
