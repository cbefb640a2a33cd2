// More subscripts that other libraries have got wrong: index types, masks and chains, each with kernels of
// its own. The positions are what NumPy reads from `arange(size).reshape(shape)`.
#include <cstdint>
#include <fancy/masks.hpp>

#include "support/place_checks.hpp"

namespace known_index_faults_test {
namespace {

// The device's build is made on request, and can afford them.
constexpr bool orderings_too = std::is_same_v<space, fx::device>;

}  // namespace

TEST_CASE("narrow and wide index types") {
  const auto a = counting(300, 300);
  const auto at = [&](std::initializer_list<std::uint8_t> i, std::initializer_list<std::int8_t> j) {
    return a(array_of(i), array_of(j));
  };
  check_places<orderings_too>(a, at({200, 255, 0, 1}, {0}), fx::shape{4}, {60000, 76500, 0, 300});
  check_places<orderings_too>(a, at({0}, {-1, -128, 127}), fx::shape{3}, {299, 172, 127});
  check_places<orderings_too>(a, at({250}, {-2}), fx::shape{1}, {75298});
  constexpr std::int64_t five_if_narrowed = (std::int64_t{1} << 32) + 5;
  check_refused<orderings_too>(a, a(0, array_of({five_if_narrowed})), bad_index(five_if_narrowed, 1, 300));
}

TEST_CASE("masks, alone and with other indices") {
  // A mask alone names no place twice, so it has no order to keep.
  const auto a = counting(2, 3, 2);
  const auto m = upload_mask(fx::shape{2, 3}, {0, 1, 1, 1, 0, 0});
  check_places<false>(a, a(m, 1), fx::shape{3}, {3, 5, 7});
  check_places<orderings_too>(a, a(m, array_of({0, 1, 0})), fx::shape{3}, {2, 5, 6});
  check_places<false>(a, a(ellipsis, array_of({false, true})), fx::shape{2, 3, 1}, {1, 3, 5, 7, 9, 11});
  check_places<false>(a, a(array_of({false, false})), fx::shape{0, 3, 2}, {});

  const auto b = counting(2, 3);
  const auto above_zero = upload_mask(fx::shape{3, 2}, {0, 1, 1, 1, 1, 1});
  check_places<false>(b, fx::transpose(b)(above_zero), fx::shape{5}, {3, 1, 4, 2, 5});
}

TEST_CASE("the value must have the mask's count") {
  for_each_executor([](const auto& exec) {
    const auto c = zeros(4);
    const auto three = c(array_of({true, false, true, true}));
    CHECK_THROWS_AS(fx::assign(exec, three, array_of({1, 2})), fx::shape_error);
    CHECK_THROWS_AS(fx::add_at(exec, three, array_of({1, 2})), fx::shape_error);
    CHECK(contents(c) == ints(4));
  });
}

TEST_CASE("a gather of a gather of slices") {
  const auto g = counting(2, 20);
  check_places<orderings_too>(g, g(_, "1::3"_s)(_, "::-2"_s)(array_of({1, 1, 0}))(_, array_of({3, 0})),
                              fx::shape{3, 2}, {21, 39, 21, 39, 1, 19});
}

}  // namespace known_index_faults_test
