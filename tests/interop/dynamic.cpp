// The interface of dynamic_view. numpy/random_subscripts.cpp checks its results in bulk.
#include <fancy/dynamic.hpp>

#include "support/harness.hpp"

namespace dynamic_test {
namespace {

using dynamic = fx::dynamic_view<int, space>;

template <class Selection>
ints read(const Selection& selection) {
  const auto result = fx::to_host(selection);
  return {result.data(), result.data() + result.size()};
}

template <class Statement>
void check_refused(const char* words, const Statement& statement) {
  const std::string message = message_of<fx::shape_error>(statement);
  CAPTURE(message);
  CHECK(contains(message, words));
}

}  // namespace

TEST_CASE("a dynamic view has the layout of the array, and keeps it alive") {
  const dynamic d = fx::transpose(counting(2, 3));
  CHECK(d.rank() == 2);
  CHECK(d.shape() == int64s{3, 2});
  CHECK(d.strides() == int64s{1, 3});
  CHECK(read(d({})) == ints{0, 3, 1, 4, 2, 5});
  CHECK(d.with_rank<2>().stride(1) == 3);
  check_refused("rank 3", [&] { (void)d.with_rank<3>(); });
}

TEST_CASE("a braced list takes the items of a static subscript") {
  const dynamic d = counting(2, 3, 4);
  const auto selection = d({1, _, array_of({3, 0})});
  CHECK(selection.shape() == int64s{2, 3});
  CHECK(read(selection) == ints{15, 19, 23, 12, 16, 20});
  CHECK(read(d({array_of({false, true}), newaxis, ellipsis, "::-3"_s})) == ints{15, 12, 19, 16, 23, 20});
}

TEST_CASE("assignment broadcasts and drops leading ones, and a misfit writes nothing") {
  const auto a = zeros(3, 2);
  const dynamic d = a;
  d({array_of({2, 0})}) = upload(fx::shape{1, 1, 2}, ints{5, 6});
  CHECK(contents(a) == ints{5, 6, 0, 0, 5, 6});
  check_refused("(2, 2)", [&] { d({"1:"_s}) = zeros(3, 2); });
  CHECK(contents(a) == ints{5, 6, 0, 0, 5, 6});
}

TEST_CASE("a value that overlaps the target is read first") {
  const auto a = array_of({1, 2, 3});
  dynamic{a}({array_of({1, 2, 0})}) = a;
  CHECK(contents(a) == ints{3, 1, 2});
}

TEST_CASE("eight index arrays") {
  const dynamic d = counting(2, 2, 2, 2, 2, 2, 2, 2);
  const auto i = array_of({1, 0});
  const auto j = array_of<std::uint8_t>({0, 1});
  CHECK(read(d({i, j, i, i, j, j, j, i})) == ints{0b10110001, 0b01001110});
}

TEST_CASE("rank 9 is refused, in a view and in a result") {
  const auto a = zeros(1);
  check_refused("rank 9", [&] { (void)dynamic(a.data(), int64s(9, 1)); });
  check_refused("rank 9", [&] { read(dynamic(a.data(), int64s(8, 1))({newaxis})); });
}

TEST_CASE("what would not compile in a static subscript is a shape_error") {
  const dynamic d = zeros(2, 3);
  check_refused("too many indices", [&] { read(d({0, 0, 0})); });
  check_refused("one ellipsis", [&] { read(d({ellipsis, 0, ellipsis})); });
  check_refused("boolean scalar", [&] { read(d({array_of({true})(0)})); });
  check_refused("strides", [&] { (void)dynamic(d.data(), {2, 3}, {1}); });
}

TEST_CASE("a wide index is checked at its full width, and an unsigned one never counts from the end") {
  const dynamic d = zeros(2, 3);
  const std::int64_t wide = (std::int64_t{1} << 32) + 1;
  CHECK(index_error_of([&] { read(d({_, array_of({wide})})); }) == bad_index(wide, 1, 3));
  CHECK_THROWS_AS(read(d({array_of({~std::uint64_t{0}})})), fx::index_error);
  CHECK_THROWS_AS(read(d({array_of({~std::uint32_t{0}})})), fx::index_error);
  CHECK_THROWS_AS(read(d({~std::uint64_t{0}})), fx::index_error);
}

}  // namespace dynamic_test
