// A statement whose target overlaps what it reads acts as if it had read everything first.
#include "support/harness.hpp"

TEST_CASE("a gather from its own target, and a scatter of its own target") {
  for_each_executor([](const auto& exec) {
    const auto p = array_of({1, 2, 3, 0});
    const auto a = array_of({10, 20, 30, 40});
    fx::assign(exec, a, a(p));
    CHECK(contents(a) == ints{20, 30, 40, 10});

    const auto b = array_of({10, 20, 30, 40});
    fx::assign(exec, b(p), b);
    CHECK(contents(b) == ints{40, 10, 20, 30});

    const auto c = array_of({1, 2, 3});
    fx::add_at(exec, c(array_of({1, 2, 0})), c);
    CHECK(contents(c) == ints{4, 3, 5});
  });
}

TEST_CASE("the index is the target") {
  for_each_executor([](const auto& exec) {
    // An index read after the first write would be out of range.
    const auto c = array_of({2, 0, 3, 1});
    fx::assign(exec, c(c), array_of({9, 8, 7, 6}));
    CHECK(contents(c) == ints{8, 6, 9, 7});

    const auto d = array_of({2, 0, 3, 1});
    fx::add_at(exec, d(d), array_of({9, 8, 7, 6}));
    CHECK(contents(d) == ints{10, 6, 12, 8});

    const auto e = array_of({2, 0, 3, 1});
    fx::assign(exec, e, e(e));
    CHECK(contents(e) == ints{3, 2, 1, 0});
  });
}

TEST_CASE("overlapping slices") {
  for_each_executor([](const auto& exec) {
    const auto d = counting(5);
    fx::update(exec, d("1:"_s), d(":-1"_s), fx::plus{});
    CHECK(contents(d) == ints{0, 1, 3, 5, 7});

    const auto stretched = counting(8);
    fx::assign(exec, stretched("::2"_s), stretched(":4"_s));
    CHECK(contents(stretched) == ints{0, 1, 1, 3, 2, 5, 3, 7});

    const auto square = counting(3, 3);
    fx::assign(exec, square, fx::transpose(square));
    CHECK(contents(square) == ints{0, 3, 6, 1, 4, 7, 2, 5, 8});

    const auto rows = counting(3, 2);
    fx::update(exec, rows, rows(0), fx::plus{});
    CHECK(contents(rows) == ints{0, 2, 2, 4, 4, 6});
  });
}

TEST_CASE("an update at the same positions") {
  for_each_executor([](const auto& exec) {
    const auto a = counting(5);
    fx::update(exec, a, a, fx::plus{});
    CHECK(contents(a) == ints{0, 2, 4, 6, 8});
  });
}

TEST_CASE("every pair of short slices of one array") {
  constexpr int size = 14;
  constexpr int length = 4;
  struct run {
    int first, step;
  };
  std::vector<run> runs;
  for (const int step : {1, 2, 3, -1, -2}) {
    for (int low = 0; low != 4; ++low) runs.push_back({step > 0 ? low : low - step * (length - 1), step});
  }
  const auto part = [](const auto& a, run r) { return a(slice(r.first, none, r.step))(slice(0, length)); };
  for (const run to : runs) {
    for (const run from : runs) {
      INFO("to ", to.first, "::", to.step, " from ", from.first, "::", from.step);
      ints expected = sequence(size);
      for (int k = 0; k != length; ++k) {
        expected[to.first + k * to.step] = from.first + k * from.step;
      }
      for_each_executor([&](const auto& exec) {
        const auto a = counting(size);
        fx::assign(exec, part(a, to), part(a, from));
        CHECK(contents(a) == expected);
      });
    }
  }
}

TEST_CASE("overlap across many blocks") {
  constexpr int size = 100003;
  const ints forwards = sequence(size);
  const ints backwards(forwards.rbegin(), forwards.rend());
  ints shifted = sequence(size, -1);
  shifted.front() = 0;
  for_each_executor([&](const auto& exec) {
    const auto a = upload(forwards);
    fx::assign(exec, a, a("::-1"_s));
    CHECK(contents(a) == backwards);
    fx::assign(exec, a(upload(backwards)), a);
    CHECK(contents(a) == forwards);
    fx::assign(exec, a("1:"_s), a(":-1"_s));
    CHECK(contents(a) == shifted);
  });
}

TEST_CASE("a target that is read again through its own unique indices takes one launch") {
  const auto w = counting<float>(4, 2);
  const auto ids = array_of({3, 0, 1});
  const auto u = fx::assume_unique(ids(":2"_s));
  CHECK(fx::explain(w(u), w(u) * 2.0F + w(u)).launches.size() == 1);
  w(u) = w(u) * 2.0F + w(u);
  CHECK(contents(w) == floats{0, 3, 2, 3, 4, 5, 18, 21});
  const auto other = fx::assume_unique(ids("1:"_s));
  CHECK(fx::explain(w(other), w(u) * 2.0F).launches.size() == 2);
  CHECK(fx::explain(w(u), w(u)("::-1"_s) * 2.0F).launches.size() == 2);
  w(other) = w(u) * 2.0F;
  CHECK(contents(w) == floats{36, 42, 0, 6, 4, 5, 18, 21});
}
