// Index types and out-of-range indices. Errors name the value, the axis and the extent.
#include <cstdint>
#include <limits>

#include "support/harness.hpp"

namespace index_checks_test {
namespace {

template <class Expression>
void check_refused(const Expression& e, const std::string& expected) {
  for_each_executor([&](const auto& exec) { CHECK(index_error_of([&] { fx::eval(exec, e); }) == expected); });
}

}  // namespace

TEST_CASE("narrow indices are widened before any arithmetic") {
  for_each_executor([](const auto& exec) {
    const auto a = counting(300);
    CHECK(values_of(exec, a(array_of<std::uint8_t>({200, 255, 0, 1}))) == ints{200, 255, 0, 1});
    CHECK(values_of(exec, a(array_of<std::int8_t>({-1, -128, 127}))) == ints{299, 172, 127});
    const auto square = counting(300, 300);
    CHECK(values_of(exec, square(array_of<std::uint8_t>({250}), -2)) == ints{75298});
    CHECK(values_of(exec, square(array_of<std::int8_t>({-2}), 250)) == ints{89650});
  });
}

TEST_CASE("a narrow index is checked whenever it can miss") {
  check_refused(counting(255)(array_of<std::uint8_t>({254, 255})), bad_index(255, 0, 255));
  check_refused(counting(127)(array_of<std::int8_t>({-127, -128})), bad_index(-128, 0, 127));
}

TEST_CASE("a wide index is checked before it is narrowed") {
  const auto a = counting(300);
  for (const std::int64_t value :
       {(std::int64_t{1} << 32) + 5, -(std::int64_t{1} << 32), std::numeric_limits<std::int64_t>::min(),
        std::numeric_limits<std::int64_t>::max()}) {
    check_refused(a(array_of({value})), bad_index(value, 0, 300));
  }
}

TEST_CASE("an unsigned index never counts from the end") {
  const auto a = counting(4);
  const auto underflowed = array_of({std::numeric_limits<std::uint64_t>::max()});
  CHECK(contains(message_of<fx::index_error>([&] { fx::eval(a(underflowed)); }), "18446744073709551615"));
  CHECK_THROWS_AS(a(std::numeric_limits<std::uint64_t>::max()), fx::index_error);
}

TEST_CASE("the valid range is [-n, n)") {
  const auto a = counting(200);
  CHECK(values_of(a(array_of({-200, 199}))) == ints{0, 199});
  check_refused(a(array_of({0, -201})), bad_index(-201, 0, 200));
  check_refused(a(array_of({200, 0})), bad_index(200, 0, 200));
  check_refused(zeros(0, 2)(array_of({0})), bad_index(0, 0, 0));
}

TEST_CASE("each axis is checked, though the flat offset is inside the buffer") {
  check_refused(counting(2, 3)(array_of({0}), array_of({3})), bad_index(3, 1, 3));
}

TEST_CASE("an integer is checked when the subscript is made") {
  const auto a = counting(2, 3);
  CHECK(index_error_of([&] { (void)a(0, -4); }) == bad_index(-4, 1, 3));
  CHECK(index_error_of([&] { (void)a(zeros(0), 9); }) == bad_index(9, 1, 3));
}

TEST_CASE("a bad index reads as zero") {
  const auto source = upload(sequence(6, 1))("1:5"_s);
  const auto out = array_of({-1});
  CHECK(index_error_of([&] { out(ellipsis) = source(array_of({4})); }) == bad_index(4, 0, 4));
  CHECK(contents(out) == ints{0});
}

TEST_CASE("a bad index writes nowhere, and the next statement works") {
  for_each_executor([](const auto& exec) {
    const auto padded = zeros(4, 4);
    const auto middle = padded("1:3"_s);
    const auto one = array_of({1});
    CHECK(index_error_of([&] { fx::assign(exec, middle(array_of({2})), one); }) == bad_index(2, 0, 2));
    CHECK(index_error_of([&] { fx::add_at(exec, middle(array_of({-3})), one); }) == bad_index(-3, 0, 2));
    CHECK(index_error_of([&] { fx::update(exec, middle(array_of({2})), one, fx::plus{}); }) ==
          bad_index(2, 0, 2));
    CHECK(contents(padded) == ints(16, 0));

    fx::assign(exec, middle(array_of({1})), one);
    CHECK(contents(padded) == ints{0, 0, 0, 0, 0, 0, 0, 0, 1, 1, 1, 1, 0, 0, 0, 0});
  });
}

TEST_CASE("one bad index among many is found") {
  ints picks(70001, 1);
  picks[54321] = 77;
  check_refused(counting(5)(upload(picks)), bad_index(77, 0, 5));
}

TEST_CASE("the message gives the value, the axis and the extent") {
  const std::string message =
      message_of<std::out_of_range>([] { fx::eval(counting(2, 19)(_, array_of({57}))); });
  CAPTURE(message);
  CHECK(contains(message, "57"));
  CHECK(contains(message, "axis 1"));
  CHECK(contains(message, "19"));
}

TEST_CASE("an index that stays along a row is applied and checked beside one that does not") {
  const auto x = counting(5, 10);
  const auto columns = upload(ints{9, 0, -2, 3, 3, 1, 0, -10});
  const auto rows = array_of({4, 7, 0})(_, newaxis);
  for_each_executor([&](const auto& exec) {
    CHECK(values_of(exec, x(fx::or_fill(rows, -1), columns)) ==
          ints{49, 40, 48, 43, 43, 41, 40, 40, -1, -1, -1, -1, -1, -1, -1, -1, 9, 0, 8, 3, 3, 1, 0, 0});
  });
  check_refused(x(rows, columns), bad_index(7, 0, 5));
}

TEST_CASE("unchecked reads valid indices") {
  for_each_executor([](const auto& exec) {
    CHECK(values_of(exec, counting(3, 2)(fx::unchecked(array_of({2, 0})))) == ints{4, 5, 0, 1});
  });
}

}  // namespace index_checks_test
