// begin() and end() with the standard library, on the host.
#include <algorithm>
#include <fancy/iterator.hpp>
#include <numeric>
#include <ranges>

#include "support/harness.hpp"

namespace iterators_test {
namespace {

using matrix = fx::array<int, 2, fx::host>;
using gathered = decltype(matrix{}(fx::array<int, 1, fx::host>{}));
using computed = decltype(matrix{} * 2);

static_assert(std::is_same_v<std::ranges::iterator_t<matrix>, int*>);
static_assert(std::is_same_v<decltype(matrix{}(0)), fx::subarray<int, 1, fx::host>>);
static_assert(std::ranges::random_access_range<fx::view<const int, 3, fx::host>>);
static_assert(std::ranges::random_access_range<computed> && std::ranges::sized_range<computed>);
static_assert(std::sortable<std::ranges::iterator_t<gathered>>);
static_assert(std::is_same_v<std::ranges::range_difference_t<gathered>, std::int64_t>);
static_assert(!std::ranges::output_range<computed, int>);
static_assert(!std::ranges::output_range<fx::view<const int, 1, fx::host>, int>);
static_assert(std::output_iterator<decltype(fx::add_at_iterator(matrix{})), int>);

template <class E>
ints walked(const E& e) {
  return ints(e.begin(), e.end());
}

}  // namespace

TEST_CASE("a null pointer with elements has no iterators") {
  const fx::view<int, 1, fx::host> null(nullptr, {3});
  CHECK_THROWS_AS(null.begin(), fx::shape_error);
  CHECK(null(":0"_s).begin() == null(":0"_s).end());
}

TEST_CASE("elements come in row-major order, whatever the layout") {
  const auto a = upload<int>(fx::shape{2, 3}, {4, 9, 1, 7, 3, 8});
  CHECK(a.begin() == a.data());
  CHECK(walked(a) == ints{4, 9, 1, 7, 3, 8});
  CHECK(walked(a(_, 1)) == ints{9, 3});
  CHECK(walked(a(1, 2)) == ints{8});
  CHECK(walked(a(_, slice(0, 0))).empty());
  CHECK(walked(fx::transpose(a)) == ints{4, 7, 9, 3, 1, 8});
  CHECK(walked(fx::broadcast_to(a(0), 2, 3)) == ints{4, 9, 1, 4, 9, 1});
  CHECK(walked(a(array_of({1, 0}), slice(none, none, -1)) * 2) == ints{16, 6, 14, 2, 18, 8});
}

TEST_CASE("one expression is reduced, scanned and selected from") {
  const auto e = upload<int>(fx::shape{2, 3}, {4, 9, 1, 7, 3, 8})(array_of({1, 0}), "::-1"_s) * 2;
  CHECK(std::accumulate(e.begin(), e.end(), 0) == 64);
  ints out(6);
  std::partial_sum(e.begin(), e.end(), out.begin());
  CHECK(out == ints{16, 22, 36, 38, 56, 64});
  out.erase(std::copy_if(e.begin(), e.end(), out.begin(), [](int value) { return value > 7; }), out.end());
  CHECK(out == ints{16, 14, 18, 8});
}

TEST_CASE("std::ranges reads an expression, and sorts in place through a gather") {
  const auto b = array_of({5, 0, 3, 0, 1});
  const auto some = b(array_of({0, 2, 4}));
  const auto doubled = some * 2;
  CHECK(std::ranges::max(doubled) == 10);
  CHECK(std::ranges::equal(doubled | std::views::reverse | std::views::take(2), ints{2, 6}));
  std::ranges::sort(some);
  CHECK(contents(b) == ints{1, 0, 3, 0, 5});
  std::ranges::copy(ints{7, 8}, b(slice(1, none, 2)).begin());
  CHECK(contents(b) == ints{1, 7, 3, 8, 5});
}

TEST_CASE("an iterator outlives its expression, and takes another's lambda when assigned") {
  const auto x = counting(4);
  const auto scaled = [&](int by) { return fx::map([by](int v) { return v * by; }, x).begin(); };
  decltype(scaled(0)) it;
  it = scaled(10) + 1;
  CHECK(*it == 10);
  it = 2 + scaled(100);
  CHECK(*it++ == 200);
  CHECK(*it == 300);
  CHECK(it[-2] == 100);
}

TEST_CASE("positions count in 64 bits") {
  constexpr std::int64_t side = 100'000;
  const auto table = fx::arange(side)(_, newaxis) * 1'000'000 + fx::arange(side);
  CHECK(table.end() - table.begin() == side * side);
  CHECK(table.begin()[70'000 * side + 123] == 70'000'000'123);
}

TEST_CASE("a bad index throws at once on the host, and or_skip discards the write") {
  const auto x = counting(3);
  const auto ids = array_of({1, 3});
  CHECK(index_error_of([&] { walked(x(ids)); }) == bad_index(3, 0, 3));
  CHECK(index_error_of([&] { std::ranges::fill(x(ids), 9); }) == bad_index(3, 0, 3));
  CHECK(index_error_of([&] { std::fill_n(fx::add_at_iterator(x(ids)), 2, 0); }) == bad_index(3, 0, 3));
  std::ranges::fill(x(fx::or_skip(ids)), 7);
  CHECK(contents(x) == ints{0, 7, 2});
}

TEST_CASE("an accumulating iterator combines duplicates") {
  const auto out = array_of({100, 200});
  const auto target = out(array_of({1, 0, 1}));
  std::ranges::copy(ints{1, 2, 3}, fx::add_at_iterator(target));
  CHECK(contents(out) == ints{102, 204});
  std::ranges::copy(ints{2, 1, 5}, fx::reduce_at_iterator(target, [](int a, int b) { return a * b; }));
  CHECK(contents(out) == ints{102, 2040});
}

}  // namespace iterators_test
