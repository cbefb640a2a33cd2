// The basic items of a subscript: slices, new axes and the ellipsis.
#pragma once

#include <fancy/base/config.hpp>
#include <fancy/base/element.hpp>

namespace fancy {
namespace detail {

struct none_tag {};
struct newaxis_tag {};
struct ellipsis_tag {};
struct whole_axis {};

/// An integer, or none.
struct slice_part {
  int64_t value = 0;
  bool given = false;

  constexpr slice_part() = default;
  FANCY_HD constexpr slice_part(none_tag /*none*/) {}
  /// Slices clamp, so an integer beyond int64 loses nothing by saturating.
  template <integer I>
  FANCY_HD constexpr slice_part(I number)
      : value(detail::fits<int64_t>(number) ? static_cast<int64_t>(+number) : INT64_MAX), given(true) {}
};

/// The elements that a slice takes from an axis.
struct progression {
  int64_t start, count, step;
};

/// Not constexpr: a malformed literal calls it, and so does not compile.
FANCY_HD void fancy_slice_literal_must_be_start_colon_stop_or_start_colon_stop_colon_nonzero_step() {}

}  // namespace detail

namespace indexing {

inline constexpr detail::whole_axis _{};
inline constexpr detail::none_tag none{};
inline constexpr detail::newaxis_tag newaxis{};
inline constexpr detail::ellipsis_tag ellipsis{};

/// Python's slice: `slice(stop)`, `slice(start, stop)` or `slice(start, stop, step)`; any part may be `none`.
struct slice {
  detail::slice_part start, stop, step;

  constexpr slice() = default;
  FANCY_HD constexpr explicit slice(detail::slice_part before) : stop(before) {}
  FANCY_HD constexpr slice(detail::slice_part from, detail::slice_part before, detail::slice_part by = {})
      : start(from), stop(before), step(by) {}
};

/// A slice as NumPy writes it, such as `"1:-1"_s` or `"::-2"_s`.
FANCY_HD consteval slice operator""_s(const char* text, std::size_t length) {
  detail::slice_part parts[3];
  int count = 0;
  bool valid = true;
  for (std::size_t at = 0; valid && at <= length; ++at) {
    while (text[at] == ' ') ++at;
    const bool negative = text[at] == '-';
    const bool has_sign = negative || text[at] == '+';
    const std::size_t first_digit = at += has_sign;
    const std::uint64_t limit = std::uint64_t{INT64_MAX} + negative;
    std::uint64_t number = 0;
    for (; text[at] >= '0' && text[at] <= '9'; ++at)
      number =
          number > limit / 10 ? limit : detail::min_of<std::uint64_t>(limit, number * 10 + (text[at] - '0'));
    const bool has_digits = at > first_digit;
    while (text[at] == ' ') ++at;
    valid = count < 3 && (has_digits || !has_sign) && (at == length || text[at] == ':');
    if (valid && has_digits) parts[count] = static_cast<std::int64_t>(negative ? 0 - number : number);
    ++count;
  }
  if (!valid || count < 2 || (parts[2].given && parts[2].value == 0))
    detail::fancy_slice_literal_must_be_start_colon_stop_or_start_colon_stop_colon_nonzero_step();
  return {parts[0], parts[1], parts[2]};
}

}  // namespace indexing

using indexing::_;
using indexing::ellipsis;
using indexing::newaxis;
using indexing::none;
using indexing::slice;

namespace detail {

/// Python's `slice.indices`. The step must not be zero.
FANCY_HD constexpr progression resolve(const slice& range, int64_t extent) {
  const int64_t step = range.step.given ? range.step.value : 1;
  const int64_t low = step > 0 ? 0 : -1;
  const int64_t high = extent + low;
  const auto clamped = [=](slice_part bound, int64_t absent) {
    if (!bound.given) return absent;
    return bound.value < 0 ? max_of(bound.value + extent, low) : min_of(bound.value, high);
  };
  const int64_t start = clamped(range.start, step > 0 ? low : high);
  const int64_t span = clamped(range.stop, step > 0 ? high : low) - start;
  // The step is never negated: the most negative one would overflow.
  if (step > 0 ? span <= 0 : span >= 0) return {0, 0, step};
  return {start, (step > 0 ? span - 1 : span + 1) / step + 1, step};
}

}  // namespace detail
}  // namespace fancy
