// deterministic(): the last duplicate wins, and sums have the same bits on every run.
#include <cmath>
#include <functional>

#include "support/ordering.hpp"

TEST_CASE("the last duplicate wins, and every term of a sum counts once") {
  for_each_hot_index([](const ints& slots, int width) {
    const floats before = sequence<float>(hot_rows * width, -50);
    // Small whole numbers keep every order of summation exact.
    floats values = sequence<float>(std::ssize(slots) * width);
    for (float& value : values) value = std::fmod(value, 1009.0F) + 1;
    const floats last = applied_in_order(before, slots, values, newer);
    const floats sums = applied_in_order(before, slots, values, std::plus<>{});
    const auto index = upload(slots);
    const auto rows = upload(fx::shape{slots.size(), width}, values);
    for_each_ordering([&](const auto& exec) {
      const auto written = upload(fx::shape{hot_rows, width}, before);
      fx::assign(exec, written(index), rows);
      CHECK(contents(written) == last);
      const auto summed = upload(fx::shape{hot_rows, width}, before);
      fx::add_at(exec, summed(index), rows);
      CHECK(contents(summed) == sums);
    });
  });
}

TEST_CASE("a sum that rounds has the same bits on every run") {
  constexpr int width = 4;
  const ints slots = shuffled_runs({3000, 40, 1, 700});
  std::mt19937 random(1);
  floats values(slots.size() * width);
  for (float& value : values)
    value = std::ldexp(static_cast<float>(random() % 99991) + 0.3F, -(random() % 2 != 0 ? 9 : 17));
  const auto exact =
      applied_in_order(std::vector<double>(4 * width), slots, {values.begin(), values.end()}, std::plus<>{});
  for_each_ordering([&](const auto& exec) {
    const auto sum = [&] {
      const auto target = zeros<float>(4, width);
      fx::add_at(exec, target(upload(slots)), upload(fx::shape{slots.size(), width}, values));
      return contents(target);
    };
    const floats first = sum();
    for (std::size_t k = 0; k != first.size(); ++k)
      CHECK(first[k] == doctest::Approx(exact[k]).epsilon(1e-4));
    for (int run = 0; run != 3; ++run) CHECK(sum() == first);
  });
}

TEST_CASE("a negative index is a duplicate of the one it wraps to") {
  for_each_ordering([](const auto& exec) {
    const auto a = zeros<float>(3);
    fx::assign(exec, a(array_of({2, -3, -1, 0})), array_of<float>({1, 2, 3, 4}));
    CHECK(contents(a) == floats{4, 0, 3});
  });
}

TEST_CASE("indices on an inner axis, and of two axes, are taken in row-major order") {
  for_each_ordering([](const auto& exec) {
    const auto a = zeros<float>(2, 3);
    fx::assign(exec, a(_, upload(fx::shape{2, 2}, ints{2, 0, 0, 2})), counting<float>(2, 2, 2));
    CHECK(contents(a) == floats{2, 0, 3, 6, 0, 7});

    const auto along = upload(fx::shape{2, 4}, ints{1, 1, 0, 1, 2, 0, 2, 2});
    const auto b = zeros<float>(2, 3);
    fx::put_along_axis(exec, b, along, counting<float>(2, 4), 1);
    CHECK(contents(b) == floats{2, 3, 0, 5, 0, 7});
    fx::add_at(exec, fx::take_along_axis(b, along, 1), counting<float>(2, 4));
    CHECK(contents(b) == floats{4, 7, 0, 10, 0, 24});
  });
}

TEST_CASE("a target with a zero stride has duplicates that its index does not show") {
  for_each_ordering([](const auto& exec) {
    const auto a = zeros<float>(2);
    const fx::view<float, 2, space> wide(a.data(), {2, 40}, {1, 0});
    fx::assign(exec, wide(array_of({1, 0, 1})), counting<float>(3, 40));
    CHECK(contents(a) == floats{79, 119});

    const auto b = zeros<float>(2);
    const fx::view<float, 2, space> tall(b.data(), {3, 2}, {0, 1});
    fx::assign(exec, tall(array_of({2, 0, 1})), counting<float>(3, 2));
    CHECK(contents(b) == floats{4, 5});
    fx::add_at(exec, tall(array_of({2, 0, 1})), counting<float>(3, 2));
    CHECK(contents(b) == floats{10, 14});
  });
}

TEST_CASE("a value that overlaps the target is read first") {
  for_each_ordering([](const auto& exec) {
    const auto a = array_of<float>({10, 20, 30, 40});
    fx::assign(exec, a(array_of({1, 2, 1, 0})), a);
    CHECK(contents(a) == floats{40, 30, 20, 40});
    fx::add_at(exec, a(array_of({1, 2, 1, 0})), a);
    CHECK(contents(a) == floats{80, 90, 50, 40});
  });
}

TEST_CASE("a bad index is reported, and touches nothing") {
  ints slots = shuffled_runs({40, 70});
  slots[50] = 2;
  for_each_ordering([&](const auto& exec) {
    const auto padded = zeros<float>(4);
    const auto target = padded("1:3"_s)(upload(slots));
    CHECK(index_error_of([&] { fx::assign(exec, target, counting<float>(110)); }) == bad_index(2, 0, 2));
    CHECK(index_error_of([&] { fx::add_at(exec, target, counting<float>(110)); }) == bad_index(2, 0, 2));
    const floats after = contents(padded);
    CHECK(after.front() == 0);
    CHECK(after.back() == 0);
  });
}

TEST_CASE("an empty index changes nothing") {
  for_each_ordering([](const auto& exec) {
    const auto a = counting<float>(2);
    fx::assign(exec, a(zeros(0)), zeros<float>(0));
    fx::add_at(exec, a(zeros(0)), zeros<float>(0));
    CHECK(contents(a) == floats{0, 1});
  });
}
