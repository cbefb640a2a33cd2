// Short rows that go through shared memory, against plain loops. The elements are small whole numbers, so
// every sum is exact.
#include <fancy/reduce.hpp>

#include "properties/dice.hpp"
#include "support/harness.hpp"

namespace sheets_test {
namespace {

using fx::detail::in_sheets;

std::string method_of(const auto& exec, const auto& statement) {
  return fx::explain(exec, statement).launches.back().strategy;
}

/// Runs `statement(exec)` in sheets, with teams of several sizes, and calls `check` after each.
void in_each_team(const auto& statement, const auto& check) {
  for (const auto& [members, rounds] : {std::pair{0, 0}, {2, 1}, {4, 4}}) {
    INFO("members ", members, ", rounds ", rounds);
    const auto exec =
        gpu_like_executor{}.forcing({.strategy = in_sheets, .trips = rounds, .members = members});
    CHECK(method_of(exec, statement) == in_sheets);
    statement(exec);
    check();
  }
}

/// `element(i, j)` less the sum of its row.
template <class T = float>
std::vector<T> centred(int rows, int columns, const auto& element) {
  std::vector<double> sums(rows);
  for (int k = 0; k < rows * columns; ++k) sums[k / columns] += element(k / columns, k % columns);
  return table_of<T>(rows, columns, [&](int i, int j) { return static_cast<T>(element(i, j) - sums[i]); });
}

auto less_its_sum(const auto& x) { return x - fx::sum(x, -1, fx::keepdims); }

int number(int i, int j) { return (i * 7 + j * j * 3) % 11 - 5; }

template <class T>
auto numbers(int rows, int columns) {
  return upload(fx::shape{rows, columns}, table_of<T>(rows, columns, number));
}

// Specialised bodies have no code for this.
TEST_SUITE_BEGIN("sheets" * doctest::skip(fx::detail::is_specialised));

TEST_CASE_TEMPLATE("rows in sheets are right at any alignment, and nothing beside them is written", T,
                   std::int8_t, std::int16_t, float, double) {
  for (const auto& [rows, columns] : {std::pair{1, 5}, {3, 2}, {700, 3}, {261, 26}, {70, 101}}) {
    for (const auto& [from, to] : {std::pair{0, 0}, {1, 3}, {3, 19}}) {
      INFO(rows, " x ", columns, " from ", from, " to ", to);
      const int size = rows * columns;
      const auto source = zeros<T>(from + size), room = zeros<T>(to + size + 9);
      const auto x = fx::reshape(source(slice(from, none)), rows, columns);
      const auto y = fx::reshape(room(slice(to, to + size)), rows, columns);
      fx::assign(x, numbers<T>(rows, columns));
      std::vector<T> expected(to, 1);
      for (const int value : centred<int>(rows, columns, number)) expected.push_back(static_cast<T>(value));
      expected.resize(to + size + 9, 1);
      fx::assign(room, 1);
      in_each_team([&](auto exec) { fx::assign(exec, y, less_its_sum(x)); },
                   [&] {
                     CHECK(contents(room) == expected);
                     fx::assign(room, 1);
                   });
    }
  }
}

TEST_CASE_TEMPLATE("sheets hold rows that are apart, strided, reversed or periodic", T, float, double) {
  constexpr int rows = 300, columns = 13;
  const auto table = numbers<T>(rows, 2 * columns + 1);
  const auto y = zeros<T>(rows, columns);
  const auto check = [&](const auto& target, const auto& x, const auto& element) {
    in_each_team([&](auto exec) { fx::assign(exec, target, less_its_sum(x)); },
                 [&] { CHECK(contents(y) == centred<T>(rows, columns, element)); });
  };
  check(y, table(_, slice(columns)), number);
  check(y, table(_, slice(1, none, 2)), [](int i, int j) { return number(i, 1 + 2 * j); });
  check(y, fx::flip(table(_, slice(columns))),
        [](int i, int j) { return number(rows - 1 - i, columns - 1 - j); });
  check(fx::reshape(y, 6, 50, columns), fx::broadcast_to(table(slice(50), slice(columns)), 6, 50, columns),
        [](int i, int j) { return number(i % 50, j); });
}

TEST_CASE("beside its rows, a pass in sheets reads a common row, a value for each row, and its position") {
  constexpr int rows = 290, columns = 7;
  const auto x = numbers<float>(rows, columns), y = zeros<float>(rows, columns);
  const auto common = numbers<std::int16_t>(columns, 3)(_, 1);
  const auto own = numbers<std::int8_t>(rows, 2)(_, slice(1, none));
  const auto value = x * common + own + fx::astype<float>(fx::arange(rows)(_, newaxis) - fx::arange(columns));
  in_each_team([&](auto exec) { fx::assign(exec, y, less_its_sum(value)); },
               [&] {
                 CHECK(contents(y) == centred(rows, columns, [](int i, int j) {
                         return number(i, j) * number(j, 1) + number(i, 1) + i - j;
                       }));
               });
}

TEST_CASE("tied targets leave through sheets, and a target may be its own source") {
  constexpr int rows = 515, columns = 9;
  const auto x = zeros<float>(rows, columns), tops = zeros<float>(rows, 1);
  const auto places = zeros<int64_t>(rows);
  floats highest(rows, -9);
  int64s first_highest(rows);
  for (int k = 0; k < rows * columns; ++k) {
    const auto value = static_cast<float>(number(k / columns, k % columns));
    if (value > highest[k / columns]) first_highest[k / columns] = k % columns;
    highest[k / columns] = std::max(highest[k / columns], value);
  }
  const auto reset = [&] { fx::assign(x, numbers<float>(rows, columns)); };
  reset();
  in_each_team([&](auto exec) { fx::assign(exec, places, fx::argmax(x - fx::min(x, 1, fx::keepdims), 1)); },
               [&] { CHECK(contents(places) == first_highest); });
  in_each_team(
      [&](auto exec) { fx::assign(exec, fx::tie(x, tops), less_its_sum(x), fx::max(x, 1, fx::keepdims)); },
      [&] {
        CHECK(contents(x) == centred(rows, columns, number));
        CHECK(contents(tops) == highest);
        reset();
      });
}

TEST_CASE("targets that take their sources' sheets get what both sources held, at any length of row") {
  constexpr int rows = 270;
  for (const int columns : {2, 3, 4, 5, 6, 7, 8, 21}) {
    CAPTURE(columns);
    const auto a = numbers<float>(rows, columns), b = fx::eval(fx::flip(a, 0));
    const auto p = zeros<float>(rows, columns), q = zeros<float>(rows, columns);
    const auto other = [&](int i, int j) { return number(rows - 1 - i, j); };
    const auto shifted = table_of<float>(rows, columns, [&](int i, int j) {
      int sum = 0;
      for (int k = 0; k < columns; ++k) sum += number(i, k);
      return number(i, j) * other(i, j) + 2 * sum;
    });
    in_each_team(
        [&](auto exec) {
          fx::assign(exec, fx::tie(p, q), less_its_sum(b), a * b + 2 * fx::sum(a, 1, fx::keepdims));
        },
        [&] {
          CHECK(contents(p) == centred(rows, columns, other));
          CHECK(contents(q) == shifted);
          fx::assign(fx::tie(p, q), 0, 0);
        });
  }
}

TEST_CASE("a statement with one element for each row gathers and accumulates as it would without sheets") {
  constexpr int rows = 600, columns = 11, bins = 7;
  int64s labels(rows), groups(rows);
  floats expected(bins);
  for (int i = 0; i < rows; ++i) {
    labels[i] = i * 5 % columns;
    groups[i] = i % bins;
    for (int j = 0; j < columns; ++j) expected[i % bins] += static_cast<float>(number(i, j) * number(i, j));
    expected[i % bins] -= static_cast<float>(number(i, i * 5 % columns));
  }
  const auto x = numbers<float>(rows, columns);
  const auto totals = zeros<float>(bins);
  const auto target = totals(upload(groups));
  const auto value = fx::sum(x * x, 1) - x(fx::arange(rows), upload(labels));
  in_each_team([&](auto exec) { fx::add_at(exec, target, value); },
               [&] {
                 CHECK(contents(totals) == expected);
                 fx::assign(totals, 0);
               });
}

TEST_CASE("gathered rows go through sheets if a plan can tell their indices apart") {
  constexpr int rows = 600, columns = 10, known = 41;
  const auto table = numbers<float>(known, columns), y = zeros<float>(rows, columns);
  const auto forced = gpu_like_executor{}.forcing({.strategy = in_sheets});
  int64s ids(rows + 1);
  for (int i = 0; i <= rows; ++i) ids[i] = i * 17 % known - (i % 5 == 0 ? known : 0);
  const auto row = [&](int i, int j) { return number(modulo(ids[i], known), j); };
  SUBCASE("two gathers from one table") {
    const auto given = upload(ids);
    const auto value = table(given(slice(rows))) - 2 * table(given(slice(1, none)));
    in_each_team([&](auto exec) { fx::assign(exec, y, less_its_sum(value)); },
                 [&] {
                   CHECK(contents(y) ==
                         centred(rows, columns, [&](int i, int j) { return row(i, j) - 2 * row(i + 1, j); }));
                 });
  }
  SUBCASE("but not an index that is filled where it misses") {
    ids[300] = known;
    const auto value = less_its_sum(table(fx::or_fill(upload(ids)(slice(rows)), 2.0F)));
    CHECK(method_of(forced, [&](auto exec) { fx::assign(exec, y, value); }) != in_sheets);
  }
  SUBCASE("a bad index is reported, and the other rows of its block are written") {
    ids[411] = 77;
    const auto value = less_its_sum(table(upload(ids)(slice(rows))));
    const auto statement = [&](auto exec) { fx::assign(exec, y, value); };
    REQUIRE(method_of(forced, statement) == in_sheets);
    CHECK_THROWS_WITH_AS((statement(forced), finish()), doctest::Contains("77"), fx::index_error);
    CHECK(values_of(y(slice(411))) == centred(411, columns, row));
  }
}

TEST_CASE("a table that repeats is copied in runs where blocks lie within its period") {
  for (const int period : {512, 96}) {
    CAPTURE(period);
    constexpr int columns = 7;
    const auto x = numbers<float>(2 * period, columns);
    const auto y = zeros<float>(2, period, columns);
    const auto value = fx::reshape(x, y.shape()) + numbers<float>(period + 1, columns)(slice(1, none));
    in_each_team([&](auto exec) { fx::assign(exec, y, less_its_sum(value)); },
                 [&] {
                   CHECK(contents(y) == centred(2 * period, columns, [&](int i, int j) {
                           return number(i, j) + number(i % period + 1, j);
                         }));
                 });
  }
}

TEST_CASE("sheets are right for random rows, steps, alignments and teams") {
  int in_sheets_count = 0;
  const int trials = trial_count(60);
  for (int seed = 0; seed < trials; ++seed) {
    CAPTURE(seed);
    dice drawn(seed);
    const auto number_to = [&](int most) { return static_cast<int>(drawn.between(1, most)); };
    const int period = drawn.one_in(3) ? 64 : number_to(40), rows = number_to(9) * period;
    const int columns = drawn.one_in(3) ? 4 * number_to(8) : 1 + number_to(drawn.one_in(4) ? 300 : 30);
    const int step = static_cast<int>(drawn.one_of({1, 1, 2, -1})), span = (columns - 1) * std::abs(step);
    const int skipped = number_to(3) - 1, lead = number_to(4) - 1, known = number_to(50);
    const auto table =
        numbers<float>(known, skipped + span + 1)(_, slice(step > 0 ? skipped : span + skipped, none, step));
    const auto periodic = numbers<std::int16_t>(period + 1, columns)(slice(1, none));
    int64s ids(rows);
    for (int64_t& id : ids) id = drawn.between(-known, known - 1);
    const auto value = table(upload(fx::shape{rows / period, period}, ids), slice(columns)) + periodic;
    const auto room = zeros<float>(lead + rows * columns)(slice(lead, none));
    const auto statement = [&](auto exec) {
      fx::assign(exec, fx::reshape(room, value.shape()), less_its_sum(value));
    };
    const auto exec =
        gpu_like_executor{}.forcing({.strategy = in_sheets, .members = 1 << (number_to(5) - 1)});
    in_sheets_count += method_of(exec, statement) == in_sheets ? 1 : 0;
    statement(exec);
    CHECK(values_of(room) == centred(rows, columns, [&](int i, int j) {
            return number(modulo(ids[i], known), (step > 0 ? skipped : span + skipped) + j * step) +
                   number(i % period + 1, j);
          }));
  }
  CHECK(in_sheets_count > trials / 2);
}

TEST_CASE("sheets are chosen for many short rows that are no whole vectors, or no whole sectors") {
  const auto room = zeros<float>(2, 1 << 22);
  const auto takes_sheets = [&](int rows, int columns, int lead = 0, fx::detail::tuning forced = {}) {
    const auto x = fx::reshape(room(0, slice(rows * columns)), rows, columns);
    const auto y = fx::reshape(room(1, slice(lead, lead + rows * columns)), rows, columns);
    return method_of(gpu_like_executor{}.forcing(forced),
                     [&](auto exec) { fx::assign(exec, y, less_its_sum(x)); }) == in_sheets;
  };
  CHECK(takes_sheets(100000, 26));
  CHECK(takes_sheets(12000, 200, 1));
  CHECK(takes_sheets(200000, 12));
  CHECK(takes_sheets(600000, 4));
  CHECK(takes_sheets(600000, 5));
  CHECK_FALSE(takes_sheets(200000, 16));
  CHECK_FALSE(takes_sheets(12000, 200));
  CHECK_FALSE(takes_sheets(1000000, 3));
  CHECK_FALSE(takes_sheets(100, 26));
  CHECK_FALSE(takes_sheets(500, 5001));
  CHECK_FALSE(takes_sheets(100000, 26, 0, {.uncached = true}));
}

TEST_SUITE_END();

}  // namespace
}  // namespace sheets_test
