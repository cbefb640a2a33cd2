// Making views and arrays, and the layouts that basic subscripts give them.
#include <cstdint>
#include <span>
#include <type_traits>

#include "support/harness.hpp"

namespace views_test {
namespace {

template <class View>
int64s strides_of(const View& view) {
  int64s strides;
  for (int axis = 0; axis != View::rank; ++axis) strides.push_back(view.strides()[axis]);
  return strides;
}

}  // namespace

static_assert(std::is_trivially_copyable_v<fx::view<float, 8, fx::device>>);
static_assert(std::is_trivially_copyable_v<fx::view<const float, 0, fx::host>>);
static_assert(!std::is_convertible_v<fx::view<int, 0, fx::host>, int>);

TEST_CASE("a view of a pointer is row-major, from any mix of integer types") {
  ints data = sequence(24);
  const fx::view<int, 3, fx::host> x = fx::host_view(data.data(), std::size_t{2}, std::uint8_t{3}, 4L);
  CHECK(x.data() == data.data());
  CHECK(x.shape() == fx::shape{2, 3, 4});
  CHECK(x.shape() != fx::shape{2, 4, 3});
  CHECK(x.extent(1) == 3);
  CHECK(x.size() == 24);
  CHECK(strides_of(x) == int64s{12, 4, 1});
  CHECK(x[{std::size_t{1}, std::int8_t{2}, 3}] == 23);
}

TEST_CASE("strides may be negative or zero") {
  const ints data = sequence(6);
  const auto x = fx::host_view(data.data() + 4, fx::shape{3, 2}, fx::strides{-2, 0});
  CHECK(x.stride(0) == -2);
  CHECK(values_of(x) == ints{4, 4, 2, 2, 0, 0});
}

TEST_CASE("view_of a vector or a span") {
  ints data = sequence(4);
  fx::view_of(data)("::2"_s) = 9;
  CHECK(data == ints{9, 1, 9, 3});
  CHECK(values_of(fx::view_of(std::span<const int>(data).subspan(1))) == ints{1, 9, 3});
}

TEST_CASE("a basic subscript rewrites the layout and keeps the type") {
  const auto owner = counting(3, 4, 5);
  const fx::view<int, 2, fx::host> part = fx::borrow(owner)("::-2"_s, 1, "1:4"_s);
  CHECK(part.data() == owner.data() + 46);
  CHECK(extents_of(part) == int64s{2, 3});
  CHECK(strides_of(part) == int64s{-40, 1});
  static_assert(std::is_same_v<decltype(owner(0, newaxis)), fx::subarray<int, 3, fx::host>>);
}

TEST_CASE("transpose and broadcast_to") {
  const auto x = counting(2, 1, 3);
  CHECK(extents_of(fx::transpose(x)) == int64s{3, 1, 2});
  CHECK(values_of(fx::transpose(x, -1, 0, 1)) == ints{0, 3, 1, 4, 2, 5});
  CHECK(extents_of(fx::broadcast_to(x, fx::shape{4, 2, 5, 3})) == int64s{4, 2, 5, 3});
  CHECK(values_of(fx::broadcast_to(x, 2, 2, 3)) == ints{0, 1, 2, 0, 1, 2, 3, 4, 5, 3, 4, 5});
}

TEST_CASE("an array is built from extents or a shape, with or without an executor") {
  using matrix = fx::array<double, 2, fx::host>;
  for (const matrix& x : {matrix(2, 3U), matrix(fx::shape{2, 3}), matrix(fx::cpu{}, 2, 3)}) {
    CHECK(extents_of(x) == int64s{2, 3});
    CHECK(strides_of(x) == int64s{3, 1});
  }
}

}  // namespace views_test
