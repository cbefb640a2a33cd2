// Runs one subscript as a read, a write and an accumulation, through every strategy.
#pragma once

#include <string>

#include "ordering.hpp"

namespace fancy::test {

/// The orderings double a subscript's compile time, so the rarer ones can do without.
template <bool Ordered = true, class Body>
void for_each_way(const Body& body) {
  for_each_executor(body);
  if constexpr (Ordered) for_each_ordering(body);
}

/// `named` is a subscript of `a`, which counts from 0, and must stand for `positions` in the shape `extents`.
template <bool Ordered = true, class Whole, class Named, int Rank>
void check_places(const Whole& a, const Named& named, const shape<Rank>& extents, const ints& positions) {
  CAPTURE(positions);
  REQUIRE(named.shape() == extents);
  const ints before = contents(a);
  const auto restore = [&] { copy_bytes(a.data(), before.data(), before.size() * sizeof(int)); };
  ints written = before;
  ints summed = before;
  // Duplicates are given the same value, since any of them may win.
  ints values;
  for (const int position : positions) {
    values.push_back(1000 - 7 * position);
    written[position] = values.back();
    summed[position] += values.back();
  }
  const auto value = upload(extents, values);
  for_each_executor([&](const auto& exec) { CHECK(values_of(exec, named) == positions); });
  for_each_way<Ordered>([&](const auto& exec) {
    fancy::assign(exec, named, value);
    CHECK(contents(a) == written);
    restore();
    fancy::add_at(exec, named, value);
    CHECK(contents(a) == summed);
    restore();
  });
}

/// Every element that `named` stands for is out of range.
template <bool Ordered = true, class Whole, class Named>
void check_refused(const Whole& a, const Named& named, const std::string& error) {
  const ints before = contents(a);
  const auto one = array_of({1});
  for_each_executor(
      [&](const auto& exec) { CHECK(index_error_of([&] { fancy::eval(exec, named); }) == error); });
  for_each_way<Ordered>([&](const auto& exec) {
    CHECK(index_error_of([&] { fancy::assign(exec, named, one); }) == error);
    CHECK(index_error_of([&] { fancy::add_at(exec, named, one); }) == error);
    CHECK(contents(a) == before);
  });
}

}  // namespace fancy::test
