// Stencils under `flat`, whose interior skips the borders' tests, against plain loops.
#include <algorithm>
#include <fancy/core.hpp>

#include "properties/dice.hpp"
#include "support/harness.hpp"

namespace interior_test {
namespace {

int number(int64_t i, int64_t j, int64_t k) {
  return static_cast<int>((i * 31 + j * j * 7 + k * k * 3) % 23);
}

std::vector<int> volume_of(const fx::shape<3>& extents, const auto& element) {
  return table_of<int>(extents[0] * extents[1], extents[2],
                       [&](int row, int k) { return element(row / extents[1], row % extents[1], k); });
}

auto launch_of(const auto& exec, const auto& value) {
  return fx::explain(exec, [&](auto dry) { fx::eval(dry, value); }).launches.at(0);
}

void check_rounds(const auto& value, const std::vector<int>& expected) {
  for (const int rounds : {1, 3}) {
    CAPTURE(rounds);
    const auto exec = gpu_like_executor{}.forcing({.strategy = "flat", .trips = rounds});
    CHECK(launch_of(exec, value).interior);
    CHECK(values_of(exec, value) == expected);
  }
}

/// Lanes run along another axis in each, and the last has no interior.
constexpr fx::shape<3> shapes[] = {{40, 7, 101}, {3, 130, 70}, {1, 2, 5000}, {5, 3, 2}};

// Specialised bodies have no code for this.
TEST_SUITE_BEGIN("interior" * doctest::skip(fx::detail::is_specialised));

TEST_CASE("rolls of rolls are right in the interior and around it") {
  for (const auto& extents : shapes) {
    CAPTURE(extents);
    const auto x = upload(extents, volume_of(extents, number));
    const auto at = [&](int i, int j, int k) {
      return number(modulo(i, extents[0]), modulo(j, extents[1]), modulo(k, extents[2]));
    };
    const auto pairs = x + 2 * fx::roll(x, 1, 2) + 3 * fx::roll(fx::flip(x), -2, 1);
    const auto pair = [&](int i, int j, int k) {
      return at(i, j, k) + 2 * at(i, j, k - 1) + 3 * at(-1 - i, -3 - j, -1 - k);
    };
    check_rounds(pairs, volume_of(extents, pair));
    // So many leaves that the items around the interior find their place again in each round.
    check_rounds(fx::roll(pairs, 1, 0) - fx::roll(pairs, -3, 2) +
                     (fx::roll(pairs, 1, 1) ^ fx::flip(pairs, 2)) * fx::roll(pairs, -1, 0),
                 volume_of(extents, [&](int i, int j, int k) {
                   return pair(i - 1, j, k) - pair(i, j, k + 3) +
                          (pair(i, j - 1, k) ^ pair(i, j, -1 - k)) * pair(i + 1, j, k);
                 }));
  }
}

TEST_CASE("so are random shifts of random volumes") {
  for (int seed = 0; seed < trial_count(40); ++seed) {
    CAPTURE(seed);
    dice drawn(seed);
    fx::shape<3> extents{drawn.between(1, 5), drawn.between(1, 40), drawn.between(1, 300)};
    drawn.shuffle(&extents[0], 3);
    int64_t shifts[3];
    for (int d = 0; d < 3; ++d) shifts[d] = drawn.between(-2, 2) * (drawn.one_in(4) ? extents[d] / 3 : 1);
    const auto x = upload(extents, volume_of(extents, number));
    const auto at = [&](int64_t i, int64_t j, int64_t k) {
      return number(modulo(i, extents[0]), modulo(j, extents[1]), modulo(k, extents[2]));
    };
    check_rounds(fx::roll(x, shifts[0], 0) - fx::roll(fx::flip(x), shifts[1], 1) * fx::roll(x, shifts[2], 2),
                 volume_of(extents, [&](int i, int j, int k) {
                   return at(i - shifts[0], j, k) -
                          at(-1 - i, shifts[1] - 1 - j, -1 - k) * at(i, j, k - shifts[2]);
                 }));
  }
}

TEST_CASE("so are reversed and strided parts of a padded array, and its windows") {
  for (const auto& extents : shapes) {
    CAPTURE(extents);
    const auto x = upload(extents, volume_of(extents, number));
    const auto filled = [&](int64_t i, int64_t j, int64_t k) {
      return j < 0 || j >= extents[1] || k < 0 || k >= extents[2] ? -9 : number(i, j, k);
    };
    const auto padded = fx::pad(x, {{0, 0}, {1, 1}, {3, 2}}, fx::pad_mode::constant, -9);
    const int64_t last = extents[2] + 4, half = (extents[2] + 1) / 2;
    const auto evens = padded(_, slice(2, none), slice(0, 2 * half, 2));
    const auto backwards = padded(_, slice(-2), slice(last, last - half, -1));
    check_rounds(evens - 2 * backwards + x(ellipsis, slice(half)),
                 volume_of({extents[0], extents[1], half}, [&](int i, int j, int k) {
                   return filled(i, j + 1, 2 * k - 3) - 2 * filled(i, j - 1, last - k - 3) + number(i, j, k);
                 }));
    const auto windows = fx::sliding_window_view(padded(_, slice(1, -1)), 6, 2);
    check_rounds(windows - 2 * fx::flip(windows, 3) + x(ellipsis, newaxis),
                 volume_of({extents[0], extents[1], 6 * extents[2]}, [&](int i, int j, int k) {
                   return filled(i, j, k / 6 + k % 6 - 3) - 2 * filled(i, j, k / 6 - k % 6 + 2) +
                          number(i, j, k / 6);
                 }));
  }
}

TEST_CASE("short rows and small planes are corrected once for all of a thread's lanes") {
  const fx::shape extents{6000, 5, 9};
  const auto x = upload(extents, volume_of(extents, number));
  const auto turned = fx::roll(x, 1, 2) * fx::roll(x, -1, 1) - x;
  const auto turn = [&](int i, int j, int k) {
    return number(i, j, modulo(k - 1, 9)) * number(i, modulo(j + 1, 5), k) - number(i, j, k);
  };
  const auto value = fx::roll(turned, -1, 2) + fx::roll(x, 1, 0);
  CHECK(launch_of(gpu_like_executor{}, value).interior);
  check_rounds(value, volume_of(extents, [&](int i, int j, int k) {
                 return turn(i, j, modulo(k + 1, 9)) + number(modulo(i - 1, 6000), j, k);
               }));

  const auto narrow = fx::eval(fx::astype<std::int16_t>(x));
  const auto padded = [&](fx::pad_mode mode) { return fx::pad(narrow, {{0, 0}, {2, 2}, {3, 3}}, mode); };
  const auto reflected = [](int position, int last) { return last - std::abs(last - std::abs(position)); };
  CHECK(launch_of(gpu_like_executor{}, padded(fx::pad_mode::reflect)).interior);
  CHECK_FALSE(launch_of(gpu_like_executor{}, padded(fx::pad_mode::constant)).interior);
  const auto expected = volume_of({6000, 9, 15}, [&](int i, int j, int k) {
    return number(i, reflected(j - 2, 4), reflected(k - 3, 8));
  });
  CHECK(std::ranges::equal(values_of(gpu_like_executor{}, padded(fx::pad_mode::reflect)), expected));
}

TEST_CASE(
    "a large stencil has an interior, unless few warps would lie in it, or all its shifts keep vectors") {
  const auto has_interior = [](int64_t rows, int64_t columns, int shift, fx::detail::tuning forced = {}) {
    const auto x = zeros<float>(rows, columns);
    return launch_of(gpu_like_executor{}.forcing(forced),
                     x + fx::roll(x, 1, 0) + fx::roll(x, shift, 1) + fx::roll(x, -shift, 1))
        .interior;
  };
  CHECK(has_interior(2000, 1001, 1));
  CHECK(has_interior(2000, 1024, 1));
  CHECK_FALSE(has_interior(2000, 1024, 4));
  CHECK(has_interior(2000, 1001, 480));
  CHECK(has_interior(700000, 3, 1));
  CHECK_FALSE(has_interior(3, 700000, 300001));
  CHECK_FALSE(has_interior(2000, 1001, 1, {.unstraightened = true}));
}

TEST_CASE("a stencil over large planes is right") {
  const fx::shape extents{3, 700, 1003};
  const auto x = upload(extents, volume_of(extents, number));
  const auto value = fx::roll(x, 1, 1) + fx::roll(x, -1, 1) - x * fx::roll(x, 1, 2);
  CHECK(launch_of(gpu_like_executor{}, value).interior);
  CHECK(values_of(gpu_like_executor{}, value) == volume_of(extents, [&](int i, int j, int k) {
          return number(i, modulo(j - 1, extents[1]), k) + number(i, modulo(j + 1, extents[1]), k) -
                 number(i, j, k) * number(i, j, modulo(k - 1, extents[2]));
        }));
}

TEST_SUITE_END();

}  // namespace
}  // namespace interior_test
