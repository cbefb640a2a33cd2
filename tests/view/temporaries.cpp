// What is made from the library's own types keeps their layout, and does not outlive their memory.
#include <fancy/masks.hpp>

#include "support/harness.hpp"
#include "support/one_by_one.hpp"

namespace temporaries_test {
namespace {

/// Takes the place of memory that has just been freed.
auto rubbish() { return upload(ints(4, -1)); }

int first_of(fx::view<const int, 1, space> x) { return fx::item(x(0)); }

}  // namespace

TEST_CASE("view_of keeps the strides, rank and space of a view") {
  const auto x = counting(3, 4);
  static_assert(std::is_same_v<decltype(fx::view_of(x)), fx::view<int, 2, space>>);
  CHECK(values_of(fx::view_of(x(_, 1))) == ints{1, 5, 9});
  CHECK(values_of(fx::view_of(fx::borrow(x)("::-1"_s, 0))) == ints{8, 4, 0});
  static_assert(std::is_same_v<decltype(fx::view_of(fx::view<int, 1, fx::device>{}))::space, fx::device>);
}

TEST_CASE("a gather that holds its index by value is not taken for plain memory") {
  const auto row = fx::take(counting(3, 4), 2, 0);
  CHECK(values_of(row(row > 0)) == ints{8, 9, 10, 11});
}

TEST_CASE("a view of a temporary array keeps it alive") {
  const auto x = counting(4);
  const auto viewed = fx::view_of(fx::eval(x));
  const auto after_view = rubbish();
  const auto borrowed = fx::borrow(fx::eval(x));
  const auto after_borrow = rubbish();
  CHECK(values_of(viewed) == sequence(4));
  CHECK(values_of(borrowed * 1) == sequence(4));
  CHECK(one_by_one(borrowed) == sequence(4));
#ifdef __CUDACC__
  read_each_element<<<1, 4>>>(borrowed, after_view.data());
  CHECK(contents(after_view) == sequence(4));
#endif
}

TEST_CASE("a temporary array may be passed as a view") {
  const auto x = counting(4);
  CHECK(first_of(fx::eval(x + 7)) == 7);
  CHECK(first_of(fx::view_of(fx::eval(x + 8))) == 8);
  CHECK(first_of(fx::borrow(fx::eval(x + 9))) == 9);
}

TEST_CASE("a loop may run over the shape or strides of a temporary") {
  const auto x = counting(3, 4);
  int64s seen;
  for (const auto n : x("1:"_s).shape()) seen.push_back(n);
  for (const auto n : fx::transpose(x).strides()) seen.push_back(n);
  for (const auto n : (x * 2).shape()) seen.push_back(n);
  CHECK(seen == int64s{2, 4, 1, 4, 3, 4});
}

}  // namespace temporaries_test
