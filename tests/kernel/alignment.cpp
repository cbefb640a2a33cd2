// Vector accesses must respect each operand's own base address and row pitch.
#include <cstddef>
#include <cstdint>

#include "support/harness.hpp"

namespace alignment_test {
namespace {

constexpr int widest_access = 16;

/// Where the rows of an operand lie in its buffer, in elements.
struct placement {
  int offset;
  int pitch;

  [[nodiscard]] std::size_t at(int row, int column) const { return offset + row * pitch + column; }
};

template <class T>
auto rows_in(const fx::array<T, 1, space>& buffer, placement where, int rows, int width) {
  const fx::shape extents{rows, width};
  const fx::strides steps{where.pitch, 1};
#ifdef __CUDACC__
  return fx::device_view(buffer.data() + where.offset, extents, steps);
#else
  return fx::host_view(buffer.data() + where.offset, extents, steps);
#endif
}

/// Buffers end with their last element, so that a sanitizer sees any access past it.
template <class T>
void check_row_gather(placement to, placement from, int width) {
  INFO("width ", width, ", to ", to.offset, " pitch ", to.pitch, ", from ", from.offset, " pitch ",
       from.pitch);
  const ints picks{2, 0, 1};
  const auto source = sequence<T>(static_cast<std::int64_t>(from.at(2, width)), 1);
  std::vector<T> expected(to.at(2, width));
  for (int row = 0; row != 3; ++row) {
    for (int column = 0; column != width; ++column) {
      expected[to.at(row, column)] = source[from.at(picks[row], column)];
    }
  }
  const auto in = upload(source);
  const auto i = upload(picks);
  for_each_executor([&](const auto& exec) {
    const auto out = upload(std::vector<T>(expected.size()));
    fx::assign(exec, rows_in(out, to, 3, width), rows_in(in, from, 3, width)(i));
    CHECK(contents(out) == expected);
  });
}

}  // namespace

TEST_CASE_TEMPLATE("rows at every offset and pitch", T, std::uint8_t, float) {
  for (const int width : {4, 32, 37}) {
    const placement aligned{0, 48};
    for (int skew = 0; skew != widest_access; ++skew) {
      for (const placement awkward : {placement{skew, 48}, placement{0, 48 + skew}, placement{skew, width}}) {
        check_row_gather<T>(awkward, aligned, width);
        check_row_gather<T>(aligned, awkward, width);
      }
    }
  }
}

TEST_CASE("a copy between any two byte offsets leaves its neighbours alone") {
  constexpr int length = 67;
  const auto source = counting<std::uint8_t>(length + widest_access);
  for (int to = 0; to != widest_access; ++to) {
    for (int from = 0; from != widest_access; ++from) {
      INFO("to ", to, ", from ", from);
      std::vector<std::uint8_t> expected(length + widest_access);
      for (int k = 0; k != length; ++k) {
        expected[to + k] = static_cast<std::uint8_t>(from + k);
      }
      for_each_executor([&](const auto& exec) {
        const auto out = zeros<std::uint8_t>(length + widest_access);
        fx::assign(exec, out(slice(to, to + length)), source(slice(from, from + length)));
        CHECK(contents(out) == expected);
      });
    }
  }
}

TEST_CASE("an index array at every offset") {
  constexpr int length = 64;
  const auto table = upload(sequence<float>(length + widest_access, 100));
  const auto indices = counting(length + widest_access);
  for (int offset = 0; offset != widest_access; ++offset) {
    CAPTURE(offset);
    for_each_executor([&](const auto& exec) {
      CHECK(values_of(exec, table(indices(slice(offset, offset + length)))) ==
            sequence<float>(length, 100 + offset));
    });
  }
}

TEST_CASE("add_at into rows at every offset and pitch") {
  constexpr int width = 8;
  const auto i = array_of({1, 1});
  const auto ones = upload(floats(width, 1));
  for (int offset = 0; offset != 4; ++offset) {
    for (int pitch = width; pitch != width + 4; ++pitch) {
      INFO("offset ", offset, ", pitch ", pitch);
      const placement where{offset, pitch};
      floats expected(where.at(1, width));
      for (int column = 0; column != width; ++column) expected[where.at(1, column)] = 2;
      for_each_executor([&](const auto& exec) {
        const auto out = upload(floats(expected.size()));
        fx::add_at(exec, rows_in(out, where, 2, width)(i), ones);
        CHECK(contents(out) == expected);
      });
    }
  }
}

TEST_CASE("rows that an index or a border moves to the start of their source, into an unaligned target") {
  constexpr int rows = 3, width = 40, pitch = 44;
  const auto table = upload(fx::shape{rows, width}, sequence<float>(rows * width, 1));
  const auto order = array_of({2, 0, 1});
  const auto check = [&](const auto& value, const auto& source_row) {
    for (int offset = 1; offset != 4; ++offset) {
      CAPTURE(offset);
      const placement where{offset, pitch};
      floats expected(where.at(rows, 0));
      for (int k = 0; k != rows * width; ++k)
        expected[where.at(k / width, k % width)] =
            static_cast<float>(source_row(k / width) * width + k % width + 1);
      for_each_executor([&](const auto& exec) {
        const auto assigned = upload(floats(expected.size())), added = upload(floats(expected.size()));
        fx::assign(exec, rows_in(assigned, where, rows, width), value);
        CHECK(contents(assigned) == expected);
        fx::add_at(exec, rows_in(added, where, rows, width)(fx::arange(rows)), value);
        CHECK(contents(added) == expected);
      });
    }
  };
  check(fx::flip(table, 0)(order), [](int row) { return rows - 1 - (row + 2) % rows; });
  check(fx::roll(table, -1, 0), [](int row) { return (row + 1) % rows; });
  check(fx::roll(table(order), -1, 0), [](int row) { return row; });
  check(fx::roll(fx::roll(table(order), 1, 0), 1, 0), [](int row) { return row; });
}

}  // namespace alignment_test
