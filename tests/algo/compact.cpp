// compact: x(mask) into the caller's memory, with the count left beside it.
#include <fancy/masks.hpp>

#include "support/harness.hpp"
#ifdef __CUDACC__
#include "support/graph.hpp"
#endif

TEST_CASE("what does not fit is dropped but counted, and the rest of the output is left alone") {
  const auto x = array_of({5, -1, 6, 7, -2, 8});
  const ints selected = {5, 6, 7, 8};
  for (int capacity = 0; capacity != 7; ++capacity) {
    CAPTURE(capacity);
    const auto memory = upload(ints(8, 99));
    const auto count = array_of({-1});
    fx::compact(memory(slice(1, 1 + capacity)), count, x, x > 0);
    ints expected(8, 99);
    for (int k = 0; k != capacity && k != 4; ++k) expected[1 + k] = selected[k];
    CHECK(contents(memory) == expected);
    CHECK(contents(count) == ints{4});
  }
}

TEST_CASE("an empty selection sets the count to zero") {
  for (const int size : {0, 5}) {
    const auto x = zeros(size);
    const auto out = array_of({99});
    const auto count = array_of({-1});
    fx::compact(out, count, x, x > 0);
    CHECK(contents(out) == ints{99});
    CHECK(contents(count) == ints{0});
  }
}

TEST_CASE("a mask of the leading axis selects rows, and counts rows") {
  const auto out = zeros(2, 3);
  const auto count = zeros(1);
  fx::compact(out, count, counting(4, 3), array_of({0, 1, 1, 1}) > 0);
  CHECK(contents(out) == ints{3, 4, 5, 6, 7, 8});
  CHECK(contents(count) == ints{3});
  CHECK_THROWS_AS(fx::compact(out, count, counting(4, 2), zeros(4) > 0), fx::shape_error);
  CHECK_THROWS_AS(fx::compact(out, count, counting(4, 3), zeros(3) > 0), fx::shape_error);
  CHECK_THROWS_AS(fx::compact(out, zeros(2), counting(4, 3), zeros(4) > 0), fx::shape_error);
}

TEST_CASE("a strided output") {
  const auto x = array_of({5, -1, 6});
  const auto memory = upload(ints(6, 99));
  fx::compact(memory("::-2"_s), zeros(1), x, x > 0);
  CHECK(contents(memory) == ints{99, 99, 99, 6, 99, 5});
}

TEST_CASE("in place, across many blocks") {
  ints before = sequence(300007, 1);
  for (std::size_t k = 0; k < before.size(); k += 3) before[k] = 0;
  ints expected = before;
  int kept = 0;
  for (const int value : before) {
    if (value > 0) expected[kept++] = value;
  }
  const auto x = upload(before);
  const auto count = zeros(1);
  fx::compact(x, count, x, x > 0);
  CHECK(contents(x) == expected);
  CHECK(contents(count) == ints{kept});
}

#ifdef __CUDACC__
TEST_CASE("a graph of compact and a masked write follows the mask at each replay") {
  const stream side;
  const auto x = array_of({10, 20, 30, 40});
  const auto keys = array_of({1, 0, 0, 1});
  const auto out = zeros(3);
  const auto count = zeros(1);
  const auto marks = zeros(4);
  const graph selection(side, [&] {
    fx::compact(side.exec(), out, count, x, keys > 0);
    fx::assign(side.exec(), marks(keys > 0), 7);
  });
  selection.replay();
  CHECK(contents(out) == ints{10, 40, 0});
  CHECK(contents(count) == ints{2});
  CHECK(contents(marks) == ints{7, 0, 0, 7});

  copy_bytes(keys.data(), ints{0, 1, 0, 0}.data(), 4 * sizeof(int));
  selection.replay();
  CHECK(contents(out) == ints{20, 40, 0});
  CHECK(contents(count) == ints{1});
  CHECK(contents(marks) == ints{7, 7, 0, 7});
}
#endif

TEST_CASE("the count may be an element of the source, or of the output") {
  const auto x = array_of({5, -1, 7, -2, 9});
  const auto out = zeros(4);
  fx::compact(out, x(0), x, x > 0);
  CHECK(contents(out) == ints{5, 7, 9, 0});
  CHECK(contents(x) == ints{3, -1, 7, -2, 9});
  fx::compact(out, out(1), x, x > 0);
  CHECK(contents(out) == ints{3, 3, 9, 0});
}
