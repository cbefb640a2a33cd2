// Each way in which the CPU executor shares work among threads, for the thread sanitizer to watch.
#include <algorithm>
#include <fancy/fancy.hpp>
#include <numeric>
#include <stdexcept>

#include "dice.hpp"
#include "support/harness.hpp"

namespace cpu_threads_test {
namespace {

// Beyond the caches, a thread also looks ahead, into rows that may be another's.
const fx::cpu threads = fx::cpu{3}.forcing({.uncached = true});

// Neither is a multiple of 3, so threads start in the middle of a row and of a pack.
constexpr int rows = 2501, columns = 41, size = rows * columns;

ints drawn(int count, int below, int seed = 1) {
  dice random(seed);
  ints values(count);
  for (int& value : values) value = static_cast<int>(random.below(below));
  return values;
}

auto matrix(const ints& values, int width = columns) {
  return upload(fx::shape{values.size() / width, width}, values);
}

/// Runs a statement whose last launch must use all the threads.
template <class Statement>
void run_shared(const Statement& statement) {
  CHECK(fx::explain(threads, statement).launches.back().threads == 3);
  statement(threads);
}

}  // namespace

TEST_CASE("an even split: in place, transposed, gathered, and through scratch") {
  const auto x = counting(rows, columns);
  run_shared([&](auto exec) { fx::update(exec, x, x, fx::plus{}); });
  CHECK(contents(x) == tabulated(size, [](int k) { return 2 * k; }));

  const auto turned = zeros(columns, rows);
  run_shared([&](auto exec) { fx::assign(exec, turned, fx::transpose(x)); });
  CHECK(contents(turned) == tabulated(size, [](int k) { return 2 * (k % rows * columns + k / rows); }));

  const ints picks = drawn(rows, rows);
  run_shared([&](auto exec) { fx::assign(exec, x, x(upload(picks))); });
  CHECK(contents(x) ==
        tabulated(size, [&](int k) { return 2 * (picks[k / columns] * columns + k % columns); }));
}

TEST_CASE("a thread that starts within a row reads nothing of the part before it") {
  const auto reversed = upload(tabulated(rows, [](int k) { return rows - 1 - k; }));
  const auto x = counting(rows, columns);
  const auto y = counting(rows, columns);
  run_shared([&](auto exec) { fx::update(exec, x, y(reversed), fx::plus{}); });
  run_shared([&](auto exec) { fx::update(exec, x(fx::assume_unique(reversed)), y, fx::plus{}); });
  CHECK(contents(x) ==
        tabulated(size, [](int k) { return k + 2 * ((rows - 1 - k / columns) * columns + k % columns); }));
}

TEST_CASE("an index that is its own target, into a table so large that it is prefetched") {
  constexpr int entries = 600'000;
  const ints picks = drawn(size, entries);
  const auto table = upload(sequence(entries, 7));
  const auto x = upload(picks);
  run_shared([&](auto exec) { fx::assign(exec, x, table(x)); });
  CHECK(contents(x) == tabulated(size, [&](int k) { return picks[k] + 7; }));
}

TEST_CASE("duplicates along the inner axis: each thread takes whole outer rows") {
  const ints slots = drawn(size, 5);
  ints expected(rows * 5);
  for (int k = 0; k != size; ++k) expected[k / columns * 5 + slots[k]] += k;
  const auto sums = zeros(rows, 5);
  run_shared([&](auto exec) {
    fx::add_at(exec, fx::take_along_axis(sums, matrix(slots), 1), counting(rows, columns));
  });
  CHECK(contents(sums) == expected);
}

TEST_CASE("duplicate rows: each thread owns some places, and keeps their order") {
  for (const int height : {7, 20'000}) {
    const ints slots = drawn(rows, height);
    ints last(height * columns);
    ints sums = last;
    for (int k = 0; k != size; ++k) {
      last[slots[k / columns] * columns + k % columns] = k;
      sums[slots[k / columns] * columns + k % columns] += k;
    }
    const auto values = counting(rows, columns);
    const auto summed = zeros(height, columns);
    run_shared([&](auto exec) { fx::add_at(exec, summed(upload(slots)), values); });
    CHECK(contents(summed) == sums);
    const auto written = zeros(height, columns);
    run_shared([&](auto exec) { fx::assign(exec.deterministic(), written(upload(slots)), values); });
    CHECK(contents(written) == last);
  }
}

TEST_CASE("duplicates that no split keeps apart: single elements, sliding windows and masked rows") {
  const ints slots = drawn(size, 3);
  const auto counts = zeros(3);
  fx::add_at(threads, counts(upload(slots)), 1);
  CHECK(contents(counts) ==
        tabulated(3, [&](int k) { return static_cast<int>(std::count(slots.begin(), slots.end(), k)); }));

  const auto line = zeros(rows + columns - 1);
  const auto windows = fx::host_view(line.data(), fx::shape{rows, columns}, fx::strides{1, 1});
  fx::add_at(threads, windows(counting(rows)), 1);
  CHECK(contents(line) == tabulated(rows + columns - 1, [](int k) {
          return std::min({k + 1, +columns, rows + columns - 1 - k});
        }));

  const ints flags = drawn(size, 2);
  ints expected(3 * columns);
  for (int k = 0; k != size; ++k) expected[slots[k / columns] * columns + k % columns] += flags[k];
  const auto hits = zeros(3, columns);
  fx::add_at(threads, hits(upload(slots)(slice(rows)))(matrix(flags) > 0), 1);
  CHECK(contents(hits) == expected);
}

TEST_CASE("a masked write leaves its neighbours to other threads, and a selection keeps its order") {
  const ints flags = drawn(size, 2);
  const auto x = counting(rows, columns);
  run_shared([&](auto exec) { fx::assign(exec, x(matrix(flags) > 0), 0); });
  ints expected = tabulated(size, [&](int k) { return flags[k] > 0 ? 0 : k; });
  CHECK(contents(x) == expected);
  std::erase(expected, 0);
  CHECK(values_of(threads, x(x > 0)) == expected);
}

TEST_CASE("a prepared index: segments, and their partial results") {
  ints slots = drawn(size, 5000);
  std::fill_n(slots.begin(), size / 2, 17);
  ints expected(5000);
  for (int k = 0; k != size; ++k) expected[slots[k]] += k % 100;
  const auto sums = zeros(5000);
  fx::add_at(threads, sums(fx::prepare(threads, upload(slots), 5000)),
             upload(tabulated(size, [](int k) { return k % 100; })));
  CHECK(contents(sums) == expected);
}

// The other algorithms use a thread for each 4096 results, partial results or lines.
TEST_CASE("reductions, running sums and sorts") {
  constexpr int lines = 13'001, length = 9;
  ints values = drawn(lines * length, 1000);
  const auto x = matrix(values, length);
  int64s running(values.size());
  int64s totals;
  for (int line = 0; line != lines; ++line) {
    const auto first = values.begin() + line * length;
    std::partial_sum(first, first + length, running.begin() + line * length);
    totals.push_back(running[line * length + length - 1]);
    std::sort(first, first + length);
  }
  CHECK(contents(fx::sum(threads, x, 1)) == totals);
  CHECK(contents(fx::cumsum(threads, x, 1)) == running);
  CHECK(contents(fx::sort(threads, x, 1)) == values);

  // Rows of more than 256 packs are split into partial results, and an index makes each element a pack.
  const auto picks = fx::broadcast_to(counting(257), 4100, 257);
  CHECK(contents(fx::sum(threads, counting(257)(picks), 1)) == int64s(4100, 257 * 128));
}

TEST_CASE("every thread meets a bad index") {
  ints picks = drawn(size, 10);
  for (int k = 5; k < size; k += 1000) picks[k] = 10;
  const auto out = zeros(size);
  const auto gathered = counting(10)(upload(picks));
  CHECK(index_error_of([&] { fx::assign(threads.validated(), out, gathered); }) == bad_index(10, 0, 10));
  CHECK(contents(out) == ints(size));
  CHECK(index_error_of([&] { run_shared([&](auto exec) { fx::assign(exec, out, gathered); }); }) ==
        bad_index(10, 0, 10));
}

TEST_CASE("every thread's function throws") {
  const auto refusing = [](int value) {
    if (value % 1000 == 999) throw std::domain_error("refused");
    return value;
  };
  const auto out = zeros(size);
  CHECK(message_of<std::domain_error>([&] {
          run_shared([&](auto exec) { fx::assign(exec, out, fx::map(refusing, counting(size))); });
        }) == "refused");
}

// scripts/sanitize runs this one by name, to see that the sanitizer can report a race.
TEST_CASE("a planted race: a false promise that an index is unique" * doctest::skip()) {
  ints slots = sequence(rows);
  slots[rows / 2] = 0;
  const auto x = zeros(rows, columns);
  run_shared([&](auto exec) {
    fx::update(exec, x(fx::assume_unique(upload(slots))), zeros(rows, columns), fx::plus{});
  });
}

}  // namespace cpu_threads_test
