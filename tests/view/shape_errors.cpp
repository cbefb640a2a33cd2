// Mistakes of shape throw before anything is written, and name both shapes.
#include <stdexcept>
#include <string>

#include "support/harness.hpp"

namespace shape_errors_test {
namespace {

template <class Statement>
void check_names(const char* first, const char* second, const Statement& statement) {
  const std::string message = message_of<fx::shape_error>(statement);
  CAPTURE(message);
  CHECK(contains(message, first));
  CHECK(contains(message, second));
}

}  // namespace

TEST_CASE("operands and index arrays must broadcast") {
  check_names("(2, 3)", "(4, 3)", [] { (void)(zeros(2, 3) + zeros(4, 3)); });
  check_names("(2, 3)", "(2, 2)", [] { (void)zeros(3, 4)(zeros(2, 3), zeros(2, 2)); });
  check_names("(2, 3)", "(2, 1)", [] { (void)fx::broadcast_to(zeros(2, 3), 2, 1); });
  CHECK_THROWS_AS(fx::take_along_axis(zeros(2, 3), zeros(4, 3), 1), fx::shape_error);
}

TEST_CASE("a value that does not fit leaves the target untouched") {
  const auto a = counting(3, 2);
  const auto i = array_of({0, 1});
  const auto value = zeros(3, 2);
  check_names("(2, 2)", "(3, 2)", [&] { a(i) = value; });
  check_names("(2, 2)", "(3, 2)", [&] { a(i) += value; });
  check_names("(2, 2)", "(3, 2)", [&] { fx::add_at(a(i), value); });
  CHECK(contents(a) == sequence(6));
}

TEST_CASE("a target never grows, and an empty one still checks") {
  const auto a = zeros(3);
  CHECK_THROWS_AS(a(array_of({0})) = zeros(2), fx::shape_error);
  CHECK_THROWS_AS(a(array_of({0, 1})) = zeros(2, 1), fx::shape_error);
  CHECK_THROWS_AS(a(zeros(0)) = zeros(2), fx::shape_error);
}

TEST_CASE("zero steps, bad axes and negative extents") {
  const auto a = zeros(2, 3);
  CHECK_THROWS_AS(a(slice(none, none, 0)), fx::shape_error);
  CHECK_THROWS_AS(fx::arange(0, 5, 0), fx::shape_error);
  CHECK_THROWS_AS(fx::transpose(a, 0, 0), fx::shape_error);
  CHECK_THROWS_AS(fx::transpose(a, 0, 2), fx::shape_error);
  CHECK_THROWS_AS(fx::take_along_axis(a, a, -3), fx::shape_error);
  CHECK_THROWS_AS(fx::host_view(a.data(), 2, -3), fx::shape_error);
  CHECK_THROWS_AS((fx::array<int, 1, fx::host>(-1)), std::invalid_argument);
}

TEST_CASE("compound assignment and add_at keep a value's surplus leading ones") {
  const auto a = zeros(3);
  check_names("(1, 2)", "(2,)", [&] { a(array_of({0, 1})) += zeros(1, 2); });
  check_names("(1, 2)", "(2,)", [&] { fx::add_at(a(array_of({0, 1})), zeros(1, 2)); });
}

TEST_CASE("a single element takes a value with leading ones, which NumPy refuses") {
  const auto a = zeros(3);
  a(0) = array_of({7});
  CHECK(contents(a) == ints{7, 0, 0});
  CHECK_THROWS_AS(a(0) = zeros(2), fx::shape_error);
}

}  // namespace shape_errors_test
