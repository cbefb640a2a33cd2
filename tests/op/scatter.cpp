// Assignment, compound assignment and add_at. The literal results are NumPy's.
#include "support/harness.hpp"

TEST_CASE("a value is laid out as a read of the target would be") {
  for_each_executor([](const auto& exec) {
    const auto b = zeros(2, 2, 2);
    fx::assign(exec, b(0, _, array_of({1, 0})), upload(fx::shape{2, 2}, ints{1, 2, 3, 4}));
    CHECK(contents(b) == ints{3, 1, 4, 2, 0, 0, 0, 0});
  });
}

TEST_CASE("negative indices in a write") {
  const auto b = zeros(2, 5);
  b(newaxis, -1, array_of({-5, -1})) = 7;
  CHECK(contents(b) == ints{0, 0, 0, 0, 0, 7, 0, 0, 0, 7});
}

TEST_CASE("a rank-0 array is assigned through an ellipsis") {
  const auto s = upload(fx::shape<0>{}, ints{4});
  s(ellipsis) = counting(10)(9);
  CHECK(contents(s) == ints{9});
}

TEST_CASE("the target and the value may both be strided") {
  for_each_executor([](const auto& exec) {
    const auto o = zeros(2, 4);
    const auto value = upload(fx::shape{2, 2}, ints{1, 2, 3, 4});
    fx::assign(exec, o(_, "::-2"_s)(array_of({1, 0})), fx::transpose(value));
    CHECK(contents(o) == ints{0, 4, 0, 2, 0, 3, 0, 1});
  });
}

TEST_CASE("with duplicates, += adds once and add_at adds every time") {
  for_each_executor([](const auto& exec) {
    const auto i = array_of({2, 0, 2, -1});  // -1 is one more duplicate of 2
    const auto one = array_of({1});
    const auto once = array_of({5, 5, 5});
    const auto every_time = array_of({5, 5, 5});
    fx::update(exec, once(i), one, fx::plus{});
    fx::add_at(exec, every_time(i), one);
    CHECK(contents(once) == ints{6, 5, 6});
    CHECK(contents(every_time) == ints{6, 5, 8});
  });
}

TEST_CASE("duplicates that meet across many blocks") {
  constexpr int count = 7 * 9001;
  ints slots = sequence(count);
  for (int& slot : slots) slot %= 7;
  const auto i = upload(slots);
  const auto three = array_of({3});
  for_each_executor([&](const auto& exec) {
    const auto once = zeros(7);
    fx::update(exec, once(i), three, fx::plus{});
    CHECK(contents(once) == ints(7, 3));

    const auto every_time = zeros(7);
    fx::add_at(exec, every_time(i), three);
    CHECK(contents(every_time) == ints(7, 3 * 9001));

    const auto winners = zeros(7);
    fx::assign(exec, winners(i), counting(count));
    ints slots_of_winners = contents(winners);
    for (int& winner : slots_of_winners) winner %= 7;
    CHECK(slots_of_winners == sequence(7));
  });
}

TEST_CASE("an index with a zero stride is all duplicates") {
  for_each_executor([](const auto& exec) {
    const auto i = fx::broadcast_to(array_of({1}), 1025);
    const auto a = zeros(2);
    fx::add_at(exec, a(i), array_of({3}));
    CHECK(contents(a) == ints{0, 3075});
    fx::update(exec, a(i), array_of({3}), fx::plus{});
    CHECK(contents(a) == ints{0, 3078});
  });
}

TEST_CASE("assume_unique gives the same result as the plain index") {
  for_each_executor([](const auto& exec) {
    const auto a = counting(3, 4);
    fx::update(exec, a(fx::assume_unique(array_of({-1, 0}))), array_of({100, 200})(_, newaxis), fx::plus{});
    CHECK(contents(a) == ints{200, 201, 202, 203, 4, 5, 6, 7, 108, 109, 110, 111});
  });
}

TEST_CASE("take_along_axis is a target") {
  const auto a = zeros(2, 3);
  fx::add_at(fx::take_along_axis(a, upload(fx::shape{2, 2}, ints{2, 2, 0, -2}), 1), counting(2, 2));
  CHECK(contents(a) == ints{0, 0, 1, 2, 3, 0});
}

TEST_CASE("message passing gathers, multiplies and accumulates in one statement") {
  constexpr int nodes = 13;
  constexpr int edges = 500;
  for (const int width : {3, 8, 128}) {
    CAPTURE(width);
    ints from;
    ints to;
    floats weights;
    // Small whole numbers keep every order of summation exact.
    floats expected(nodes * width);
    for (int edge = 0; edge != edges; ++edge) {
      from.push_back(edge * 5 % nodes);
      to.push_back(edge * edge % nodes);
      weights.push_back(static_cast<float>(edge % 4));
      for (int k = 0; k != width; ++k) {
        expected[to.back() * width + k] += static_cast<float>(from.back() * width + k) * weights.back();
      }
    }
    const auto messages = counting<float>(nodes, width)(upload(from)) * upload(weights)(_, newaxis);
    for_each_executor([&](const auto& exec) {
      const auto out = zeros<float>(nodes, width);
      fx::add_at(exec, out(upload(to)), messages);
      CHECK(contents(out) == expected);
    });
  }
}
