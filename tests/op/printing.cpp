// The expected texts are those of NumPy's print().
#include <cstdint>
#include <fancy/reduce.hpp>
#include <iomanip>
#include <sstream>
#include <string>

#include "support/harness.hpp"

namespace printing_test {
namespace {

template <class Expression>
std::string printed(const Expression& e, const auto&... manipulators) {
  std::ostringstream text;
  ((text << manipulators), ...);
  text << e;
  return text.str();
}

}  // namespace

TEST_CASE("columns are aligned, and blocks separated") {
  CHECK(printed(array_of({1, -20, 3})) == "[  1 -20   3]");
  CHECK(printed(counting(2, 2, 3)) == "[[[ 0  1  2]\n  [ 3  4  5]]\n\n [[ 6  7  8]\n  [ 9 10 11]]]");
}

TEST_CASE("rank 0 and empty arrays") {
  CHECK(printed(counting(9)(7)) == "7");
  CHECK(printed(zeros(0)) == "[]");
  CHECK(printed(zeros(2, 0)) == "[]");
}

TEST_CASE("a lazy expression prints its values") {
  CHECK(printed(counting(5)(fx::list(4, 0)) * 2) == "[8 0]");
}

TEST_CASE("a stream's precision and notation are NumPy's print options") {
  const auto x = array_of({1.0 / 3, 12.5});
  CHECK(printed(x) == "[ 0.33333333 12.5       ]");
  CHECK(printed(x, std::setprecision(3)) == "[ 0.333 12.5  ]");
  CHECK(printed(x, std::fixed, std::setprecision(2)) == "[ 0.33 12.50]");
  CHECK(printed(x, std::scientific, std::setprecision(1)) == "[3.3e-01 1.2e+01]");
  CHECK(printed(x(0), std::setprecision(3)) == "0.333");
}

TEST_CASE("exponents have one width, and the digits before them are true") {
  CHECK(printed(array_of({1.0, 1e100})) == "[1.e+000 1.e+100]");
  CHECK(printed(array_of({1e-5F, 1.2345678F})) == "[9.9999997e-06 1.2345678e+00]");
}

TEST_CASE("booleans, bytes and floats") {
  CHECK(printed(array_of({true, false})) == "[ True False]");
  CHECK(printed(array_of<std::uint8_t>({65, 7})) == "[65  7]");
  CHECK(printed(array_of({1.5, 2.0, -10.25})) == "[  1.5    2.   -10.25]");
}

TEST_CASE("long axes are elided") {
  CHECK(printed(counting(2000)) == "[   0    1    2 ... 1997 1998 1999]");
  CHECK(printed(counting(1000, 2)) ==
        "[[   0    1]\n [   2    3]\n [   4    5]\n ...\n [1994 1995]\n [1996 1997]\n [1998 1999]]");
}

TEST_CASE("only what is shown is evaluated") {
  constexpr std::int64_t side = 1'000'000'000;
  CHECK(printed(fx::arange(side * 1000)) ==
        "[           0            1            2 ... 999999999997 999999999998\n 999999999999]");
  const auto table = (fx::arange(side)(_, newaxis) + fx::arange(side)) % 10;
  CHECK(printed(table) ==
        "[[0 1 2 ... 7 8 9]\n [1 2 3 ... 8 9 0]\n [2 3 4 ... 9 0 1]\n ...\n"
        " [7 8 9 ... 4 5 6]\n [8 9 0 ... 5 6 7]\n [9 0 1 ... 6 7 8]]");
  CHECK(printed(fx::sum(fx::linear_index(side * 1000, 2) % 10, 1)) == "[ 1  5  9 ...  9 13 17]");
}

}  // namespace printing_test
