// Each of the CPU's inner loops at its edges: whole and broken cache lines, tiles and batches.
#include <algorithm>
#include <array>
#include <cstdint>
#include <vector>

#include "support/harness.hpp"

namespace cpu_loops_test {
namespace {

const fx::cpu uncached = fx::cpu{1}.forcing({.uncached = true});

template <class T>
std::vector<T> scrambled_values(int count) {
  std::vector<T> values(count);
  for (int k = 0; k < count; ++k) values[k] = static_cast<T>((k * 37 + k / 101) % 113);
  return values;
}

int mirrored(int k, int extent) { return k < extent ? std::abs(k) : 2 * extent - 2 - k; }

/// Runs `statement(exec, y)` on a target at several places in a cache line, and expects `expected(row,
/// column)` in it and nothing changed around it.
template <class T, class Statement, class Expected>
void check_target(int rows, int columns, const Statement& statement, const Expected& expected) {
  constexpr int line = 64 / sizeof(T);
  for (const int shift : {0, 1, line - 1}) {
    INFO(rows, " rows of ", columns, ", ", shift, " into a line");
    std::vector<T> wanted(rows * columns + 3 * line, 127);
    for (int k = 0; k < rows * columns; ++k)
      wanted[line + shift + k] = static_cast<T>(expected(k / columns, k % columns));
    for (const fx::cpu& exec : {fx::cpu{1}, uncached}) {
      const auto memory = upload(std::vector<T>(wanted.size(), 127));  // arrays start on a line
      statement(exec, fx::host_view(memory.data() + line + shift, rows, columns));
      CHECK(contents(memory) == wanted);
    }
  }
}

}  // namespace

TEST_CASE("only a large target that is not read is written past the caches") {
  // Nothing runs, so the views need no memory, only addresses far apart.
  const auto floats = [](std::uintptr_t region, int count) {
    return fx::host_view(reinterpret_cast<float*>(region << 40), count);
  };
  const auto streams = [](const auto& target, const auto& value) {
    return fx::explain(fx::cpu{1}, target, value).launches.at(0).streams;
  };
  constexpr int many = 5'000'000;
  CHECK(streams(floats(1, many), floats(2, many) + 1) == fx::detail::has_streaming_stores);
  CHECK_FALSE(streams(floats(1, many), floats(1, many) + 1));
  CHECK_FALSE(streams(floats(1, many / 2), floats(2, many / 2) + 1));
  CHECK_FALSE(streams(floats(1, many / 10), floats(2, many / 10) + 1));
}

TEST_CASE("exp has the same bits in packs, whatever their vectors, as for single elements") {
  const floats values = tabulated(4000, [](int k) { return static_cast<float>(k - 2000) * 0.0551F; });
  const auto x = fx::host_view(values.data(), 4000);
  const auto in_packs = fx::eval(fx::cpu{1}, fx::exp(x)), singly = fx::eval(fx::cpu{1}, fx::exp(x("::2"_s)));
  CHECK(values_of(in_packs("::2"_s)) == contents(singly));
}

TEST_CASE("bands of rows are cut at every border") {
  constexpr int rows = 700;
  for (const int columns : {3, 40}) {
    const auto values = scrambled_values<int>(rows * columns);
    const auto x = fx::host_view(values.data(), rows, columns);
    const auto at = [&](int r, int c) { return values[r * columns + c]; };
    const auto check = [](const auto& value, const auto& expected) {
      check_target<int>(
          static_cast<int>(value.extent(0)), static_cast<int>(value.extent(1)),
          [&](const auto& exec, const auto& y) { fx::assign(exec, y, value); }, expected);
    };
    const auto reflected = [&](int r, int c) { return at(mirrored(r - 2, rows), mirrored(c - 2, columns)); };
    check(fx::pad(x, 2, fx::pad_mode::reflect), reflected);
    // Only the second part has a border across the rows.
    const auto joined = fx::concatenate(fx::axis{1}, x, fx::roll(x, 5, 0));
    const auto part = [&](int r, int c) { return at(c < columns ? r : (r + rows - 5) % rows, c % columns); };
    check(joined, part);
    check(joined + 1, [&](int r, int c) { return part(r, c) + 1; });
  }
}

TEST_CASE("a band's rows are copied whole at every length") {
  constexpr int rows = 9;
  for (const int columns :
       {1, 2, 3, 4, 7, 8, 9, 15, 16, 17, 33, 63, 64, 65, 130, 512, 513, 1100, 4096, 4097}) {
    const auto values = scrambled_values<std::uint8_t>(rows * columns);
    const auto x = fx::host_view(values.data(), rows, columns);
    check_target<std::uint8_t>(
        rows, columns + 2, [&](auto exec, auto y) { fx::assign(exec, y, fx::pad(x, {{0, 0}, {1, 1}})); },
        [&](int r, int c) { return c == 0 || c > columns ? 0 : values[r * columns + c - 1]; });
  }
}

TEST_CASE("a few columns are interleaved, whether or not each is contiguous") {
  constexpr int rows = 3001;
  const auto values = scrambled_values<int>(10 * rows);
  for (const int columns : {2, 3, 4, 5}) {
    for (const int step : {1, 2}) {
      const auto first = fx::host_view(values.data(), rows * step, 1)(slice(none, none, step));
      const auto others = fx::transpose(fx::host_view(values.data() + 5, columns - 1, rows));
      check_target<int>(
          rows, columns,
          [&](auto exec, auto y) { fx::assign(exec, y, fx::concatenate(fx::axis{1}, first, others)); },
          [&](int r, int c) { return values[c == 0 ? r * step : 5 + (c - 1) * rows + r]; });
    }
  }
  const auto part = [&](int k) { return fx::host_view(values.data() + 7 * k, rows); };
  const auto expected = [&](int r, int c) { return values[7 * c + r]; };
  check_target<int>(
      rows, 4,
      [&](auto exec, auto y) {
        fx::assign(exec, y, fx::stack(fx::axis{1}, part(0), part(1), part(2), part(3)));
      },
      expected);
}

TEST_CASE("threads may start and end anywhere in a stack of small planes") {
  constexpr int stacks = 7, planes = 1001, rows = 5, columns = 3, plane = rows * columns;
  const auto x = counting(stacks, planes + 1, columns, rows);
  ints expected;
  for (int p = 0; p < stacks * planes; ++p)
    for (int k = 0; k < plane; ++k)
      expected.push_back((p + p / planes) * plane + k % columns * rows + k / columns);
  for (const int threads : {1, 2, 3})
    CHECK(values_of(fx::cpu{threads}, fx::swapaxes(x(_, ":-1"_s), 2, 3)) == expected);
}

TEST_CASE("small planes share their boxes, which end at every border and at every thread's share") {
  using mode = fx::pad_mode;
  for (const auto& [planes, rows, columns] : {std::tuple{2503, 3, 3}, {1201, 4, 19}, {7, 3, 40}}) {
    INFO(planes, " x ", rows, " x ", columns);
    const auto x = counting(planes, rows, columns);
    for (const mode outside : {mode::constant, mode::wrap, mode::edge, mode::reflect}) {
      const auto source = [&](int k, int extent) -> int {
        if (k >= 0 && k < extent) return k;
        if (outside == mode::constant) return -1;
        return outside == mode::wrap   ? modulo(k, extent)
               : outside == mode::edge ? std::clamp(k, 0, extent - 1)
                                       : mirrored(k, extent);
      };
      ints copied, computed;
      for (int p = -2; p < planes + 2; ++p)
        for (int r = -2; r < rows + 2; ++r)
          for (int c = -2; c < columns + 2; ++c) {
            const int i = source(p, planes), j = source(r, rows), k = source(c, columns);
            copied.push_back(std::min({i, j, k}) < 0 ? 0 : (i * rows + j) * columns + k);
            computed.push_back(copied.back() * 2 + r + 2);
          }
      const auto padded = fx::pad(x, 2, outside);
      for (const int threads : {1, 3}) {
        CHECK(values_of(fx::cpu{threads}, padded) == copied);
        CHECK(values_of(fx::cpu{threads}, padded * 2 + counting(rows + 4, 1)) == computed);
      }
    }
  }
}

TEST_CASE("a box may take its planes from an axis further out, and from a part that only some rows reach") {
  constexpr int images = 1103, side = 4;
  const auto x = counting(images, side, side);
  const auto windows =
      fx::sliding_window_view(fx::pad(x, {{0, 0}, {1, 1}, {1, 1}}), fx::shape{side, side}, {1, 2});
  const auto in_windows = table_of<int>(images, 9 * side * side, [&](int image, int k) {
    const int place = k / (side * side), r = place / 3 + k / side % side - 1, c = place % 3 + k % side - 1;
    return std::min(r, c) < 0 || std::max(r, c) >= side ? 0 : (image * side + r) * side + c;
  });
  // Only the lower rows have a border across the planes.
  const auto joined = fx::concatenate(fx::axis{1}, x, fx::roll(x, 5, 0));
  const auto in_joined = table_of<int>(images, 2 * side * side, [&](int image, int k) {
    return modulo(k < side * side ? image : image - 5, images) * side * side + k % (side * side);
  });
  for (const int threads : {1, 2, 3}) {
    CHECK(values_of(fx::cpu{threads}, windows) == in_windows);
    CHECK(values_of(fx::cpu{threads}, joined) == in_joined);
  }
}

TEST_CASE_TEMPLATE("rows, copied and computed", T, std::uint8_t, double) {
  constexpr int line = 64 / sizeof(T);
  const std::vector<int> ids{3, 0, -1, 3, 2, 1, -5, 4, 4, 0, 1, 2, 3, 3, 0, 2, 1, 4, 0, 2};
  for (const int columns : {3, 7, line, 2 * line + 1, 16 * line, 17 * line + 5}) {
    const auto values = scrambled_values<T>(5 * columns);
    const auto x = fx::host_view(values.data(), 5, columns);
    const auto at = [&](int row, int column) { return values[(ids[row] + 5) % 5 * columns + column]; };
    const auto rows = x(fx::view_of(ids));
    check_target<T>(20, columns, [&](auto exec, auto y) { fx::assign(exec, y, rows); }, at);
    check_target<T>(
        20, columns, [&](auto exec, auto y) { fx::assign(exec, y, rows(_, "::-1"_s)); },
        [&](int row, int column) { return at(row, columns - 1 - column); });
    check_target<T>(
        20, columns, [&](auto exec, auto y) { fx::assign(exec, y, rows + x(0)); },
        [&](int row, int column) { return at(row, column) + values[column]; });
    check_target<T>(
        5, columns, [&](auto exec, auto y) { fx::assign(exec, y, x + x(0)); },
        [&](int row, int column) { return values[row * columns + column] + values[column]; });
  }
}

TEST_CASE_TEMPLATE("transposes, in whole and broken tiles", T, std::uint8_t, std::int16_t, float, double) {
  for (const auto& [rows, columns] : {std::pair{64, 32},
                                      {275, 37},
                                      {33, 270},
                                      {70, 5},
                                      {70, 3},
                                      {9, 131},
                                      {8, 8},
                                      {3, 19},
                                      {2, 301},
                                      {3, 301},
                                      {4, 301},
                                      {6, 301}}) {
    const int pitch = rows;
    const auto values = scrambled_values<T>(rows * columns);
    const auto x = fx::transpose(fx::host_view(values.data(), columns, rows));
    const auto first_row = fx::host_view(values.data(), columns);
    check_target<T>(
        rows, columns, [&](auto exec, auto y) { fx::assign(exec, y, x + first_row); },
        [&](int row, int column) { return values[column * pitch + row] + values[column]; });
    check_target<T>(
        rows, columns, [&](auto exec, auto y) { fx::assign(exec, y, x); },
        [&](int row, int column) { return values[column * pitch + row]; });
  }
}

TEST_CASE("explain says which sources are buffered") {
  const auto x = counting(40, 50), y = zeros(50, 40);
  const auto access = [&](const fx::cpu& exec, const auto& source) {
    return fx::explain(exec, y, source + 1).launches.at(0).operands.at(1).access;
  };
  CHECK(access(fx::cpu{1}, fx::transpose(x)) == "buffered");
  CHECK(access(fx::cpu{1}.forcing({.strategy = "flat"}), fx::transpose(x)) == "scalar");
  CHECK(access(fx::cpu{1}, counting(50, 80)(_, "::2"_s)) == "scalar");

  const auto points = zeros(300, 3), weights = counting(300, 1);
  const auto weights_in = [&](const auto& value) {
    return fx::explain(fx::cpu{1}, points, value).launches.at(0).operands.at(2).access;
  };
  CHECK(weights_in(fx::exp(points - weights)) == "buffered");
  CHECK(weights_in(points - weights) == "broadcast");
}

TEST_CASE("tiles turn several sources, of any size and direction, within borders and for any writer") {
  constexpr int rows = 70, columns = 150;
  const auto bytes = scrambled_values<std::uint8_t>(rows * columns);
  const auto words = scrambled_values<int>(rows * columns);
  const auto longs = scrambled_values<std::int64_t>(rows * columns);
  const auto turned = [&](const auto& values) {
    return fx::transpose(fx::host_view(values.data(), columns, rows));
  };
  const auto at = [&](int r, int c) { return words[c * rows + r]; };
  const auto check = [&](const auto& statement, const auto& expected) {
    check_target<int>(rows, columns, statement, expected);
  };
  const auto x = turned(words);
  check([&](auto exec, auto y) { fx::assign(exec, y, turned(bytes) * x(_, "::-1"_s) - counting(rows, 1)); },
        [&](int r, int c) { return at(r, c) * at(r, columns - 1 - c) - r; });
  check([&](auto exec, auto y) { fx::update(exec, y, x, fx::plus{}); },
        [&](int r, int c) { return 127 + at(r, c); });
  check(
      [&](auto exec, auto y) {
        fx::assign(exec, y, fx::pad(x("2:-2"_s, "20:-20"_s), {{2, 2}, {20, 20}}) + 1);
      },
      [&](int r, int c) { return r < 2 || r >= rows - 2 || c < 20 || c >= columns - 20 ? 1 : at(r, c) + 1; });
  check([&](auto exec, auto y) { fx::assign(exec, y, fx::where(turned(longs) > 50, x, 127)); },
        [&](int r, int c) { return at(r, c) > 50 ? at(r, c) : 127; });
}

TEST_CASE("a costly formula joins short rows, whether its sources are cut, broadcast or strided") {
  constexpr int rows = 1501;
  for (const int columns : {2, 5, 15}) {
    const auto wide = counting(rows, 2 * columns), by_row = counting(rows, 1);
    const auto by_column = counting(columns);
    const auto check = [&](const auto& value, const auto& expected) {
      const auto costly = fx::map([](int a, int b) { return 3 * a + b; }, value, by_row);
      check_target<int>(
          rows, columns, [&](auto exec, auto y) { fx::assign(exec, y, y + costly); },
          [&](int r, int c) { return 127 + 3 * expected(r, c) + r; });
    };
    check(wide(_, slice(columns)) - by_column, [&](int r, int /*c*/) { return 2 * columns * r; });
    check(wide(_, "::-2"_s), [&](int r, int c) { return 2 * columns * (r + 1) - 1 - 2 * c; });
    check(fx::roll(wide(_, slice(columns)), 700, 0),
          [&](int r, int c) { return 2 * columns * modulo(r - 700, rows) + c; });
  }
}

TEST_CASE("a row's last pack overlaps the one before only where that changes nothing") {
  constexpr int rows = 5;
  for (const int columns : {17, 23, 31, 16 * 20 + 9}) {
    const auto x = counting(rows, columns + 1)(_, ":-1"_s);
    const auto at = [&](int r, int c) { return r * (columns + 1) + c; };
    check_target<int>(
        rows, columns, [&](auto exec, auto y) { fx::assign(exec, y, x * 2); },
        [&](int r, int c) { return 2 * at(r, c); });
    check_target<int>(
        rows, columns, [&](auto exec, auto y) { fx::assign(exec, y, y + x); },
        [&](int r, int c) { return 127 + at(r, c); });
    check_target<int>(
        rows, columns, [&](auto exec, auto y) { fx::add_at(exec, y(fx::list(0, 1, 2, 3, 4)), x); },
        [&](int r, int c) { return 127 + at(r, c); });
  }
}

TEST_CASE(
    "narrow packs take short rows and the ends of long ones, in place, between borders and by a table") {
  constexpr int planes = 6, plane_rows = 3, rows = planes * plane_rows;
  const auto ids = array_of({4, 0, -1, 4, 2, 1});
  for (const int columns : {4, 5, 7, 8, 15, 20, 27, 16 * 20 + 6}) {
    const auto x = counting(rows, columns + 1)(_, ":-1"_s);
    const auto at = [&](int r, int c) { return r * (columns + 1) + modulo(c, columns); };
    check_target<int>(
        rows, columns, [&](auto exec, auto y) { fx::assign(exec, y, y + x); },
        [&](int r, int c) { return 127 + at(r, c); });
    check_target<int>(
        rows, columns,
        [&](auto exec, auto y) { fx::assign(exec, y, fx::roll(x, 1, 1) + 2 * fx::roll(x, -1, 1)); },
        [&](int r, int c) { return at(r, c - 1) + 2 * at(r, c + 1); });
    // One of the first row's borders misses, and the others' do not.
    const auto lowered = fx::pad(x, {{1, 0}, {0, 0}})(":-1"_s);
    check_target<int>(
        rows, columns, [&](auto exec, auto y) { fx::assign(exec, y, x + lowered); },
        [&](int r, int c) { return at(r, c) + (r > 0 ? at(r - 1, c) : 0); });
    check_target<int>(
        rows, columns,
        [&](auto exec, auto y) {
          const auto stack = fx::host_view(y.data(), planes, plane_rows, columns);
          fx::assign(exec, stack, stack + x(ids)(_, newaxis));
        },
        [&](int r, int c) { return 127 + at(modulo(ids.data()[r / plane_rows], rows), c); });
  }
}

TEST_CASE("a mask of counts chooses rightly in rows with packs and without") {
  for (const int n : {16, 23, 31, 32, 37}) {
    const auto x = counting(n, n);
    const auto t = fx::arange(n);
    check_target<int>(
        n, n, [&](auto exec, auto y) { fx::assign(exec, y, fx::where(t(_, newaxis) >= t, x, -1)); },
        [&](int r, int c) { return r >= c ? r * n + c : -1; });
  }
}

TEST_CASE("explain gives narrow packs their width, and none to short rows that a mask of counts splits") {
  const auto width_of = [](const fx::cpu& exec, int columns, const auto& formula) {
    const auto x = counting<float>(columns, columns + 1)(_, ":-1"_s);
    const auto y = counting<float>(columns, columns);
    return fx::explain(exec, y, formula(x)).launches.at(0).operands.at(0).width;
  };
  const auto doubled = [](const auto& x) { return x * 2; };
  CHECK(width_of(fx::cpu{1}, 3, doubled) == 1);
  CHECK(width_of(fx::cpu{1}, 9, doubled) == 4);
  CHECK(width_of(fx::cpu{1}.forcing({.strategy = "flat"}), 9, doubled) == 1);
  CHECK(width_of(fx::cpu{1}, 23, doubled) == 16);
  const auto masked = [](const auto& x) {
    const auto t = fx::arange(x.extent(1));
    return fx::where(t(_, newaxis) >= t, x, 0);
  };
  CHECK(width_of(fx::cpu{1}, 23, masked) == 1);
  CHECK(width_of(fx::cpu{1}, 40, masked) == 16);
}

TEST_CASE("a bad index is reported from the small planes of a band") {
  const auto table = counting(4, 9);
  const auto y = counting(3, 2, 9);
  const auto rows = table(array_of({1, 4, 0}))(_, newaxis);
  CHECK(index_error_of([&] { fx::assign(fx::cpu{1}, y, y + rows); }) == bad_index(4, 0, 4));
}

TEST_CASE("a reversed target is written forwards, and its duplicates keep their order") {
  constexpr int rows = 3, columns = 37;
  const auto x = counting(rows + 1, columns);
  const auto at = [](int r, int c) { return r * columns + columns - 1 - c; };
  check_target<int>(
      rows, columns,
      [&](auto exec, auto y) {
        fx::assign(exec, y(_, "::-1"_s), fx::roll(x(":-1"_s), 1, 1) + fx::arange(columns));
      },
      [&](int r, int c) { return at(r, (c + 1) % columns) + columns - 1 - c; });
  check_target<int>(
      rows, columns, [&](auto exec, auto y) { fx::assign(exec, y(fx::list(0, 2, 1, 2), "::-1"_s), x); },
      [&](int r, int c) { return at(std::array{0, 2, 3}[r], c); });
}

TEST_CASE("batches keep the order of duplicates, wrap negative indices and skip what they are told to") {
  for (const int count : {3, 8, 77, 203}) {
    std::vector<int> index(count);
    for (int k = 0; k < count; ++k) index[k] = k / 2 * 5 % 14 - 7;
    const auto values = scrambled_values<int>(count);
    std::vector<int> last(7, 127), total(7, 127), skipping(7, 127);
    for (int k = 0; k < count; ++k) {
      last[(index[k] + 7) % 7] = values[k];
      total[(index[k] + 7) % 7] += values[k];
      if (index[k] >= 0) skipping[index[k]] += values[k];
    }
    const auto i = fx::view_of(index);
    const auto v = fx::view_of(values);
    check_target<int>(
        1, 7, [&](auto exec, auto y) { fx::assign(exec, y(0)(i), v); }, [&](int, int k) { return last[k]; });
    check_target<int>(
        1, 7, [&](auto exec, auto y) { fx::add_at(exec, y(0)(i), v); }, [&](int, int k) { return total[k]; });
    check_target<int>(
        1, 7, [&](auto exec, auto y) { fx::add_at(exec, y(0)(fx::or_skip(i)), v); },
        [&](int, int k) { return skipping[k]; });
    check_target<int>(
        1, count, [&](auto exec, auto y) { fx::assign(exec, y, fx::view_of(total)(i)); },
        [&](int, int k) { return total[(index[k] + 7) % 7]; });
  }
}

TEST_CASE("a long formula over gathered elements or short rows rounds down, wraps and reports a bad index") {
  constexpr int rows = 140, table_rows = 9;
  for (const int columns : {1, 3}) {
    const auto entries = scrambled_values<float>(table_rows * columns);
    std::vector<float> positions(rows);
    for (int r = 0; r < rows; ++r) positions[r] = 0.25F * static_cast<float>(r % 40) - 3;
    const auto table = fx::host_view(entries.data(), table_rows, columns);
    const auto u = fx::view_of(positions);
    const auto i = fx::astype<int>(fx::floor(u));
    const auto weight = (u - fx::floor(u))(_, newaxis);
    const auto blend = table(i) * (1 - weight) + table(i + 1) * weight + table(i - 1) * weight * 2;
    check_target<float>(
        rows, columns, [&](auto exec, auto y) { fx::assign(exec, y, blend); },
        [&](int r, int k) {
          const auto entry = [&](int by) {
            return entries[(r % 40 / 4 - 3 + by + table_rows) % table_rows * columns + k];
          };
          const float share = 0.25F * static_cast<float>(r % 4);
          return entry(0) * (1 - share) + entry(1) * share + entry(-1) * share * 2;
        });
    positions[17] = 8.5F;
    CHECK(index_error_of([&] { fx::eval(uncached, blend); }) == bad_index(9, 0, table_rows));
  }
}

TEST_CASE("looking ahead does not report a later bad index before an earlier one") {
  std::vector<int> index(200);
  index[5] = 50;
  for (int k = 6; k < 200; ++k) index[k] = 60;
  const auto i = fx::view_of(index);
  for (const int columns : {1, 3, 40}) {
    const auto x = zeros(10, columns);
    const auto y = zeros(200, columns);
    CHECK(index_error_of([&] { fx::assign(uncached, y, x(i)); }) == bad_index(50, 0, 10));
    CHECK(index_error_of([&] { fx::add_at(uncached, x(i), y); }) == bad_index(50, 0, 10));
  }
}

}  // namespace cpu_loops_test
