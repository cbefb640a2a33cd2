// Around 2^31 and 2^32 elements, as one long row and as many short ones. It takes 45 GB of device memory.
#include <thrust/copy.h>
#include <thrust/reduce.h>

#include <cub/device/device_reduce.cuh>
#include <fancy/iterator.hpp>
#include <fancy/masks.hpp>
#include <fancy/reduce.hpp>
#include <fancy/sort.hpp>

#include "support/harness.hpp"
#include "support/huge_bytes.hpp"

namespace huge_arrays_test {
namespace {

using std::int64_t;

constexpr int64_t two_to_31 = int64_t{1} << 31;
constexpr int64_t past_32_bits = 2 * two_to_31 + 1;

constexpr layout longest_row{1, past_32_bits};
constexpr layout rows_of_16{two_to_31 / 16, 16, 32};
constexpr layout layouts[] = {
    {1, two_to_31 - (1 << 24) - 1},  // the most elements that every kernel counts in 32 bits
    {1, two_to_31 - 1},
    {1, two_to_31},
    longest_row,
    {two_to_31 - 1, 1, 2},
    rows_of_16,
    {past_32_bits / 641, 641, 644},
};

/// A failure, even an exception, leaves the other layouts to run.
void for_each_layout(void (*check)(layout)) {
  for (const layout& at : layouts) {
    INFO(at.rows, " rows of ", at.columns);
    CHECK_NOTHROW(check(at));
  }
}

auto countdown(int64_t count) { return fx::arange(count - 1, -1, -1); }

/// The longer axis reversed by an index array.
auto mirror(const fx::view<std::uint8_t, 2, fx::device>& x, const layout& at) {
  return fx::take(x, countdown(x.extent(at.longer_axis())), at.longer_axis());
}

template <class E>
int64_t single_value(const E& e) {
  return static_cast<int64_t>(values_of(e).at(0));
}

void check_copies(layout at) {
  const huge_source source(at);
  const huge_target target(at);
  const auto sevens = [] __device__(int64_t) -> int64_t { return 7; };
  const auto in_order = [] __device__(int64_t k) -> int64_t { return k % period; };
  const auto reversed = [at] __device__(int64_t k) -> int64_t { return (at.size() - 1 - k) % period; };

  fx::assign(target.cleared(), 7);
  CHECK(target.first_wrong_byte(sevens) == nowhere);
  fx::assign(target.cleared(), source.elements);
  CHECK(target.first_wrong_byte(in_order) == nowhere);
  fx::assign(target.cleared(), fx::flip(source.elements));
  CHECK(target.first_wrong_byte(reversed) == nowhere);
}

void check_gathers(layout at) {
  const huge_source source(at);
  const huge_target target(at);
  const auto mirrored = [at] __device__(int64_t k) -> int64_t { return at.mirrored(k) % period; };
  const auto looked_up = [] __device__(int64_t k) -> int64_t { return period - 1 - k % period; };

  fx::assign(target.cleared(), mirror(source.elements, at));
  CHECK(target.first_wrong_byte(mirrored) == nowhere);
  const auto table = fx::flip(fx::device_view(source.elements.data(), period));
  fx::assign(target.cleared(), table(source.elements));
  CHECK(target.first_wrong_byte(looked_up) == nowhere);
}

void check_scatters(layout at) {
  const huge_source source(at);
  const huge_target target(at);
  const auto mirrored = [at] __device__(int64_t k) -> int64_t { return at.mirrored(k) % period; };
  const auto added = [at]
      __device__(int64_t k) -> int64_t { return (untouched + at.mirrored(k) % period) % 256; };

  fx::assign(mirror(target.cleared(), at), source.elements);
  CHECK(target.first_wrong_byte(mirrored) == nowhere);
  fx::add_at(mirror(target.cleared(), at), source.elements);
  CHECK(target.first_wrong_byte(added) == nowhere);
}

void check_masked_fill(layout at) {
  const huge_source source(at);
  const huge_target target(at);
  const auto filled = [] __device__(int64_t k) -> int64_t { return k % period > 100 ? 7 : untouched; };
  fx::assign(target.cleared()(source.elements > 100), 7);
  CHECK(target.first_wrong_byte(filled) == nowhere);
}

void check_selections(layout at) {
  const huge_source source(at);
  const int64_t nonzeros = at.size() - (at.size() + period - 1) / period;
  const auto without_zeros = [nonzeros]
      __device__(int64_t k) -> int64_t { return k < nonzeros ? 1 + k % (period - 1) : untouched; };
  const auto in_order = [] __device__(int64_t k) -> int64_t { return k % period; };

  const auto picked = fx::eval(source.elements(fx::astype<bool>(source.elements)));
  CHECK(picked.size() == nonzeros);
  CHECK(first_wrong(picked.data(), picked.size(), without_zeros) == nowhere);

  // Reversing a mask that is true everywhere only keeps it from being a test of the selected values.
  const huge_target out({1, at.size()});
  const auto count = zeros<int64_t>(1);
  fx::compact(out.cleared()(0), count, source.elements, fx::flip(source.elements) >= 0);
  CHECK(contents(count) == int64s{at.size()});
  CHECK(out.first_wrong_byte(in_order) == nowhere);
  fx::compact(out.cleared()(0), count, source.elements, source.elements >= 1);
  CHECK(contents(count) == int64s{nonzeros});
  CHECK(out.first_wrong_byte(without_zeros) == nowhere);
}

void check_totals(layout at) {
  const huge_source source(at);
  CHECK(single_value(fx::sum(source.elements)) == pattern_sum(at.size()));

  const std::uint8_t peak = period;
  copy_bytes(source.elements.data() + at.size() - 1, &peak, 1);
  CHECK(single_value(fx::argmax(source.elements)) == at.size() - 1);
  const auto [rows, columns] = fx::nonzero(source.elements >= period);
  CHECK(contents(rows) == int64s{at.rows - 1});
  CHECK(contents(columns) == int64s{at.columns - 1});
}

void check_axis_sums(layout at) {
  const huge_source source(at);
  const auto row_sum = [at] __device__(int64_t row) -> int64_t {
    return pattern_sum((row + 1) * at.columns) - pattern_sum(row * at.columns);
  };
  // No row length is a multiple of the period, so any `period` rows in turn hold each value once in a column.
  const auto column_sum = [at] __device__(int64_t column) -> int64_t {
    int64_t total = at.rows / period * pattern_sum(period);
    for (int64_t row = 0; row != at.rows % period; ++row) total += (row * at.columns + column) % period;
    return total;
  };

  CHECK(first_wrong(fx::eval(fx::sum(source.elements, 1)).data(), at.rows, row_sum) == nowhere);
  if (at.rows > 1 || at.columns == past_32_bits)
    CHECK(first_wrong(fx::eval(fx::sum(source.elements, 0)).data(), at.columns, column_sum) == nowhere);
}

void check_running_sums(layout at) {
  const huge_source source(at);
  const auto running = [at]
      __device__(int64_t k) -> int64_t { return pattern_sum(k + 1) - pattern_sum(k - k % at.columns); };
  const auto sums = fx::cumsum(source.elements, 1);
  CHECK(first_wrong(sums.data(), at.size(), running) == nowhere);
}

void check_iterators(layout at) {
  const huge_source source(at);
  const huge_target target(at);
  const auto mirrored = [at] __device__(int64_t k) -> int64_t { return at.mirrored(k) % period; };
  const auto e = mirror(source.elements, at);
  CHECK(e.end() - e.begin() == at.size());

  thrust::copy(e.begin(), e.end(), target.cleared().begin());
  CHECK(target.first_wrong_byte(mirrored) == nowhere);
  CHECK(thrust::reduce(e.begin(), e.end(), int64_t{0}) == pattern_sum(at.size()));

  const auto total = zeros<int64_t>(1);
  std::size_t bytes = 0;
  CHECK(cub::DeviceReduce::Sum(nullptr, bytes, e.begin(), total.data(), e.size()) == cudaSuccess);
  const device_bytes storage(static_cast<int64_t>(bytes));
  CHECK(cub::DeviceReduce::Sum(storage.data(), bytes, e.begin(), total.data(), e.size()) == cudaSuccess);
  CHECK(contents(total) == int64s{pattern_sum(at.size())});
}

}  // namespace

TEST_SUITE_BEGIN("unsanitized");

TEST_CASE("fills and copies") { for_each_layout(check_copies); }
TEST_CASE("gathers") { for_each_layout(check_gathers); }
TEST_CASE("scatters and add_at") { for_each_layout(check_scatters); }
TEST_CASE("x(mask) = scalar") { for_each_layout(check_masked_fill); }
TEST_CASE("x(mask) and compact") { for_each_layout(check_selections); }
TEST_CASE("sum, argmax and nonzero") { for_each_layout(check_totals); }
TEST_CASE("row and column sums") { for_each_layout(check_axis_sums); }
TEST_CASE("Thrust and CUB over a gather") { for_each_layout(check_iterators); }
TEST_CASE("cumsum of one long row") { check_running_sums(longest_row); }
TEST_CASE("cumsum of short rows") { check_running_sums(rows_of_16); }

TEST_CASE("a histogram of more than 2^32 indices") {
  const huge_source source(longest_row);
  const auto bins = zeros<int64_t>(period);
  fx::add_at(bins(source.elements), 1);
  int64s expected(period, past_32_bits / period);
  for (int64_t bin = 0; bin != past_32_bits % period; ++bin) ++expected[bin];
  CHECK(contents(bins) == expected);
}

TEST_CASE("more than 2^32 elements from one byte") {
  const auto one = array_of<std::uint8_t>({1});
  const auto v = fx::broadcast_to(one, (1 << 16) + 1, 1 << 16);
  CHECK(v.size() == 4'295'032'832);
  CHECK(single_value(fx::sum(v)) == 4'295'032'832);
}

TEST_SUITE_END();

}  // namespace huge_arrays_test
