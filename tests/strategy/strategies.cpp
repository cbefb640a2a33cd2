// The strategies that use shared memory or merge updates, at sizes that span several blocks, tiles and
// strips.
#include <algorithm>
#include <cstdint>
#include <numeric>
#include <random>
#include <vector>

#include "support/harness.hpp"

namespace strategies_test {
namespace {

const gpu_like_executor automatic{};

gpu_like_executor forced(std::string_view which) { return automatic.forcing({.strategy = which}); }

template <class Work>
std::string strategy_of(const gpu_like_executor& exec, const Work& work) {
  return fx::explain(exec, work).launches.at(0).strategy;
}

template <class T>
std::vector<T> random_values(std::int64_t count, int below, unsigned seed) {
  std::mt19937 generator(seed);
  std::vector<T> values(count);
  for (T& value : values) value = static_cast<T>(generator() % below);
  return values;
}

template <class T>
void check_tiles() {
  // Whole tiles, ragged ones, and rows that are not aligned.
  for (const auto [planes, rows, columns] :
       {fx::shape{2, 256, 128}, fx::shape{3, 131, 77}, fx::shape{1, 2, 3}, fx::shape{1, 5, 300},
        fx::shape{2, 131, 700}}) {
    const auto values = random_values<T>(planes * rows * columns, 100, 1);
    const auto source = upload(values);
    const auto result = upload(std::vector<T>(values.size()));
    const auto statement = [&, shape = fx::shape{planes, rows, columns}](auto exec) {
      const fx::view<T, 3, space> x(source.data(), shape);
      fx::assign(exec, fx::view<T, 3, space>(result.data(), {shape[0], shape[2], shape[1]}),
                 fx::transpose(x, 0, 2, 1) + 1);
    };
    CHECK(strategy_of(forced("tile"), statement) == "tile");
    statement(forced("tile"));
    std::vector<T> expected;
    for (std::int64_t p = 0; p < planes; ++p)
      for (std::int64_t c = 0; c < columns; ++c)
        for (std::int64_t r = 0; r < rows; ++r) expected.push_back(values[(p * rows + r) * columns + c] + 1);
    CHECK(contents(result) == expected);
  }
}

/// Sorted indices make long runs for a warp to merge; the others make few.
template <class T>
void check_accumulations() {
  for (const int width : {1, 3, 4, 8, 33, 71, 200}) {
    for (const bool sorted : {false, true}) {
      INFO("width ", width, ", sorted ", sorted);
      constexpr int bins = 37, count = 3001;
      auto indices = random_values<int>(count, bins - 2, 2);
      if (sorted) std::sort(indices.begin(), indices.end());
      const auto values = random_values<T>(std::int64_t{count} * width, 5, 3);
      std::vector<T> expected(std::size_t{bins} * width, 1);
      for (int k = 0; k < count * width; ++k) expected[indices[k / width] * width + k % width] += values[k];
      const auto index = upload(indices);
      const auto updates = upload(values);
      for (const std::string_view which : {"bins", "stacked", "flat", "rows"}) {
        for (const int strip_bytes : {0, 64}) {
          const auto result = upload(std::vector<T>(expected.size(), 1));
          const auto statement = [&](auto exec) {
            fx::add_at(exec, fx::view<T, 2, space>(result.data(), {bins, width})(index),
                       fx::view<T, 2, space>(updates.data(), {count, width}));
          };
          if (which == "bins" || (which == "stacked" && sizeof(T) >= 4 && width > 1))
            CHECK(strategy_of(forced(which), statement) == which);
          statement(automatic.forcing({.strategy = which, .strip_bytes = strip_bytes}));
          CHECK(contents(result) == expected);
        }
      }
    }
  }
}

}  // namespace

TEST_CASE("a tile transposes under a fused expression") {
  check_tiles<std::uint8_t>();
  check_tiles<std::int16_t>();
  check_tiles<float>();
  check_tiles<double>();
}

TEST_CASE("a stencil runs in patches, ragged at both edges") {
  constexpr int rows = 11, columns = 2508, pitch = columns + 1;
  const auto values = random_values<int>(std::int64_t{rows + 2} * pitch, 1000, 10);
  const auto x = upload(fx::shape{rows + 2, pitch}, values);
  const auto y = zeros(rows, columns);
  const auto sum = x(":-2"_s, "1:"_s) + x("2:"_s, ":-1"_s);
  CHECK(fx::explain(automatic, y, sum).launches.at(0).patches);
  fx::assign(automatic, y, sum);
  std::vector<int> expected;
  for (int r = 0; r < rows; ++r)
    for (int c = 0; c < columns; ++c)
      expected.push_back(values[r * pitch + c + 1] + values[(r + 2) * pitch + c]);
  CHECK(contents(y) == expected);
}

TEST_CASE("a thin transpose runs in patches, or is turned, whichever axis its fields are") {
  for (const int length : {64, 1001, 9000}) {
    constexpr int planes = 3, fields = 11;
    INFO("length: ", length);
    const auto values = random_values<std::int16_t>(std::int64_t{planes} * length * fields, 1000, 14);
    const auto apart = fx::transpose(upload(fx::shape{planes, length, fields}, values), 2, 0, 1)(_, "::-1"_s);
    std::vector<std::int16_t> expected;
    for (int field = 0; field < fields; ++field)
      for (int plane = planes - 1; plane >= 0; --plane)
        for (int k = 0; k < length; ++k) expected.push_back(values[(plane * length + k) * fields + field]);
    for (const std::string_view which : {"spaced", "turned"}) {
      if (which == "turned" && (is_jit || fx::detail::is_specialised)) continue;
      const auto y = zeros<std::int16_t>(fields, planes, length);
      const auto launch = fx::explain(forced(which), y, apart).launches.at(0);
      CHECK(launch.strategy == which);
      CHECK(launch.patches == (which == "spaced"));
      fx::assign(forced(which), y, apart);
      CHECK(contents(y) == expected);
    }
  }
}

TEST_CASE("a narrow target takes whole vectors beside a wide operand") {
  constexpr int rows = 9;
  for (const int columns : {64, 49}) {
    const auto wide = random_values<std::int64_t>(std::int64_t{rows} * columns, 1000, 15);
    const auto offsets = random_values<int>(rows, 1000, 16);
    const auto sum = upload(fx::shape{rows, columns}, wide) + upload(offsets)(_, newaxis);
    const auto y = zeros<std::int16_t>(rows, columns);
    CHECK(fx::explain(automatic, y, sum).launches.at(0).operands.at(0).width == 8);
    fx::assign(automatic, y, sum);
    std::vector<std::int16_t> expected(wide.size());
    for (int k = 0; k < rows * columns; ++k)
      expected[k] = static_cast<std::int16_t>(wide[k] + offsets[k / columns]);
    CHECK(contents(y) == expected);
  }
}

TEST_CASE("updates are merged in bins, stacks and warps without losing any") {
  check_accumulations<float>();
  check_accumulations<std::uint8_t>();
}

TEST_CASE("a stack merges only lanes that take part, and keeps planes apart") {
  // Five rows a plane, so stacks straddle planes; 9 is out of bounds and skipped.
  constexpr int planes = 3, bins = 2, count = 5, width = 19;
  const ints indices{1, 9, 1, 0, 1};
  const auto values = random_values<int>(std::int64_t{planes} * count * width, 1000, 11);
  ints expected(std::size_t{planes} * bins * width);
  for (int k = 0; k < planes * count * width; ++k) {
    const int bin = indices[k / width % count];
    if (bin < bins) expected[(k / (count * width) * bins + bin) * width + k % width] += values[k];
  }
  const auto index = upload(indices);
  const auto updates = upload(fx::shape{planes, count, width}, values);
  const auto result = zeros(planes, bins, width);
  const auto statement = [&](auto exec) { fx::add_at(exec, result(_, fx::or_skip(index)), updates); };
  CHECK(strategy_of(forced("stacked"), statement) == "stacked");
  statement(forced("stacked"));
  CHECK(contents(result) == expected);
}

TEST_CASE_TEMPLATE("a staged row is gathered from, aligned or not, forward or reversed", T, float,
                   std::int16_t) {
  for (const int length : {1024, 1023, 5, 7001, 13003}) {
    for (const int step : {1, -1, 2}) {
      constexpr int rows = 3;
      const int picks = step == 1 ? 9000 : 9001;  // odd rows take spaced lanes
      INFO("length ", length, ", step ", step);
      const auto values = random_values<T>(std::int64_t{rows} * length, 1000, 4);
      const int extent = (length + std::abs(step) - 1) / std::abs(step);
      const auto indices = random_values<int>(std::int64_t{rows} * picks, extent, 5);
      const auto source = upload(values);
      const auto index = upload(indices);
      const fx::array<T, 2, space> result(rows, picks);
      const auto statement = [&](auto exec) {
        const auto x = fx::view<T, 2, space>(source.data(), {rows, length})(_, slice(none, none, step));
        fx::assign(exec, result,
                   fx::take_along_axis(x, fx::view<int, 2, space>(index.data(), {rows, picks}), 1));
      };
      CHECK(strategy_of(forced("staged"), statement) == "staged");
      statement(forced("staged"));
      std::vector<T> expected(indices.size());
      for (int k = 0; k < rows * picks; ++k)
        expected[k] = values[k / picks * length + (step < 0 ? length - 1 : 0) + indices[k] * step];
      CHECK(contents(result) == expected);
    }
  }
}

TEST_CASE("bins scatter along an axis, and leave alone the places that no index names") {
  for (const int columns : {1, 8, 70}) {
    constexpr int planes = 3, rows = 500, written = 400;
    std::vector<int> indices(std::size_t{planes} * written * columns);
    const auto values = random_values<float>(static_cast<std::int64_t>(indices.size()), 1000, 6);
    std::vector<float> expected(std::size_t{planes} * rows * columns, -1);
    std::mt19937 generator(7);
    std::vector<int> order(rows);
    std::iota(order.begin(), order.end(), 0);
    for (int line = 0; line < planes * columns; ++line) {
      std::shuffle(order.begin(), order.end(), generator);
      for (int r = 0; r < written; ++r) {
        const int at = (line / columns * written + r) * columns + line % columns;
        indices[at] = order[r];
        expected[(line / columns * rows + order[r]) * columns + line % columns] = values[at];
      }
    }
    const auto index = upload(indices);
    const auto source = upload(values);
    const auto result = upload(std::vector<float>(expected.size(), -1));
    const auto statement = [&](auto exec) {
      fx::put_along_axis(exec, fx::view<float, 3, space>(result.data(), {planes, rows, columns}),
                         fx::view<int, 3, space>(index.data(), {planes, written, columns}),
                         fx::view<float, 3, space>(source.data(), {planes, written, columns}), 1);
    };
    CHECK(strategy_of(forced("bins"), statement) == "bins");
    statement(forced("bins"));
    CHECK(contents(result) == expected);
  }
}

TEST_CASE("bins beyond a block's usual shared memory") {
  for (const int bins : {13'000, 30'000}) {
    const auto indices = random_values<int>(100'003, bins, 12);
    ints expected(bins);
    for (const int bin : indices) ++expected[bin];
    const auto index = upload(indices);
    const auto counts = zeros(bins);
    const auto statement = [&](auto exec) { fx::add_at(exec, counts(index), 1); };
    CHECK(strategy_of(forced("bins"), statement) == "bins");
    statement(forced("bins"));
    CHECK(contents(counts) == expected);
  }
}

TEST_CASE("spans and spaced packs cover short and odd rows, at any alignment") {
  constexpr int rows = 41, guard = 9;
  for (const int columns : {2, 3, 7, 9, 301}) {
    for (const int lead : {0, 1, 5}) {
      INFO(columns, " columns, lead ", lead);
      const auto values = random_values<std::int16_t>(std::int64_t{rows} * columns, 1000, 13);
      std::vector<std::int16_t> expected(lead + values.size() + guard);
      for (int k = 0; k < rows * columns; ++k)
        expected[lead + k] = values[(rows - 1 - k / columns) * columns + k % columns];
      const auto x = upload(fx::shape{rows, columns}, values);
      for (const std::string_view which : {"spans", "spaced"}) {
        const auto whole = zeros<std::int16_t>(expected.size());
        const auto statement = [&](auto exec) {
          fx::assign(exec, fx::view<std::int16_t, 2, space>(whole.data() + lead, x.shape()), x("::-1"_s));
        };
        CHECK(strategy_of(forced(which), statement) == which);
        statement(forced(which));
        CHECK(contents(whole) == expected);
      }
    }
  }
}

template <class T>
void check_scattered_rows(int columns, int lead, std::string_view strategy) {
  INFO(columns, " columns of ", sizeof(T), " bytes");
  constexpr int rows = 301, slots = 303;
  const auto values = random_values<T>(std::int64_t{rows} * columns, 100, 14);
  std::vector<int> slot(rows);
  std::vector<T> expected(lead + std::size_t{slots} * columns + lead);
  for (int row = 0; row < rows; ++row) {
    slot[row] = row * 8 % slots;
    std::copy_n(&values[std::size_t{1} * row * columns], columns, &expected[lead + slot[row] * columns]);
  }
  const auto x = upload(fx::shape{rows, columns}, values);
  const auto index = upload(slot);
  const auto whole = zeros<T>(expected.size());
  const auto statement = [&](auto exec) {
    fx::assign(exec, fx::view<T, 2, space>(whole.data() + lead, {slots, columns})(index), x);
  };
  CHECK(strategy_of(automatic, statement) == strategy);
  statement(automatic);
  CHECK(contents(whole) == expected);
}

TEST_CASE("scattered odd rows get more packs than they fill, and write nothing beyond their ends") {
  for (const int columns : {193, 515}) check_scattered_rows<std::int8_t>(columns, 3, "spaced");
  for (const int columns : {49, 95, 97, 175, 257}) check_scattered_rows<std::int16_t>(columns, 3, "spaced");
  for (const int columns : {13, 25, 33, 49, 129}) check_scattered_rows<float>(columns, 3, "spaced");
  for (const int columns : {7, 9, 33, 65}) check_scattered_rows<double>(columns, 3, "spaced");
}

TEST_CASE("scattered rows of whole packs take a lead only if they are long") {
  for (const int columns : {32, 40, 156}) check_scattered_rows<float>(columns, 1, "spaced");
  check_scattered_rows<float>(160, 1, "rows");
  check_scattered_rows<float>(32, 0, "rows");
  check_scattered_rows<std::int16_t>(128, 1, "spaced");
}

TEST_CASE("a warp of a scatter takes whole short rows, and its idle threads write nothing") {
  for (const int columns : {3, 5, 11, 17, 27, 31}) check_scattered_rows<std::int16_t>(columns, 3, "flat");
  for (const int columns : {6, 10, 34, 62, 24, 72, 200})
    check_scattered_rows<std::int16_t>(columns, 0, "rows");
  for (const int columns : {3, 9}) check_scattered_rows<float>(columns, 0, "flat");
}

#ifndef __CUDACC__

TEST_CASE("the planner picks each strategy from shapes alone") {
  // Nothing runs, so the views need no memory, only addresses far apart.
  const auto floats = [](std::uintptr_t region, auto... extents) {
    return fx::host_view(reinterpret_cast<float*>(region << 40), extents...);
  };
  const auto ints = [](auto... extents) {
    return fx::host_view(reinterpret_cast<int*>(std::uintptr_t{9} << 40), extents...);
  };
  const auto launch = [](const auto& target, const auto& value) {
    return fx::explain(automatic, target, value).launches.at(0);
  };
  CHECK(launch(floats(1, 3000, 2000), fx::transpose(floats(2, 2000, 3000))).strategy == "tile");
  CHECK(launch(floats(1, 3, 2000), fx::transpose(floats(2, 2000, 3))).strategy != "tile");
  CHECK(launch(floats(1, 3, 2'000'000), fx::transpose(floats(2, 2'000'000, 3))).patches);
  CHECK(launch(floats(1, 19, 2'000'000), fx::transpose(floats(2, 2'000'000, 19))).strategy == "turned");
  CHECK(launch(floats(1, 27, 2'000'000), fx::transpose(floats(2, 2'000'000, 27))).strategy == "tile");
  CHECK(launch(floats(1, 9000, 19, 21), fx::swapaxes(floats(2, 9000, 21, 19), 1, 2)).strategy != "tile");
  CHECK(launch(floats(1, 9000, 8, 144), fx::swapaxes(floats(2, 9000, 144, 8), 1, 2)).strategy == "turned");
  CHECK(launch(floats(1, 9000, 3000), floats(2, 9000, 2000)(_, ints(3000))).strategy == "staged");
  CHECK(launch(floats(1, 900, 50257), floats(2, 900, 50257)(_, ints(50257))).strategy == "staged");
  CHECK(launch(floats(1, 90, 50257), floats(2, 90, 50257)(_, ints(50257))).strategy != "staged");
  CHECK(launch(floats(1, 9000, 3001), floats(2, 9000, 200)(_, ints(3001))).strategy != "staged");
  CHECK(launch(floats(1, 9000, 3000), floats(2, 9000, 90000)(_, ints(3000))).strategy == "lanes");
  CHECK(launch(floats(1, 200000, 512), floats(2, 40000, 512)(ints(200000))).strips > 1);
  // Every other row of this target starts within a sector.
  CHECK(launch(floats(1, 200000, 516), floats(2, 40000, 516)(ints(200000))).strips == 1);
  CHECK(launch(floats(1, 20000, 512), floats(2, 40000, 512)(ints(20000))).strips == 1);
  CHECK(launch(floats(1, 5000, 6000), floats(2, 6000, 6000)(ints(5000))).strips > 1);
  CHECK(launch(floats(1, 500, 6000), floats(2, 6000, 6000)(ints(500))).strips == 1);
  // Strips would cut the cache lines of a table that L2 mostly holds.
  CHECK(launch(floats(1, 900000, 72), floats(2, 110000, 72)(ints(900000))).strips == 1);
  CHECK(launch(floats(1, 900000, 96), floats(2, 110000, 96)(ints(900000))).strips > 1);
  // Only a row's next neighbours read it again.
  CHECK(launch(floats(1, 300, 700, 512), floats(2, 40000, 512)(ints(300))(_, newaxis)).strips == 1);
  CHECK(launch(floats(1, 20000, 1001), floats(2, 9000, 1001)(ints(20000))).strategy == "rows");
  CHECK(launch(floats(1, 20000, 101), floats(2, 9000, 101)(ints(20000))).strategy == "spaced");
  const auto symmetric = [&](int side) {
    const auto x = floats(2, 3000, side, side);
    return launch(floats(1, 3000, side, side), x + fx::swapaxes(x, 1, 2)).strategy;
  };
  CHECK(symmetric(64) != "tile");
  CHECK(symmetric(256) == "tile");
  const auto grid = floats(2, 3002, 5001);
  CHECK(launch(floats(1, 3000, 5000), grid(":-2"_s, "1:"_s) + grid("2:"_s, "1:"_s)).patches);
  CHECK_FALSE(launch(floats(1, 3002, 5000), grid(_, ":-1"_s) + grid(_, "1:"_s)).patches);
  const auto shifted = [&](int by) { return grid(":-2"_s, slice(by, by + 4992)); };
  const auto filtered = shifted(0) + shifted(1) + shifted(2);
  CHECK(launch(floats(1, 3000, 4992), filtered).strategy == "rows");
  CHECK(launch(floats(1, 3000, 4992), filtered + shifted(3) + shifted(4) + shifted(5)).strategy == "flat");
  CHECK(launch(floats(1, 3000, 4000), floats(2, 3000, 4000)(_, "::-1"_s)).strategy == "rows");
  CHECK(launch(floats(1, 3000, 4000), floats(2, 3000, 32000)(_, "::8"_s)).strategy == "flat");
  CHECK(launch(floats(1, 9000, 301), floats(2, 9000, 90000)(_, ints(301))).strategy == "spaced");
  CHECK(strategy_of(automatic, [&](auto exec) {
          fx::add_at(exec, floats(1, 500)(ints(1000000)), floats(2, 1000000));
        }) == "bins");
  CHECK(strategy_of(automatic, [&](auto exec) {
          fx::add_at(exec, floats(1, 500000)(ints(1000000)), floats(2, 1000000));
        }) == "flat");
  const auto row_sum_strategy = [&](int width) {
    return strategy_of(automatic, [&](auto exec) {
      fx::add_at(exec, floats(1, 50000, width)(ints(100000)), floats(2, 100000, width));
    });
  };
  CHECK(row_sum_strategy(7) == "flat");
  CHECK(row_sum_strategy(35) == "stacked");
  CHECK(row_sum_strategy(36) == "rows");
  CHECK(row_sum_strategy(100) == "stacked");
}

TEST_CASE("CPU threads share a scatter-add, and give the bits that one thread gives") {
  constexpr int bins = 50, count = 4000, width = 40;
  const auto indices = random_values<int>(count, bins, 8);
  auto values = random_values<float>(std::int64_t{count} * width, 1000, 9);
  for (float& value : values) value /= 7;
  std::vector<float> expected(std::size_t{bins} * width);
  for (int k = 0; k < count * width; ++k) expected[indices[k / width] * width + k % width] += values[k];
  std::vector<float> result(expected.size());
  const auto statement = [&](auto exec) {
    fx::add_at(exec, fx::host_view(result.data(), bins, width)(fx::view_of(indices)),
               fx::host_view(values.data(), count, width));
  };
#ifdef _OPENMP
  CHECK(fx::explain(fx::cpu{3}, statement).launches.at(0).threads == 3);
#endif
  statement(fx::cpu{3});
  CHECK(result == expected);
}

TEST_CASE("CPU threads lose no update when a mask hides the start of a row that is named twice") {
  constexpr int bins = 4, count = 20000, width = 64;
  const auto indices = random_values<int>(count, bins, 10);
  const fx::array<bool, 2, fx::host> mask(count, width);
  std::vector<int> expected(std::size_t{bins} * width);
  for (int k = 0; k < count * width; ++k) {
    mask.data()[k] = k % width != 0 || k / width % 2 == 0;
    expected[indices[k / width] * width + k % width] += mask.data()[k];
  }
  std::vector<int> result(expected.size());
  fx::add_at(fx::cpu{3}, fx::host_view(result.data(), bins, width)(fx::view_of(indices))(mask), 1);
  CHECK(result == expected);
}

#endif

TEST_CASE("rows of bytes that are aligned to half a vector are gathered in half packs") {
  constexpr int rows = 7;
  for (const int width : {8, 24, 1000}) {
    for (const int count : {1, 257, 700}) {
      INFO("width ", width, ", count ", count);
      const auto bytes = sequence<std::uint8_t>(std::int64_t{rows} * width);
      ints picks(count);
      std::vector<std::uint8_t> expected;
      for (int k = 0; k != count; ++k) {
        picks[k] = k * k % rows;
        expected.insert(expected.end(), bytes.begin() + picks[k] * width,
                        bytes.begin() + (picks[k] + 1) * width);
      }
      expected.resize(expected.size() + width);
      const auto out = zeros<std::uint8_t>(count + 1, width);
      const auto gathered = upload(fx::shape{rows, width}, bytes)(upload(picks));
      fx::assign(gpu_like_executor{}, out(":-1"_s), gathered);
      CHECK(contents(out) == expected);
      if (count == 1) continue;
      const auto launch = fx::explain(gpu_like_executor{}, out(":-1"_s), gathered).launches.at(0);
      CHECK(launch.strategy == "rows");
      CHECK(launch.operands.at(0).width == 8);
    }
  }
}

TEST_CASE("long narrow rows that are aligned to half a vector are scattered by such halves") {
  constexpr int rows = 9, width = 84;
  const auto table = zeros<std::int16_t>(rows, width), source = counting<std::int16_t>(rows, width);
  const auto target = table(upload(table_of<int64_t>(1, rows, [](int, int k) { return rows - 1 - k; })));
  fx::assign(automatic, target, source);
  CHECK(contents(table) ==
        table_of<std::int16_t>(rows, width, [](int i, int j) { return (rows - 1 - i) * width + j; }));
  CHECK(fx::explain(automatic, target, source).launches.at(0).operands.at(0).width == 4);
}

TEST_CASE_TEMPLATE("narrow rows that are aligned to a word are scattered by words", T, std::uint8_t,
                   std::int16_t) {
  constexpr int rows = 701, word = 4 / sizeof(T);
  for (const int width : {3 * word, 27 * word, 53 * word + 1}) {
    for (const int count : {2, 257, 700}) {
      INFO("width ", width, ", count ", count);
      const auto values = random_values<T>(std::int64_t{count} * width, 100, 4);
      ints slots(count);
      std::vector<T> expected(std::size_t{rows} * width);
      for (int k = 0; k != count; ++k) {
        slots[k] = k * 97 % rows;
        std::copy_n(values.begin() + k * width, width, expected.begin() + slots[k] * width);
      }
      const auto table = zeros<T>(rows, width), source = upload(fx::shape{count, width}, values);
      const auto target = table(upload(slots));
      fx::assign(automatic, target, source);
      CHECK(contents(table) == expected);
      const auto launch = fx::explain(automatic, target, source).launches.at(0);
      CHECK((launch.strategy == "rows" && launch.operands.at(0).width == word) == (width % word == 0));
    }
  }
}

}  // namespace strategies_test
