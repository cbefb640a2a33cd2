// The slice literal's parser at its edges, and every small slice against a loop that follows Python's rules.
#include <doctest/doctest.h>

#include <cstddef>
#include <cstdint>
#include <fancy/core.hpp>
#include <optional>
#include <vector>

namespace slice_literals_test {
namespace {

using namespace fancy::indexing;
using part = std::optional<std::int64_t>;

constexpr bool has_parts(const slice& range, part start, part stop, part step = {}) {
  const auto is = [](auto found, part wanted) {
    return (found.given ? part(found.value) : part()) == wanted;
  };
  return is(range.start, start) && is(range.stop, stop) && is(range.step, step);
}

static_assert(has_parts(":"_s, {}, {}) && has_parts("::"_s, {}, {}) && has_parts("  :  :  "_s, {}, {}));
static_assert(has_parts("1:"_s, 1, {}) && has_parts(":2"_s, {}, 2) && has_parts("::3"_s, {}, {}, 3));
static_assert(has_parts("0:0:"_s, 0, 0) && has_parts("-0:+0:+1"_s, 0, 0, 1));
static_assert(has_parts(" -10 : 209 : -33 "_s, -10, 209, -33));
static_assert(has_parts("4294967296:-2147483649"_s, 4294967296, -2147483649));
static_assert(has_parts("9223372036854775806:9223372036854775807"_s, INT64_MAX - 1, INT64_MAX));
static_assert(has_parts("-9223372036854775807::-9223372036854775808"_s, INT64_MIN + 1, {}, INT64_MIN));
// Python's integers have no limit, and slices clamp, so larger numbers saturate. 2^64 would wrap to 0.
static_assert(has_parts("9223372036854775808:-9223372036854775809"_s, INT64_MAX, INT64_MIN));
static_assert(has_parts("18446744073709551617::-18446744073709551616"_s, INT64_MAX, {}, INT64_MIN));
static_assert(has_parts("9223372036854775810:99999999999999999999999999999"_s, INT64_MAX, INT64_MAX));

/// A malformed literal is no constant expression.
template <char... Text>
struct literal {
  static constexpr char text[] = {Text..., '\0'};
};
template <class Literal>
concept parses = requires {
  typename std::bool_constant<operator""_s(Literal::text, sizeof(Literal::text) - 1).start.given>;
};
template <char... Text>
constexpr bool is_refused = !parses<literal<Text...>>;

static_assert(!is_refused<'1', ':', '2'>);
static_assert(is_refused<> && is_refused<' '> && is_refused<'1'> && is_refused<':', ':', ':'>);
static_assert(is_refused<':', ':', '0'> && is_refused<':', ':', '-', '0'>);
static_assert(is_refused<'-', ':'> && is_refused<':', '+'> && is_refused<'-', '-', '1', ':'>);
static_assert(is_refused<'1', ' ', '2', ':'> && is_refused<'1', '-', ':'> && is_refused<'1', '.', '0', ':'>);
static_assert(is_refused<'n', ':'> && is_refused<':', ',', ':'> && is_refused<':', '\0', '1'>);
static_assert(is_refused<'/', ':'> && is_refused<';', ':'>);  // the characters next to the digits and ':'

/// Takes each position of the axis that lies between the bounds and a whole number of steps from the first.
std::vector<int> taken_by_python(part start, part stop, std::int64_t step, int extent) {
  const auto from_front = [&](std::int64_t bound) { return bound < 0 ? bound + extent : bound; };
  std::vector<int> taken;
  for (int k = 0; k != extent; ++k) {
    const int at = step > 0 ? k : extent - 1 - k;
    const bool started = !start || (step > 0 ? at >= from_front(*start) : at <= from_front(*start));
    const bool stopped = stop && (step > 0 ? at >= from_front(*stop) : at <= from_front(*stop));
    if (started && !stopped && (taken.empty() || at - taken.back() == step)) taken.push_back(at);
  }
  return taken;
}

}  // namespace

TEST_CASE("every slice of a short axis, with bounds and steps up to the extremes") {
  std::vector<part> parts{{}, INT64_MIN, INT64_MIN + 1, -(std::int64_t{1} << 32), INT64_MAX};
  for (int value = -7; value <= 7; ++value) parts.emplace_back(value);
  const auto given = [](part value) {
    return value ? fancy::detail::slice_part(*value) : fancy::detail::slice_part(none);
  };
  const int values[] = {0, -1, 1, -1, 2, -1, 3, -1, 4};
  for (const int extent : {0, 1, 2, 5}) {
    const auto axis = fancy::host_view(+values, fancy::shape{extent}, fancy::strides{2});
    for (const part start : parts) {
      for (const part stop : parts) {
        for (const part step : parts) {
          if (step == 0) continue;
          const auto sliced = axis(slice(given(start), given(stop), given(step)));
          std::vector<int> taken(sliced.size());
          for (std::size_t k = 0; k != taken.size(); ++k) taken[k] = sliced[k];
          CHECK((taken == taken_by_python(start, stop, step.value_or(1), extent)));
        }
      }
    }
  }
}

}  // namespace slice_literals_test
