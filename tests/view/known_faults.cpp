// Subscripts that other libraries have got wrong. The positions are what NumPy reads from
// `arange(size).reshape(shape)`.
#include <cstdint>
#include <limits>

#include "support/place_checks.hpp"

TEST_CASE("where the gathered axes land") {
  const auto a = counting(2, 3, 4);
  const auto i = array_of({2, 0});
  const auto j = array_of({1, 3});
  check_places(a, a(1, _, array_of({3, 0, 2})), fx::shape{3, 3}, {15, 19, 23, 12, 16, 20, 14, 18, 22});
  check_places(a, a(_, i, j), fx::shape{2, 2}, {9, 3, 21, 15});
  check_places(a, a(_, i, ellipsis, j), fx::shape{2, 2}, {9, 21, 3, 15});
}

TEST_CASE("slice arithmetic") {
  using limits = std::numeric_limits<std::int64_t>;
  const auto a = counting(7);
  for (const slice empty : {"5:2"_s, "4:-1:-1"_s, "-99::-1"_s}) check_places(a, a(empty), fx::shape{0}, {});
  check_places(a, a("4::-1"_s), fx::shape{5}, {4, 3, 2, 1, 0});
  check_places(a, a("99:-99:-3"_s), fx::shape{3}, {6, 3, 0});
  check_places(a, a(slice(none, none, limits::min())), fx::shape{1}, {6});
  check_places(a, a(slice(2, none, limits::max())), fx::shape{1}, {2});
  const auto b = counting(2, 7);
  check_places(b, b(array_of({1, 0}), "5::-2"_s), fx::shape{2, 3}, {12, 10, 8, 5, 3, 1});
}

TEST_CASE("negative indices") {
  const auto a = counting(2, 5);
  const auto i = array_of({-1, -2});
  check_places(a, a(i, i), fx::shape{2}, {9, 3});
  CHECK(contents(i) == ints{-1, -2});
  check_places(a, a(newaxis, -1, array_of({-5, -1})), fx::shape{1, 2}, {5, 9});
  check_refused(a, a(array_of({-3})), bad_index(-3, 0, 2));
}

TEST_CASE("empty and rank-0 arrays") {
  const auto no_columns = zeros(3, 0);
  check_places(no_columns, no_columns(array_of({2, 2})), fx::shape{2, 0}, {});
  const auto a = counting(3, 2);
  check_places(a, a(zeros(0, 4)), fx::shape{0, 4, 2}, {});
  const auto no_rows = zeros(0, 2);
  check_refused(no_rows, no_rows(array_of({0})), bad_index(0, 0, 0));

  const auto s = upload(fx::shape<0>{}, ints{0});
  check_places(s, s(ellipsis), fx::shape<0>{}, {0});
  check_places(s, s(newaxis), fx::shape{1}, {0});
}

TEST_CASE("the value broadcasts on every path") {
  for_each_way([](const auto& exec) {
    const auto a = zeros(3, 2);
    fx::assign(exec, a(array_of({2, 0})), upload(fx::shape{1, 1, 1, 2}, ints{5, 6}));
    CHECK(contents(a) == ints{5, 6, 0, 0, 5, 6});

    const auto b = zeros(3, 2);
    fx::add_at(exec, b(upload(fx::shape{2, 2}, ints{0, 2, 2, 2})), array_of({1, 10}));
    CHECK(contents(b) == ints{1, 10, 0, 0, 3, 30});
  });
}

TEST_CASE("strided indices and targets") {
  const auto a = counting(6);
  const auto i = upload(fx::shape{2, 3}, ints{0, 5, 1, 4, 2, 3});
  check_places(a, a(fx::transpose(i)("::-1"_s)), fx::shape{3, 2}, {1, 3, 5, 2, 0, 4});
  check_places(a, a(fx::broadcast_to(i(_, "1:2"_s), 2, 3)), fx::shape{2, 3}, {5, 5, 5, 2, 2, 2});
  const auto o = counting(2, 4);
  check_places(o, o(_, "::-2"_s)(array_of({1, 0})), fx::shape{2, 2}, {7, 5, 3, 1});
}

TEST_CASE("one element more than four blocks, and more elements than 32 bits count") {
  const auto h = counting(2);
  check_places(h, h(zeros(1025)), fx::shape{1025}, ints(1025, 0));
  CHECK(fx::broadcast_to(array_of<std::uint8_t>({1}), 65537, 65536).size() == 4295032832);
}

TEST_CASE("rows of 16 bytes at an offset of 4, with a pitch of 36") {
  const auto a = counting(3, 9);
  check_places(a, a(array_of({2, 1}), "1:5"_s), fx::shape{2, 4}, {19, 20, 21, 22, 10, 11, 12, 13});
}

TEST_CASE("duplicates, once negative indices have wrapped") {
  const auto a = counting(3);
  check_places(a, a(array_of({2, 0, 2, -1})), fx::shape{4}, {2, 0, 2, 2});
  for_each_ordering([](const auto& exec) {
    const auto c = zeros(2, 3);
    fx::assign(exec, c(array_of({1, 1})), upload(fx::shape{2, 3}, ints{1, 1, 1, 2, 2, 2}));
    CHECK(contents(c) == ints{0, 0, 0, 2, 2, 2});
  });
}

TEST_CASE("an index past its axis, though inside the buffer") {
  const auto a = counting(2, 3);
  check_refused(a, a(array_of({0}), array_of({3})), bad_index(3, 1, 3));
  // NumPy writes nothing before it raises; here that takes validated().
  const auto rows = a(array_of({0, 1, 2}));
  CHECK(index_error_of([&] { fx::assign(plain_executor{}.validated(), rows, array_of({-1})); }) ==
        bad_index(2, 0, 2));
  CHECK(contents(a) == sequence(6));
}
