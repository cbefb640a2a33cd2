// Rearrangements name each position once, but positions of a view may be one place. Results are NumPy's.
#include <fancy/prepare.hpp>

#include "support/ordering.hpp"

namespace shared_places_test {
namespace {

constexpr int copies = 20'000;
constexpr int width = 64;

/// Calls `check(target, storage)` with `copies` copies of one row, seen in several ways.
template <class Check>
void for_each_target(const Check& check) {
  const auto on_zeros = [&](const char* name, const auto& rearranged) {
    INFO(std::string(name));
    const auto storage = zeros(width);
    check(rearranged(fx::view<int, 2, space>(storage.data(), {copies, width}, {0, 1})), storage);
  };
  on_zeros("ravel", [](auto v) { return fx::ravel(v); });
  on_zeros("roll", [](auto v) { return fx::roll(v, 3, 0); });
  const auto all_rows = upload(sequence(copies));
  on_zeros("assume_unique", [&](auto v) { return v(fx::assume_unique(all_rows)); });
}

}  // namespace

TEST_CASE("an accumulation reaches a shared place once for each position") {
  for_each_target([](const auto& target, const auto& storage) {
    int total = 0;
    const auto add_on = [&](const auto& exec) {
      fx::add_at(exec, target, 1);
      CHECK(contents(storage) == ints(width, total += copies));
    };
    add_on(plain_executor{});
    for_each_ordering(add_on);
  });
}

TEST_CASE("a compound assignment updates a shared place once") {
  for_each_target([](const auto& target, const auto& storage) {
    fx::update(target, 1, fx::plus{});
    CHECK(contents(storage) == ints(width, 1));
    fx::assign(target, target + 1);
    CHECK(contents(storage) == ints(width, 2));
  });
}

TEST_CASE("validated() keeps a prepared index free of atomics") {
  const auto sorted = fx::prepare(array_of({2, 0, 2}), 3);
  const auto x = zeros<float>(3);
  const auto v = array_of({1.F, 2.F, 3.F});
  const auto last_launch = [&](const auto& exec) {
    return fx::explain(exec, [&](const auto& dry) { fx::add_at(dry, x(sorted), v); })
        .launches.back()
        .strategy;
  };
  CHECK(last_launch(plain_executor{}) == "sorted");
  CHECK(last_launch(plain_executor{}.validated()) == "sorted");
}

}  // namespace shared_places_test
