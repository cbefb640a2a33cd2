// validated(): a statement with a bad index leaves its target untouched.
#include "support/harness.hpp"

TEST_CASE("one bad index in the target, wherever it is, stops every write") {
  constexpr int count = 3000;
  const auto values = counting(count);
  for (const int position : {0, 1500, count - 1}) {
    CAPTURE(position);
    ints slots = sequence(count);
    slots[position] = -count - 1;
    const auto index = upload(slots);
    for_each_executor([&](const auto& exec) {
      const auto a = upload(ints(count, 7));
      CHECK(index_error_of([&] { fx::assign(exec.validated(), a(index), values); }) ==
            bad_index(-count - 1, 0, count));
      CHECK(index_error_of([&] { fx::add_at(exec.validated(), a(index), values); }) ==
            bad_index(-count - 1, 0, count));
      CHECK(contents(a) == ints(count, 7));
    });
  }
}

TEST_CASE("a bad index in the value stops every write") {
  for_each_executor([](const auto& exec) {
    const auto source = counting(2, 4);
    const auto a = upload(fx::shape{3, 4}, ints(12, 7));
    CHECK(index_error_of([&] { fx::assign(exec.validated(), a, source(array_of({0, 1, 2}))); }) ==
          bad_index(2, 0, 2));
    CHECK(contents(a) == ints(12, 7));
    fx::assign(exec.validated(), a, source(array_of({1, 0, -1})));
    CHECK(contents(a) == ints{4, 5, 6, 7, 0, 1, 2, 3, 4, 5, 6, 7});
  });
}

TEST_CASE("a statement that goes through scratch is validated too") {
  for_each_executor([](const auto& exec) {
    const auto a = array_of({10, 20, 30});
    CHECK(index_error_of([&] { fx::assign(exec.validated(), a(array_of({1, 0, 3})), a); }) ==
          bad_index(3, 0, 3));
    CHECK(contents(a) == ints{10, 20, 30});
    fx::assign(exec.validated(), a(array_of({1, 2, 0})), a);
    CHECK(contents(a) == ints{30, 10, 20});

    const auto c = array_of({2, 0, 3, 1});
    fx::assign(exec.validated(), c(c), array_of({9, 8, 7, 6}));
    CHECK(contents(c) == ints{8, 6, 9, 7});
  });
}

TEST_CASE("a fault that is not collected yet neither stops a good statement nor hides a bad one") {
  const auto exec = gpu_like_executor{}.validated();
  const auto a = zeros(3);
  const auto bad = array_of({0, 5});
  const auto good = array_of({1, 2});
  const auto values = array_of({8, 9});
  // The device reports at the next wait, and the host at once.
  std::string prompt_error = "no error";
  const auto queue = [&](const auto& index) {
    try {
      fx::add_at(exec, a(index), values);
    } catch (const fx::index_error& error) {
      prompt_error = bad_index(error);
    }
  };
  queue(bad);
  queue(good);
  queue(bad);
  queue(good);
  const std::string late_error = index_error_of([] {});
  CHECK((std::is_same_v<space, fx::device> ? late_error : prompt_error) == bad_index(5, 0, 3));
  CHECK(contents(a) == ints{0, 16, 18});
}
