// sort and argsort along each axis: stable, with NaN last and -0 equal to 0.
#include <fancy/sort.hpp>

#include "support/line_checks.hpp"

namespace sorting_test {
namespace {

template <class T>
int64s stable_order(const std::vector<T>& line) {
  int64s order = sequence<std::int64_t>(std::ssize(line));
  std::stable_sort(order.begin(), order.end(), [&](std::int64_t a, std::int64_t b) {
    return line[a] < line[b] || (std::isnan(line[b]) && !std::isnan(line[a]));
  });
  return order;
}

/// Sorts arrays of a few shapes, filled from `choices` so that ties are many.
template <class T>
void check_sorts(const std::vector<T>& choices) {
  for (const int64s& extents : {int64s{1, 1, 1}, {2, 0, 3}, {3, 4, 5}, {1, 2, 6001}, {257, 3, 2}}) {
    const std::int64_t size = extents[0] * extents[1] * extents[2];
    const auto values = picked(choices, drawn<std::int64_t>(size, 0, static_cast<int>(choices.size()) - 1));
    const auto x = upload(fx::shape{extents[0], extents[1], extents[2]}, values);
    for (const int axis : {0, 1, 2}) {
      INFO("extents ", extents, ", axis ", axis);
      int64s orders(size);
      std::vector<T> sorted(size);
      for (const int64s& line : lines_along(extents, {axis})) {
        const int64s order = stable_order(picked(values, line));
        for (std::size_t k = 0; k != line.size(); ++k) {
          orders[line[k]] = order[k];
          sorted[line[k]] = values[line[order[k]]];
        }
      }
      CHECK(contents(fx::argsort(gpu_like_executor{}, x, axis)) == orders);
      CHECK(identical(contents(fx::sort(gpu_like_executor{}, x, axis - 3)), sorted));
    }
  }
}

}  // namespace

TEST_CASE_TEMPLATE("floats, with both zeros and both signs of NaN", T, float, double) {
  constexpr T tiny = std::numeric_limits<T>::denorm_min();
  check_sorts<T>({0.0, -0.0, not_a_number, -not_a_number, infinity, -infinity, 1.5, -1.5, -2, tiny, -tiny});
}

TEST_CASE("64-bit keys that differ only in their high or low bits") {
  constexpr std::int64_t most = std::numeric_limits<std::int64_t>::max();
  check_sorts<std::int64_t>({0, -1, 1, most, most - 1, -most - 1, -most, most / 2, -(most / 2)});
}

TEST_CASE("unsigned keys, along the last axis unless told") {
  const auto x = upload<std::uint8_t>(fx::shape{2, 3}, {200, 0, 127, 255, 128, 1});
  CHECK(contents(fx::argsort(x)) == int64s{1, 2, 0, 2, 1, 0});
  CHECK_THROWS_AS(fx::argsort(x, 2), fx::shape_error);
}

TEST_CASE("rows are ordered by a key in one line") {
  const auto key = array_of({0.5F, -1.0F, 0.25F});
  CHECK(values_of(counting<float>(3, 2)(fx::argsort(key))) == floats{2, 3, 4, 5, 0, 1});
}

}  // namespace sorting_test
