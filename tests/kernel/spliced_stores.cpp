// Gathers and reductions into misaligned targets. Only a GPU's threads splice their packs; the host checks
// the same plans.
#include <algorithm>
#include <cstdint>
#include <cstring>
#include <fancy/reduce.hpp>
#include <functional>
#include <string>
#include <vector>

#include "support/harness.hpp"

namespace spliced_stores_test {
namespace {

const gpu_like_executor automatic{};
constexpr int table_rows = 11;

/// A target of `planes` runs of `rows` rows, which starts `offset` elements into its buffer.
struct target_layout {
  int offset, planes, rows, columns;
  int gap = 0;  // after each run

  [[nodiscard]] int plane_step() const { return rows * columns + gap; }
  [[nodiscard]] int at(int row, int column) const {
    return offset + row / rows * plane_step() + row % rows * columns + column;
  }
  [[nodiscard]] int buffer_size() const { return at(planes * rows, 16); }

  template <class T>
  [[nodiscard]] auto in(const fx::array<T, 1, space>& buffer) const {
    return fx::view<T, 3, space>(buffer.data() + offset, fx::shape{planes, rows, columns},
                                 fx::strides{plane_step(), columns, 1});
  }
};

template <class Work>
std::string access_of(const gpu_like_executor& exec, const Work& work) {
  return fx::explain(exec, work).launches.at(0).operands.at(0).access;
}

int pick_of(int row) { return row * (row + 3) / 2 % table_rows; }

/// Never 0, which is what lies round the target.
template <class T>
T table_element(int row, int column) {
  return static_cast<T>((row * 37 + column) * 259 % 32749 | 1);
}

template <class T>
void check_gather(const gpu_like_executor& exec, const target_layout& to) {
  INFO("offset ", to.offset, ", ", to.planes, " x ", to.rows, " x ", to.columns, ", gap ", to.gap);
  const auto table =
      upload(fx::shape{table_rows, to.columns}, table_of<T>(table_rows, to.columns, table_element<T>));
  const auto picks = upload(fx::shape{to.planes, to.rows}, tabulated(to.planes * to.rows, pick_of));
  std::vector<T> expected(to.buffer_size());
  for (int row = 0; row < to.planes * to.rows; ++row)
    for (int column = 0; column < to.columns; ++column)
      expected[to.at(row, column)] = table_element<T>(pick_of(row), column);
  const auto buffer = zeros<T>(to.buffer_size());
  const auto statement = [&](auto on) { fx::assign(on, to.in(buffer), table(picks)); };
  CHECK(access_of(exec, statement) == "spliced");
  statement(exec);
  CHECK(contents(buffer) == expected);
}

std::int16_t row_element(int row, int column) {
  return static_cast<std::int16_t>((row * 37 + column * (column + 5)) % 101);
}

/// The buffer of `to` after `max(x, 2) - x + 1`, where row `k` of `x` is row `row_of(k)` of those elements.
template <class T, class RowOf>
std::vector<T> distances_from_peaks(const target_layout& to, const RowOf& row_of) {
  std::vector<T> expected(to.buffer_size());
  for (int row = 0; row < to.planes * to.rows; ++row) {
    int peak = 0;
    for (int column = 0; column < to.columns; ++column)
      peak = std::max<int>(peak, row_element(row_of(row), column));
    for (int column = 0; column < to.columns; ++column)
      expected[to.at(row, column)] = static_cast<T>(peak - row_element(row_of(row), column) + 1);
  }
  return expected;
}

/// Returns whether the stores were spliced. `reduced` has the elements of `x`.
template <class T, class Source>
bool check_distances(const gpu_like_executor& exec, const target_layout& to, const Source& reduced,
                     const Source& x, const std::vector<T>& expected) {
  INFO("offset ", to.offset, ", ", to.planes, " x ", to.rows, " x ", to.columns, ", gap ", to.gap);
  const auto buffer = zeros<T>(to.buffer_size());
  const auto statement = [&](auto on) {
    fx::assign(on, to.in(buffer), fx::max(reduced, 2, fx::keepdims) - x + 1);
  };
  statement(exec);
  CHECK(contents(buffer) == expected);
  return fx::explain(exec, statement).launches.back().spliced;
}

/// Anything round the rows would be their peak.
auto rows_at(const target_layout& from) {
  std::vector<std::int16_t> values(from.buffer_size(), INT16_MAX);
  for (int row = 0; row < from.planes * from.rows; ++row)
    for (int column = 0; column < from.columns; ++column)
      values[from.at(row, column)] = row_element(row, column);
  return upload(values);
}

template <class T>
bool check_rows(const gpu_like_executor& exec, const target_layout& to, int source_offset = 0) {
  INFO("source offset ", source_offset);
  const target_layout from{source_offset, to.planes, to.rows, to.columns};
  const auto source = rows_at(from);
  return check_distances(exec, to, from.in(source), from.in(source),
                         distances_from_peaks<T>(to, std::identity{}));
}

struct two_bytes {
  std::uint8_t low, high;

