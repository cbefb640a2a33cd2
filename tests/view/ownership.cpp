// Lifetimes and the meaning of =, which are Python's. A sanitizer sees what the values cannot.
#include "support/harness.hpp"

namespace ownership_test {
namespace {

auto doubled_picks() {
  const auto x = array_of({1, 2, 5});
  const int factor = 3;
  const auto picks = x(fx::list(2, 0)) * factor;
  return picks + picks;
}

}  // namespace

TEST_CASE("a returned expression keeps its arrays, lists and scalars") {
  const auto e = doubled_picks();
  const auto reuses_freed_memory = array_of({-1, -1, -1});
  CHECK(values_of(e) == ints{30, 6});
}

TEST_CASE("a slice keeps its array alive") {
  const auto tail = counting(5)("3:"_s);
  const auto reuses_freed_memory = zeros(5);
  CHECK(values_of(tail) == ints{3, 4});
}

TEST_CASE("assigning a subscript to one of the same type copies elements") {
  const auto a = counting(2, 3);
  a(0) = a(1);
  CHECK(contents(a) == ints{3, 4, 5, 3, 4, 5});

  const auto b = counting(2, 3);
  const auto view = fx::borrow(b);
  const auto second_row = view(1);
  view(0) = second_row;
  CHECK(contents(b) == ints{3, 4, 5, 3, 4, 5});

  const auto c = counting(4);
  c(array_of({0, 1})) = c(array_of({3, 2}));
  CHECK(contents(c) == ints{3, 2, 2, 3});
}

TEST_CASE("copies share elements, and = on a name rebinds") {
  const auto first = counting(3);
  const auto second = zeros(2);
  auto name = first;
  name(0) = first(2);
  name = second;
  CHECK(name.data() == second.data());
  CHECK(contents(first) == ints{2, 1, 2});

  auto view = fx::borrow(first);
  view = fx::borrow(second);
  CHECK(view.data() == second.data());
  CHECK(contents(first) == ints{2, 1, 2});
}

TEST_CASE("array = expression evaluates into a new array") {
  const auto before = counting(3);
  auto name = before;
  name = name(array_of({2, 2, 0, 1}));
  CHECK(contents(name) == ints{2, 2, 0, 1});
  CHECK(contents(before) == ints{0, 1, 2});
}

TEST_CASE("a gather is lazy, and eval takes a copy") {
  const auto b = counting(3);
  const auto lazy = b(array_of({2, 0}));
  const auto copy = fx::eval(lazy);
  b(2) = array_of({99})(0);
  CHECK(values_of(lazy) == ints{99, 0});
  CHECK(contents(copy) == ints{2, 0});
  CHECK(fx::eval(b).data() != b.data());
}

TEST_CASE("to_host and to_device give row-major arrays") {
  ints source = sequence(6);
  const auto transposed = fx::transpose(fx::host_view(source.data(), 2, 3));
#ifdef __CUDACC__
  const auto there = fx::to_device(transposed);
#else
  const auto there = fx::eval(transposed);
#endif
  source.assign(6, -1);
  CHECK(contents(there) == ints{0, 3, 1, 4, 2, 5});
  const fx::array<int, 2, fx::host> back = fx::to_host(there("::-1"_s));
  CHECK(ints(back.data(), back.data() + 6) == ints{2, 5, 1, 4, 0, 3});
}

}  // namespace ownership_test
