// Lanes that run along another axis than the threads do, and spans that make trips. Either reaches over the
// ends of axes, so every target has a margin that must stay as it was.
#include <cstdint>
#include <vector>

#include "support/harness.hpp"

namespace layers_test {
namespace {

template <class Statement>
void run_as(const fx::detail::tuning& forced, const Statement& statement) {
  const auto exec = gpu_like_executor{}.forcing(forced);
  CHECK(fx::explain(exec, statement).launches.at(0).strategy == forced.strategy);
  statement(exec);
}

/// An array one larger than `inner` on each axis, which holds `element(p, r, c)` within it and 0 beyond.
template <class T, class Element>
std::vector<T> with_margin(const fx::shape<3>& inner, const Element& element) {
  std::vector<T> values;
  for (int p = 0; p <= inner[0]; ++p)
    for (int r = 0; r <= inner[1]; ++r)
      for (int c = 0; c <= inner[2]; ++c)
        values.push_back(p < inner[0] && r < inner[1] && c < inner[2] ? static_cast<T>(element(p, r, c)) : 0);
  return values;
}

// Each axis in turn is the one that fills its packs best, with a remainder and without.
const fx::shape<3> shapes[] = {{64, 9, 9},   {31, 13, 11}, {5, 72, 33},  {2, 2001, 3},
                               {3, 3, 1027}, {2, 5, 2048}, {1, 1, 5000}, {7, 2, 1}};

template <class T>
void check_flat() {
  for (const fx::shape<3>& shape : shapes) {
    INFO(shape);
    const auto x = counting<T>(shape[0], shape[1], shape[2]);
    const auto expected = with_margin<T>(
        shape, [&](int p, int r, int c) { return (p * shape[1] + shape[1] - 1 - r) * shape[2] + c; });
    for (const int trips : {1, 3}) {
      const auto y = zeros<T>(shape[0] + 1, shape[1] + 1, shape[2] + 1);
      run_as({.strategy = "flat", .trips = trips},
             [&](auto exec) { fx::assign(exec, y(":-1"_s, ":-1"_s, ":-1"_s), x(_, "::-1"_s)); });
      CHECK(contents(y) == expected);
    }
  }
}

}  // namespace

TEST_CASE("the lanes of flat cover each element once, along whichever axis they run") {
  check_flat<std::uint8_t>();
  check_flat<int>();
}

TEST_CASE("the lanes of flat meet borders along their own axis and across it, in every round") {
  for (const fx::shape<3>& shape : shapes) {
    INFO(shape);
    const auto x = counting(shape[0], shape[1], shape[2]);
    const auto padded = fx::pad(x, {{1, 0}, {0, 2}, {1, 0}}, fx::pad_mode::constant, 7);
    const auto value =
        fx::roll(fx::roll(x, 1, 0), -2, 1) + 3 * fx::roll(x, 5, 2) - padded(":-1"_s, "2:"_s, ":-1"_s);
    const auto at = [&](int p, int r, int c) {
      return (modulo(p, shape[0]) * shape[1] + modulo(r, shape[1])) * shape[2] + modulo(c, shape[2]);
    };
    const auto expected = with_margin<int>(shape, [&](int p, int r, int c) {
      const bool is_fill = p == 0 || r + 2 >= shape[1] || c == 0;
      return at(p - 1, r + 2, c) + 3 * at(p, r, c - 5) - (is_fill ? 7 : at(p - 1, r + 2, c - 1));
    });
    for (const int rounds : {1, 2, 5}) {
      const auto y = zeros(shape[0] + 1, shape[1] + 1, shape[2] + 1);
      run_as({.strategy = "flat", .trips = rounds},
             [&](auto exec) { fx::assign(exec, y(":-1"_s, ":-1"_s, ":-1"_s), value); });
      CHECK(contents(y) == expected);
    }
  }
}

TEST_CASE("lanes along another axis share the indices of their columns, and each column is checked") {
  constexpr int length = 50;
  for (const fx::shape<3>& shape : shapes) {
    if (shape[0] == 1) continue;
    INFO(shape);
    const auto x = counting(shape[0], shape[1], length);
    ints picks(shape[2]);
    for (int c = 0; c < shape[2]; ++c) picks[c] = c * 7 % (2 * length) - length;
    const auto expected = with_margin<int>(
        shape, [&](int p, int r, int c) { return (p * shape[1] + r) * length + c * 7 % length; });
    for (const std::string_view strategy : {"spaced", "flat"}) {
      const auto y = zeros(shape[0] + 1, shape[1] + 1, shape[2] + 1);
      const auto gather_by = [&](const ints& columns) {
        run_as({.strategy = strategy}, [&, index = upload(columns)](auto exec) {
          fx::assign(exec, y(":-1"_s, ":-1"_s, ":-1"_s), x(_, _, index));
        });
      };
      gather_by(picks);
      CHECK(contents(y) == expected);
      ints with_bad = picks;
      with_bad.back() = length;
      CHECK(index_error_of([&] { gather_by(with_bad); }) == bad_index(length, 2, length));
    }
  }
}

TEST_CASE("a span makes trips although its first and last packs are short") {
  constexpr int columns = 3, margin = 9;
  for (const int rows : {2048, 3001}) {
    const auto x = counting<std::int16_t>(rows, columns);
    for (const int lead : {0, 1, 7}) {
      INFO(rows, " rows, lead ", lead);
      std::vector<std::int16_t> expected(lead + rows * columns + margin);
      for (int k = 0; k < rows * columns; ++k)
        expected[lead + k] = static_cast<std::int16_t>((rows - 1 - k / columns) * columns + k % columns);
      for (const int trips : {2, 4}) {
        const auto whole = zeros<std::int16_t>(expected.size());
        run_as({.strategy = "spans", .trips = trips}, [&](auto exec) {
          fx::assign(exec, fx::view<std::int16_t, 2, space>(whole.data() + lead, x.shape()), x("::-1"_s));
        });
        CHECK(contents(whole) == expected);
      }
    }
  }
}

}  // namespace layers_test
