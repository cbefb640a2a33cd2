// Elements of every size. Other tests cover int, float and single bytes.
#include <cstdint>

#include "support/element_checks.hpp"

#ifndef __CUDACC__
#include <complex>
#endif

namespace element_types_test {
namespace {

/// Its size is no power of two.
struct colour {
  std::uint8_t red, green, blue;
  bool operator==(const colour&) const = default;
};

/// Wider than any vector access.
struct particle {
  double x, y, z;
  bool operator==(const particle&) const = default;
};

/// Its size is a power of two, but its address may be odd.
struct loose_word {
  std::uint8_t red, green, blue, alpha;
};

struct brightness {
  template <class Pixel>
  HOST_DEVICE float operator()(const Pixel& pixel) const {
    return static_cast<float>(pixel.red + 2 * pixel.green + 4 * pixel.blue);
  }
};

}  // namespace

TEST_CASE("any trivially copyable struct is moved") {
  check_row_moves(
      [](int k) { return colour{static_cast<std::uint8_t>(k), 7, static_cast<std::uint8_t>(255 - k)}; });
  check_row_moves([](int k) { return particle{k + 0.25, k + 0.5, k + 0.75}; });
}

TEST_CASE_TEMPLATE("a table of structs at an odd address is gathered from and mapped", T, colour,
                   loose_word) {
  constexpr int entries = 50, size = sizeof(T);
  const auto bytes = counting<std::uint8_t>(1 + entries * size);
  const fx::view<const T, 1, space> table(reinterpret_cast<const T*>(bytes.data() + 1), fx::shape{entries});
  ints picks;
  floats expected;
  for (int k = 0; k != 3001; ++k) {
    picks.push_back(k * 7 % entries);
    expected.push_back(static_cast<float>(7 * (1 + picks.back() * size) + 10));
  }
  const auto mapped = fx::map(brightness{}, table(upload(picks)));
  for_each_executor([&](const auto& exec) { CHECK(values_of(exec, mapped) == expected); });
}

TEST_CASE("64-bit integers keep every bit") {
  check_row_moves([](int k) { return ~std::uint64_t{0} - static_cast<std::uint64_t>(k); });
}

TEST_CASE_TEMPLATE("add_at", T, std::int8_t, std::uint16_t, std::int64_t, double) {
  check_row_sums([](int k) { return static_cast<T>(k); });
}

TEST_CASE("adding booleans is a logical or") {
  for_each_executor([](const auto& exec) {
    const auto flags = array_of({false, false, true, false});
    fx::add_at(exec, flags(array_of({1, 1, 2, 3})), array_of({true, true, true, false}));
    CHECK(contents(flags) == std::vector<bool>{false, true, true, false});
  });
}

#ifndef __CUDACC__
TEST_CASE("std::complex") {
  using complex = std::complex<double>;
  check_row_sums([](int k) { return complex(k, -k); });
  const auto z = array_of({complex(1, 2), complex(3, -4)});
  CHECK(values_of(z * z("::-1"_s) + 1) == std::vector{complex(12, 2), complex(12, 2)});
}
#endif

}  // namespace element_types_test