  bool operator==(const two_bytes&) const = default;
};

}  // namespace

TEST_CASE_TEMPLATE("spliced words are the end of one vector and the start of the next", Words,
                   fx::detail::vector_words<8>, fx::detail::vector_words<16>) {
  constexpr int size = sizeof(Words);
  const auto bytes = sequence<std::uint8_t>(2 * sizeof(Words), 1);
  Words earlier, later;
  std::memcpy(&earlier, bytes.data(), size);
  std::memcpy(&later, bytes.data() + size, size);
  for (int overhang = 0; overhang < size; ++overhang) {
    const Words spliced = fx::detail::spliced_words(earlier, later, overhang);
    std::vector<std::uint8_t> found(size);
    std::memcpy(found.data(), &spliced, size);
    CHECK(found == sequence<std::uint8_t>(size, size + 1 - overhang));
  }
}

TEST_CASE_TEMPLATE("rows are spliced at every offset", T, std::uint8_t, std::int16_t, float) {
  constexpr int lanes = 16 / sizeof(T);
  for (int offset = 1; offset < lanes; ++offset) {
    check_gather<T>(automatic, {offset, 1, 301, 3 * lanes});
    // Runs end within a warp, and each has another alignment.
    check_gather<T>(automatic, {offset, 5, 37, lanes, 3});
  }
  check_gather<T>(automatic.forcing({.trips = 3}), {1, 1, 999, 5 * lanes});
  check_gather<T>(automatic.forcing({.strip_bytes = 48}), {1, 1, 99, 40 * lanes});
}

TEST_CASE("a row that is masked out keeps its elements, between rows that are spliced") {
  const target_layout to{3, 1, 203, 16};
  const auto is_kept = [](int row) -> std::int64_t { return row % 3 != 0 || row % 7 == 0 ? 1 : 0; };
  const auto table = upload(fx::shape{table_rows, to.columns},
                            table_of<std::int16_t>(table_rows, to.columns, table_element<std::int16_t>));
  const auto picks = upload(tabulated(to.rows, pick_of));
  const auto mask = upload_mask(fx::shape{1, to.rows, 1}, tabulated(to.rows, is_kept));
  std::vector<std::int16_t> expected(to.buffer_size());
  for (int row = 0; row < to.rows; ++row)
    for (int column = 0; column < to.columns && is_kept(row) != 0; ++column)
      expected[to.at(row, column)] = table_element<std::int16_t>(pick_of(row), column);
  const auto buffer = zeros<std::int16_t>(to.buffer_size());
  const auto statement = [&](auto exec) { fx::copy_where(exec, to.in(buffer), table(picks), mask); };
  CHECK(access_of(automatic, statement) == "spliced");
  statement(automatic);
  CHECK(contents(buffer) == expected);
}

TEST_CASE("a target that is also read gets each update once, whether its row's index hits or not") {
  const target_layout to{5, 1, 411, 24};
  const auto table = counting<float>(table_rows, to.columns);
  const auto picks = upload(tabulated(to.rows, [](int row) { return row % (table_rows + 2); }));
  auto expected = sequence<float>(to.buffer_size());
  const auto buffer = upload(expected);
  for (int row = 0; row < to.rows; ++row) {
    const int pick = row % (table_rows + 2);
    for (int column = 0; column < to.columns; ++column)
      expected[to.at(row, column)] += static_cast<float>(pick < table_rows ? pick * to.columns + column : -7);
  }
  const auto target = to.in(buffer);
  const auto statement = [&](auto exec) { fx::assign(exec, target, target + table(fx::or_fill(picks, -7))); };
  CHECK(access_of(automatic, statement) == "spliced");
  statement(automatic);
  CHECK(contents(buffer) == expected);
}

TEST_CASE("structs are spliced only where they are aligned to their size") {
  constexpr int rows = 100, columns = 8;
  const auto values = table_of<two_bytes>(table_rows, columns, [](int row, int column) {
    return two_bytes{static_cast<std::uint8_t>(row + 1), static_cast<std::uint8_t>(column + 100)};
  });
  const auto table = upload(fx::shape{table_rows, columns}, values);
  const auto picks = upload(tabulated(rows, pick_of));
  for (const int offset : {2, 3}) {
    std::vector<std::uint8_t> expected(offset + rows * columns * 2 + 16);
    for (int row = 0; row < rows; ++row)
      std::memcpy(&expected[offset + row * columns * 2], &values[std::size_t{columns} * pick_of(row)],
                  columns * sizeof(two_bytes));
    const auto buffer = zeros<std::uint8_t>(expected.size());
    const fx::view<two_bytes, 2, space> target(reinterpret_cast<two_bytes*>(buffer.data() + offset),
                                               fx::shape{rows, columns});
    const auto rows_forced = automatic.forcing({.strategy = "rows"});
    const auto statement = [&](auto exec) { fx::assign(exec, target, table(picks)); };
    CHECK((access_of(rows_forced, statement) == "spliced") == (offset == 2));
    statement(rows_forced);
    CHECK(contents(buffer) == expected);
  }
}

TEST_CASE("packs are not spliced where a lead or single elements do better") {
  const auto memory = zeros<std::int16_t>(1 << 17);
  const auto picks = upload(tabulated(64, pick_of));
  const auto access = [&](const gpu_like_executor& exec, int to, int from, int columns, int pitch) {
    const fx::view<std::int16_t, 2, space> target(memory.data() + to, fx::shape{64, columns},
                                                  fx::strides{pitch, 1});
    const fx::view<std::int16_t, 2, space> table(memory.data() + (1 << 16) + from,
                                                 fx::shape{table_rows, columns});
    return access_of(exec, [&](auto on) { fx::assign(on, target, table(picks)); });
  };
  CHECK(access(automatic, 1, 0, 512, 512) == "spliced");
  CHECK(access(automatic, 0, 0, 512, 512) == "vector");
  CHECK(access(automatic, 1, 1, 512, 512) == "vector");
  CHECK(access(automatic, 1, 2, 512, 512) == "vector");
  CHECK(access(automatic, 1, 0, 16, 16) == "spliced");
  CHECK(access(automatic, 1, 2, 16, 16) == "scalar");
  CHECK(access(automatic, 1, 0, 16, 24) == "scalar");
  CHECK(access(automatic.forcing({.strategy = "flat"}), 1, 0, 16, 16) == "scalar");
}

TEST_CASE_TEMPLATE("a reduction's narrow target is spliced beside an aligned source", T, std::int8_t,
                   std::int16_t) {
  for (int offset = 0; offset < 8; ++offset)
    CHECK(check_rows<T>(automatic, {offset, 1, 45, 1032}) == (offset > 0));
  // Each plane has another alignment.
  CHECK(check_rows<T>(automatic, {1, 5, 7, 768, 3}));
  CHECK(check_rows<T>(automatic, {1, 1, 3, 150'000}));
  CHECK(check_rows<T>(automatic, {5, 1, 1, 4099}));
  CHECK(check_rows<T>(automatic.forcing({.splits = 3}), {2, 1, 3, 9000}));
}

TEST_CASE("a reduction plans no splices for short rows, or beside a source that needs a lead") {
  for (const int columns : {8, 24, 256})
    CHECK_FALSE(check_rows<std::int16_t>(automatic, {1, 1, 45, columns}));
  CHECK_FALSE(check_rows<std::int16_t>(automatic, {1, 1, 45, 1027}));
  CHECK_FALSE(check_rows<std::int16_t>(automatic, {1, 1, 45, 1024}, 3));
  CHECK_FALSE(check_rows<std::int16_t>(automatic.forcing({.uncached = true}), {1, 1, 45, 1024}));

  const target_layout aligned{0, 1, 45, 1024}, shifted{3, 1, 45, 1024};
  const auto x = rows_at(aligned), reduced = rows_at(shifted);
  CHECK_FALSE(check_distances(automatic, aligned, shifted.in(reduced), aligned.in(x),
                              distances_from_peaks<std::int16_t>(aligned, std::identity{})));
}

TEST_CASE("gathered rows are reduced and spliced, even where they are many enough for sheets") {
  for (const target_layout& to : {target_layout{0, 3, 19, 776}, {5, 3, 19, 776}, {3, 1, 2750, 768}}) {
    const auto table = upload(fx::shape{table_rows, to.columns},
                              table_of<std::int16_t>(table_rows, to.columns, row_element));
    const auto picks = upload(fx::shape{to.planes, to.rows}, tabulated(to.planes * to.rows, pick_of));
    const auto expected = distances_from_peaks<std::int16_t>(to, pick_of);
    CHECK(check_distances(automatic, to, table(picks), table(picks), expected) == (to.offset > 0));
  }
}

}  // namespace spliced_stores_test
