// Where atomic updates go wrong: NaN, signed zeros, infinities, and elements narrower than a word.
#include "support/accumulation_checks.hpp"

TEST_CASE("NaN propagates from either side, and zeros and infinities order as numbers") {
  check_special_values<float>(AT(maximum), greatest, false);
  check_special_values<float>(AT(minimum), least, false);
}

TEST_CASE("a byte wraps without carrying into its neighbour") {
  for_each_executor([](const auto& exec) {
    const auto bytes = array_of<std::uint8_t>({250, 1, 2, 255, 4, 5, 6, 7});
    fx::add_at(exec, bytes(array_of({0, 0, 3})), array_of<std::uint8_t>({5}));
    CHECK(contents(bytes) == std::vector<std::uint8_t>{4, 1, 2, 4, 4, 5, 6, 7});
  });
}

TEST_CASE("bytes that share a word are updated at once") {
  constexpr int count = 8;
  ints slots;
  std::vector<std::uint8_t> expected(count);
  for (int k = 0; k != 4000; ++k) {
    slots.push_back(k * k % 11 % count);
    expected[slots.back()] += 3;
  }
  for_each_executor([&](const auto& exec) {
    const auto bytes = zeros<std::uint8_t>(count);
    fx::add_at(exec, bytes(upload(slots)), array_of<std::uint8_t>({3}));
    CHECK(contents(bytes) == expected);
  });
}

TEST_CASE("byte updates stay inside an allocation that ends within a word") {
  check_sums_in_exact_memory<std::uint8_t>(100, 200, 44);
}
