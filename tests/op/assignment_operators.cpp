// The operator spellings of a statement, and how they convert. The literal results are NumPy's.
#include "support/harness.hpp"

TEST_CASE("each compound operator applies its own operation") {
  const auto a = array_of({-7, 1, 12});
  const auto ends = a("::2"_s);
  ends(ellipsis) += 3;
  CHECK(contents(a) == ints{-4, 1, 15});
  ends(ellipsis) -= 1;
  CHECK(contents(a) == ints{-5, 1, 14});
  ends(ellipsis) *= 3;
  CHECK(contents(a) == ints{-15, 1, 42});
  ends(ellipsis) /= 2;
  CHECK(contents(a) == ints{-8, 1, 21});
  ends(ellipsis) %= 11;
  CHECK(contents(a) == ints{3, 1, 10});
  ends(ellipsis) |= 6;
  CHECK(contents(a) == ints{7, 1, 14});
  ends(ellipsis) &= 13;
  CHECK(contents(a) == ints{5, 1, 12});
  ends(ellipsis) ^= 9;
  CHECK(contents(a) == ints{12, 1, 5});
  ends(ellipsis) <<= 2;
  CHECK(contents(a) == ints{48, 1, 20});
  ends(ellipsis) >>= 3;
  CHECK(contents(a) == ints{6, 1, 2});
}

TEST_CASE("a compound operator through an index array applies once") {
  const auto a = array_of({2, 3});
  a(array_of({1, 1, 1})) *= 5;
  CHECK(contents(a) == ints{2, 15});
}

TEST_CASE("assignment truncates a float") {
  const auto a = zeros(2);
  a(array_of({0, 1})) = array_of({1.9, -1.9});
  CHECK(contents(a) == ints{1, -1});
}

TEST_CASE("take_along_axis is assigned with =") {
  const auto a = zeros(2, 3);
  fx::take_along_axis(a, upload(fx::shape{2, 1}, ints{2, 0}), 1) = 4;
  CHECK(contents(a) == ints{0, 0, 4, 4, 0, 0});
}

TEST_CASE("add_at of floats into integers truncates after each update") {
  const auto b = array_of({5});
  fx::add_at(b(array_of({0, 0})), -0.5);
  CHECK(contents(b) == ints{3});
}
