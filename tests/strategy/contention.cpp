// Statements whose threads meet, at sizes where many blocks run at once. One block alone hides a race.
#include <algorithm>
#include <cmath>
#include <cstdint>
#include <cstring>

#include "support/accumulation_checks.hpp"
#include "support/ordering.hpp"

namespace contention_test {
namespace {

// The emulated GPU runs one thread at a time, so the host gains nothing from millions.
#ifdef __CUDACC__
constexpr int many = 1 << 22;
#else
constexpr int many = 1 << 13;
#endif

/// Compares bytes, since a loop over millions of elements is slow without optimisation.
template <class T, int Rank>
bool holds(const fx::array<T, Rank, space>& whole, const std::vector<T>& expected) {
  const std::vector<T> found = contents(whole);
  return found.size() == expected.size() &&
         std::memcmp(found.data(), expected.data(), found.size() * sizeof(T)) == 0;
}

/// Updates three rows out of five, in runs and at random, with `value_at(position, number of rows)`.
template <class T, class At, class Combined, class Value>
void check_hot_rows(const At& at, const Combined& combined, const Value& value_at) {
  for (const int width : {8, 16, 24, 1000}) {
    CAPTURE(width);
    // Compare-and-swap takes time quadratic in the threads that meet.
    const int count = std::min(many / 16 / width + 20, 1200);
    const ints rows =
        tabulated(count, [](int k) { return k % 64 < 40 ? 4 : scrambled<std::uint8_t>(k) % 3 * 2; });
    const auto values = tabulated(count * width, [&](int k) { return static_cast<T>(value_at(k, count)); });
    const auto before = tabulated(5 * width, [](int k) { return static_cast<T>(k % 2 * 16 + 1); });
    const auto expected =
        applied_in_order(before, rows, values, [&](T a, T b) { return static_cast<T>(combined(a, b)); });
    const auto index = upload(rows);
    const auto updates = upload(fx::shape{count, width}, values);
    for_each_atomic_path([&](const auto& exec) {
      const auto target = upload(fx::shape{5, width}, before);
      at(exec, target(index), updates);
      CHECK(contents(target) == expected);
    });
  }
}

}  // namespace

TEST_CASE("the value, the index or the mask overlaps the target") {
  const ints forwards = sequence(many);
  const ints turned = tabulated(many, [](int k) { return (k + many / 2 + 1) % many; });
  const ints twice_turned = tabulated(many, [](int k) { return (k + 2) % many; });
  const ints turned_back = tabulated(many, [](int k) { return (k + many / 2 - 1) % many; });
  const ints neighbours = tabulated(many, [](int k) { return k == 0 ? 0 : 2 * k - 1; });
  const ints first_two_cleared = tabulated(many, [](int k) { return k < 2 ? 0 : k; });
  const auto p = upload(turned);
  const auto x = upload(forwards);
  const auto check = [&](const ints& before, const ints& after, const auto& statement) {
    for_each_executor([&](const auto& exec) {
      copy_bytes(x.data(), before.data(), many * sizeof(int));
      statement(exec);
      CHECK(holds(x, after));
    });
  };
  check(forwards, turned, [&](const auto& exec) { fx::assign(exec, x, x(p)); });
  check(forwards, turned_back, [&](const auto& exec) { fx::assign(exec, x(p), x); });
  check(turned, twice_turned, [&](const auto& exec) { fx::assign(exec, x, x(x)); });
  check(turned, forwards, [&](const auto& exec) { fx::assign(exec, x(x), p); });
  check(forwards, neighbours, [&](const auto& exec) { fx::update(exec, x("1:"_s), x(":-1"_s), fx::plus{}); });
  check(forwards, neighbours,
        [&](const auto& exec) { fx::add_at(exec, x(upload(sequence(many - 1, 1))), x(":-1"_s)); });
  check(forwards, first_two_cleared,
        [&](const auto& exec) { fx::assign(exec, x("1:"_s)(x(":-1"_s) < 1), 0); });
}

TEST_CASE("with duplicates, += adds once, add_at adds each time, and some writer wins") {
  constexpr int slots = 512;
  const auto i = upload(tabulated(many, [](int k) { return k % slots - k / slots % 2 * slots; }));
  const auto numbers = counting(many);
  const auto one = array_of({1});
  const auto check = [&](const auto& exec, bool last_wins) {
    const auto a = zeros(slots);
    fx::update(exec, a(i), one, fx::plus{});
    CHECK(contents(a) == ints(slots, 1));
    fx::add_at(exec, a(i), one);
    CHECK(contents(a) == ints(slots, 1 + many / slots));
    fx::assign(exec, a(i), numbers);
    const ints winners = contents(a);
    CHECK(tabulated(slots, [&](int k) { return winners[k] % slots; }) == sequence(slots));
    if (last_wins) CHECK(winners == sequence(slots, many - slots));
  };
  for_each_executor([&](const auto& exec) { check(exec, false); });
  check(gpu_like_executor{}.deterministic(), true);
}

TEST_CASE("a float sum over sorted, interleaved and distinct indices") {
  const auto one = array_of({1.0F});
  for (const ints& slots : {tabulated(many, [](int k) { return k / (many / 4); }),
                            tabulated(many, [](int k) { return k % 4; }), sequence(many)}) {
    const int count = slots.back() + 1;
    const floats expected(count, static_cast<float>(many) / static_cast<float>(count));
    const auto i = upload(slots);
    const auto check = [&](const auto& exec) {
      const auto h = zeros<float>(count);
      fx::add_at(exec, h(i), one);
      CHECK(holds(h, expected));
    };
    for_each_executor(check);
    check(gpu_like_executor{}.deterministic());
  }
}

TEST_CASE("a maximum keeps NaN and the sign of zero, however many updates meet") {
  const ints slots{0, 0, 1, 2, 3, 3};
  const floats values{NAN, 4, 4, -0.0F, -7, -3};
  for (const int count : {6, many / 64}) {
    const auto i = upload(tabulated(count, [&](int k) { return slots[k % 6]; }));
    const auto updates = upload(tabulated(count, [&](int k) { return values[k % 6]; }));
    const auto check = [&](const auto& exec) {
      const auto a = array_of<float>({1, NAN, -5, -INFINITY});
      fx::maximum_at(exec, a(i), updates);
      std::string after;
      for (const float value : contents(a)) after += spelled(value) + " ";
      CHECK(after == "nan nan -0.000000 -3.000000 ");
    };
    for_each_executor(check);
    for_each_ordering(check);
  }
}

TEST_CASE_TEMPLATE("hot rows of narrow integers", T, std::int8_t, std::uint8_t, std::int16_t) {
  check_hot_rows<T>(AT(add), wrapping_sum, [](int k, int) { return scrambled<T>(k); });
  // Odd factors never stick at zero, and few set bits do not hide a lost one.
  check_hot_rows<T>(AT(multiply), wrapping_product, [](int k, int) { return scrambled<T>(k) | 1; });
  check_hot_rows<T>(
      AT(or), [](T a, T b) { return a | b; },
      [](int k, int count) {
        return scrambled<std::uint32_t>(k) % count < 6 ? 1 << k / 7 % (8 * sizeof(T)) : 0;
      });
}

}  // namespace contention_test
