// Negative extents, and sizes that overflow, are refused where they are given. Nothing here is evaluated.
#include <fancy/dynamic.hpp>
#include <fancy/prepare.hpp>
#include <limits>

#include "support/harness.hpp"

namespace size_limits_test {
namespace {

constexpr std::int64_t two_to(int power) { return std::int64_t{1} << power; }
constexpr std::int64_t highest = std::numeric_limits<std::int64_t>::max();
constexpr std::int64_t lowest = std::numeric_limits<std::int64_t>::min();

template <class Make>
void check_refused(const char* operation, const char* cause, const Make& make) {
  const std::string message = message_of<fx::shape_error>(make);
  INFO(std::string(operation), " gave: ", message);
  CHECK(contains(message, operation));
  CHECK(contains(message, cause));
}

/// Everything that takes a shape.
void check_shape_refused(std::int64_t rows, std::int64_t columns, const char* cause) {
  CAPTURE(rows);
  CAPTURE(columns);
  char byte = 0;
  const auto one = fx::host_view(&byte, 1);
  using dynamic = fx::dynamic_view<char, fx::host>;
  check_refused("view", cause, [&] { return fx::host_view(&byte, rows, columns); });
  check_refused("view", cause, [&] { return fx::device_view(&byte, fx::shape{rows, columns}); });
  check_refused("view", cause,
                [&] { return fx::host_view(&byte, fx::shape{rows, columns}, fx::strides{0, 0}); });
  check_refused("view", cause, [&] { return dynamic(&byte, {rows, columns}); });
  check_refused("view", cause, [&] { return dynamic(&byte, {rows, columns}, {0, 0}); });
  check_refused("array", cause, [&] { return fx::array<char, 2, fx::host>(rows, columns); });
  check_refused("broadcast_to", cause, [&] { return fx::broadcast_to(one, rows, columns); });
  check_refused("reshape", cause, [&] { return fx::reshape(one(":0"_s), rows, columns); });
  check_refused("full", cause, [&] { return fx::full(fx::shape{rows, columns}, 1); });
  check_refused("linear_index", cause, [&] { return fx::linear_index(rows, columns); });
  check_refused("indices", cause, [&] { return fx::indices(rows, columns); });
}

}  // namespace

TEST_CASE("a negative extent, even where the product is positive or zero") {
  check_shape_refused(3, -2, "negative");
  check_shape_refused(-2, -2, "negative");
  check_shape_refused(0, -2, "negative");
  check_shape_refused(lowest, 1, "negative");
}

TEST_CASE("a size of 2^62 or more, even where the product wraps to a small number") {
  check_shape_refused(two_to(31), two_to(31), "overflows");
  check_shape_refused(two_to(32), two_to(32), "overflows");
  check_shape_refused(two_to(62) + 1, 4, "overflows");
  check_shape_refused(highest, highest, "overflows");
  check_shape_refused(0, highest, "overflows");
}

TEST_CASE("the largest size is accepted") {
  CHECK(fx::full(fx::shape{two_to(31) - 1, two_to(31) + 1}, 1).size() == two_to(62) - 1);
  CHECK(fx::arange(two_to(62) - 1)[two_to(62) - 2] == two_to(62) - 2);
}

TEST_CASE("bytes and spans that overflow, though the count does not") {
  double number = 0;
  check_refused("view", "overflows", [&] { return fx::host_view(&number, two_to(59)); });
  check_refused("array", "overflows", [] { return fx::array<double, 1, fx::host>(two_to(61)); });
  check_refused("array", "overflows", [] { return fx::eval(fx::arange(two_to(61))); });
  for (const std::int64_t stride : {two_to(58), -two_to(58), two_to(62), highest, lowest}) {
    CAPTURE(stride);
    // At 2^58 each axis fits alone.
    check_refused("view", "overflows",
                  [&] { return fx::host_view(&number, fx::shape{2, 2}, fx::strides{stride, stride}); });
    check_refused("view", "overflows",
                  [&] { return fx::dynamic_view<double, fx::host>(&number, {2, 2}, {stride, stride}); });
  }
}

TEST_CASE("negative counts and widths") {
  const auto x = counting(4);
  check_refused("full", "negative", [] { return fx::full(-1, 0); });
  check_refused("repeat", "-2 times", [&] { return fx::repeat(x, -2); });
  check_refused("tile", "-2 times", [&] { return fx::tile(x, 1, -2); });
  check_refused("pad", "negative", [&] { return fx::pad(x, -1); });
  check_refused("pad", "negative", [&] { return fx::pad(x, fx::pad_width(1, lowest)); });
  check_refused("sliding_window_view", "(-1,)", [&] { return fx::sliding_window_view(x, -1); });
  check_refused("reshape", "negative", [&] { return fx::reshape(x, -1, -1); });
  check_refused("prepare", "negative", [&] { return fx::prepare(x, -1); });
  check_refused("partition_index", "-1", [&] { return fx::partition_index<int>(x, -1); });
}

TEST_CASE("counts and widths that make the result too large") {
  const auto x = counting(4);
  const auto square = counting(4, 4);
  for (const std::int64_t count : {two_to(62), two_to(62) + 1, highest}) {
    CAPTURE(count);
    check_refused("arange", "overflows", [&] { return fx::arange(count); });
    check_refused("arange", "overflows", [&] { return fx::arange(count, -count, -1); });
    check_refused("arange", "overflows", [&] { return fx::arange(2 * static_cast<double>(count)); });
    check_refused("repeat", "overflows", [&] { return fx::repeat(x, count); });
    check_refused("tile", "overflows", [&] { return fx::tile(x, count); });
    check_refused("pad", "overflows", [&] { return fx::pad(x, count); });
    check_refused("prepare", "overflows", [&] { return fx::prepare(x, count); });
  }
  check_refused("partition_index", "2^32", [&] { return fx::partition_index<int>(x, two_to(32)); });

  // Each axis fits alone.
  check_refused("", "overflows", [&] { return fx::repeat(square, two_to(59), 0); });
  check_refused("", "overflows", [&] { return fx::tile(square, two_to(30), two_to(30)); });
  check_refused("", "overflows", [&] { return fx::pad(square, two_to(31)); });
  check_refused("pad", "overflows", [&] { return fx::pad(x, fx::pad_width(two_to(61), two_to(61) - 4)); });
}

TEST_CASE("operands that fit alone, but not together") {
  const auto half = fx::arange(two_to(61));
  const auto line = fx::arange(two_to(32));
  const auto square = counting(4, 4);
  check_refused("concatenate", "overflows", [&] { return fx::concatenate(half, half); });
  check_refused("stack", "overflows", [&] { return fx::stack(half, half); });
  check_refused("sliding_window_view", "overflows", [&] { return fx::sliding_window_view(half, 8); });
  check_refused("", "overflows", [&] { return line(_, newaxis) + line; });
  check_refused("index arrays", "overflows", [&] { return square(line(_, newaxis), line); });
  check_refused("index arrays", "overflows", [&] { return square(fx::ix_(line, line)); });
  check_refused("", "overflows", [&] { return square(half); });
  check_refused("", "overflows", [&] { return fx::take(square, half, 1); });
  check_refused("", "overflows", [&] { return fx::take_along_axis(square, half(newaxis), 1); });

  std::int64_t zero = 0;
  const auto zeros_down = fx::host_view(&zero, fx::shape{two_to(32), 1}, fx::strides{0, 0});
  check_refused("subscript", "overflows",
                [&] { return fx::dynamic_view(square)({zeros_down, fx::transpose(zeros_down)}).shape(); });
}

}  // namespace size_limits_test
