// Reductions of gathers and masks, inside further expressions, and into every kind of target.
#include <fancy/masks.hpp>
#include <fancy/reduce.hpp>

#include "support/line_checks.hpp"

namespace reduction_statements_test {

using std::int64_t;

TEST_CASE("a gather is summed over its index's axes and its own, with no scratch") {
  for (const int width : {1, 3, 8, 130}) {
    for (const int bag : {1, 5, 70}) {
      const int64s extents{6, bag, width};
      CAPTURE(extents);
      const ints table = drawn(int64_t{11} * width, -99, 99);
      const ints ids = drawn(int64_t{6} * bag, -11, 10);
      ints rows;
      for (const int id : ids)
        for (int k = 0; k != width; ++k) rows.push_back(table[(id + 11) % 11 * width + k]);
      const auto gathered = upload(fx::shape{11, width}, table)(upload(fx::shape{6, bag}, ids));
      for_each_offset_width([&](const auto& exec) {
        for (const int axis : {0, 1, 2})
          CHECK(contents(fx::sum(exec, gathered, axis)) == reduced(rows, extents, {axis}, total_of));
        CHECK(contents(fx::sum(exec, gathered)) == int64s{total_of(rows)});
      });
      const auto report = fx::explain(gpu_like_executor{}, zeros<int64_t>(6, width), fx::sum(gathered, 1));
      CHECK(report.launches.size() == 1);
      CHECK(report.scratch_bytes == 0);
    }
  }
}

TEST_CASE("a sum of gathered int32 rows passes 2^32") {
  ints rows = sequence(1 << 20);
  for (int& row : rows) row = row * 7 % 1000;
  CHECK(contents(fx::sum(plain_executor{}, counting(1000, 3)(upload(rows)))) == int64s{4716996528});
}

TEST_CASE("a bad index inside a reduction is reported") {
  for_each_offset_width([](const auto& exec) {
    CHECK(index_error_of([&] { fx::sum(exec, counting(3)(array_of({0, 3, 1}))); }) == bad_index(3, 0, 3));
  });
}

TEST_CASE("a reduction is an operand, an index, and the operand of another") {
  const auto x = upload<int64_t>(fx::shape{2, 3}, {4, 9, 1, 7, 3, 8});
  const auto centred = x - fx::max(x, 1)(_, newaxis);
  CHECK(values_of(centred) == int64s{-5, 0, -8, -1, -5, 0});
  CHECK(fx::explain(zeros<int64_t>(2, 3), centred).launches.size() == 1);
  CHECK(fx::item(fx::max(fx::sum(x, 0))) == 12);
  CHECK(values_of(counting<int64_t>(10)(fx::max(x, 0))) == int64s{7, 9, 8});
}

TEST_CASE("strided, broadcast and gathered targets") {
  const auto x = counting<int64_t>(3, 4);
  for_each_offset_width([&](const auto& exec) {
    const auto out = zeros<int64_t>(2, 4);
    fx::assign(exec, out, fx::sum(x, 0));
    CHECK(contents(out) == int64s{12, 15, 18, 21, 12, 15, 18, 21});
    const auto spaced = zeros<int64_t>(6);
    fx::assign(exec, spaced(slice(none, none, -2)), fx::sum(x, 1));
    CHECK(contents(spaced) == int64s{0, 38, 0, 22, 0, 6});
    fx::assign(exec, spaced(array_of<int64_t>({4, 0, -4})), fx::sum(x, 1));
    CHECK(contents(spaced) == int64s{22, 38, 38, 22, 6, 6});
    CHECK_THROWS_AS(fx::assign(exec, spaced, fx::sum(x, 1)), fx::shape_error);
  });
}

TEST_CASE("a target inside the operand gets the sums of the old values") {
  constexpr int side = 300;
  const ints values = sequence(int64_t{side} * side);
  for_each_offset_width([&](const auto& exec) {
    const auto x = counting<int64_t>(side, side);
    fx::assign(exec, x(-1), fx::sum(x, 1));
    int64s expected = sequence<int64_t>(int64_t{side - 1} * side);
    for (const int64_t total : reduced(values, {side, side}, {1}, total_of)) expected.push_back(total);
    CHECK(contents(x) == expected);
  });
}

TEST_CASE("a full reduction of x(mask) sees only the selected elements") {
  for (const int size : {7, 70'001}) {
    const int64s values = drawn<int64_t>(size, -1000, -1);
    const int64s flags = drawn<int64_t>(size, 0, 1);
    int64_t total = 0;
    int64_t largest = -1000;
    for (int k = 0; k != size; ++k) {
      total += flags[k] * values[k];
      if (flags[k] != 0) largest = std::max(largest, values[k]);
    }
    const auto selected = upload(values)(upload_mask(fx::shape{size}, flags));
    for_each_offset_width([&](const auto& exec) {
      CHECK(contents(fx::sum(exec, selected)) == int64s{total});
      CHECK(contents(fx::max(exec, selected)) == int64s{largest});
    });
  }
  CHECK(fx::item(fx::sum(array_of<int64_t>({10, 20, 30, 40})(array_of({false, true, false, true})))) == 60);
  const auto none = counting<int64_t>(3)(array_of({false, false, false}));
  CHECK(fx::item(fx::sum(none)) == 0);
  CHECK(contains(message_of<fx::shape_error>([&] { fx::item(fx::max(none)); }), "selects no elements"));
}

}  // namespace reduction_statements_test
