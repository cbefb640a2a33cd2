// Several targets in one statement, with every read before any write.
#include "support/harness.hpp"

namespace tie_test {
namespace {

template <class Executor, class Statement>
void check_one_launch_without_scratch(const Executor& exec, const Statement& statement) {
  const fx::explanation plan = fx::explain(exec, statement);
  CHECK(plan.launches.size() == 1);
  CHECK(plan.scratch_bytes == 0);
}

}  // namespace

TEST_CASE("rotary embedding runs in place, in one launch") {
  constexpr int heads = 3;
  constexpr int length = 5;
  for (const int pairs : {3, 16}) {
    for (const bool interleaved : {false, true}) {
      INFO(pairs, " pairs, interleaved: ", interleaved);
      // Whole numbers stand in for the cosines and sines, so that a fused multiply-add changes nothing.
      const floats cosines = sequence<float>(length * pairs, -7);
      const floats sines = sequence<float>(length * pairs, 2);
      floats expected(heads * length * 2 * pairs);
      for (int k = 0; k != heads * length * pairs; ++k) {
        const int first = interleaved ? 2 * k : k / pairs * 2 * pairs + k % pairs;
        const int second = first + (interleaved ? 1 : pairs);
        const int angle = k % (length * pairs);
        expected[first] = first * cosines[angle] - second * sines[angle];
        expected[second] = second * cosines[angle] + first * sines[angle];
      }
      const auto c = upload(fx::shape{length, pairs}, cosines);
      const auto s = upload(fx::shape{length, pairs}, sines);
      for_each_executor([&](const auto& exec) {
        const auto x = counting<float>(heads, length, 2 * pairs);
        const auto a = x(ellipsis, interleaved ? slice(0, none, 2) : slice(0, pairs));
        const auto b = x(ellipsis, interleaved ? slice(1, none, 2) : slice(pairs, none));
        const auto rotate = [&](const auto& on) {
          fx::assign(on, fx::tie(a, b), a * c - b * s, b * c + a * s);
        };
        check_one_launch_without_scratch(exec, rotate);
        rotate(exec);
        CHECK(contents(x) == expected);
      });
    }
  }
}

TEST_CASE("two arrays swap in one launch") {
  for_each_executor([](const auto& exec) {
    const auto a = upload(sequence(1001));
    const auto b = upload(sequence(1001, 5000));
    const auto swap = [&](const auto& on) { fx::assign(on, fx::tie(a, b), b, a); };
    check_one_launch_without_scratch(exec, swap);
    swap(exec);
    CHECK(contents(a) == sequence(1001, 5000));
    CHECK(contents(b) == sequence(1001));
  });
}

TEST_CASE("a value that reads another target at other positions is read first") {
  for_each_executor([](const auto& exec) {
    constexpr int count = 5000;
    const auto a = upload(sequence(count));
    const auto b = upload(sequence(count, count));
    fx::assign(exec, fx::tie(a, b("::-1"_s)), b, a);
    CHECK(contents(a) == sequence(count, count));
    const ints reversed = contents(b);
    CHECK(ints(reversed.rbegin(), reversed.rend()) == sequence(count));
  });
}

TEST_CASE("where targets overlap each other, the later one wins") {
  for_each_executor([](const auto& exec) {
    const auto x = counting(5);
    fx::assign(exec, fx::tie(x(":-1"_s), x("1:"_s)), x("1:"_s), x(":-1"_s));
    CHECK(contents(x) == ints{1, 0, 1, 2, 3});
  });
}

TEST_CASE("values broadcast, and the executor may be left out") {
  const auto a = zeros(2, 2);
  const auto b = zeros(2, 2);
  fx::assign(fx::tie(a, b), array_of({1, 2}), array_of({3, 4})(_, newaxis));
  CHECK(contents(a) == ints{1, 2, 1, 2});
  CHECK(contents(b) == ints{3, 3, 4, 4});
}

TEST_CASE("a wrong shape anywhere is refused before any target is written") {
  const auto a = zeros(3);
  CHECK(contains(
      message_of<fx::shape_error>([&] { fx::assign(fx::tie(a, zeros(4)), counting(3), counting(4)); }),
      "(3,) and (4,)"));
  CHECK_THROWS_AS(fx::assign(fx::tie(a, zeros(3)), counting(3), counting(4)), fx::shape_error);
  CHECK(contents(a) == ints{0, 0, 0});
}

TEST_CASE("add_at takes a tie, in one launch") {
  const auto to = array_of({2, 0, 2, 2});
  const auto v = array_of({1.0F, 2.0F, 4.0F, 8.0F});
  for_each_executor([&](const auto& exec) {
    const auto totals = zeros<float>(3);
    const auto counts = zeros<int>(3);
    const auto add = [&](const auto& on) { fx::add_at(on, fx::tie(totals(to), counts(to)), v, 1); };
    CHECK(fx::explain(exec, add).launches.size() == 1);
    add(exec);
    CHECK(contents(totals) == floats{2, 0, 13});
    CHECK(contents(counts) == ints{1, 0, 3});

    // Both targets are one array, which the values also read.
    fx::add_at(exec, fx::tie(totals(to), totals(2 - to)), v, totals(to));
    CHECK(contents(totals) == floats{43, 0, 28});
    const auto bytes = zeros<std::uint8_t>(3);
    fx::add_at(exec, fx::tie(counts(to), bytes(to)), 1, 100);
    CHECK(contents(bytes) == std::vector<std::uint8_t>{100, 0, 44});
  });
  CHECK(contains(message_of<fx::shape_error>([&] { fx::add_at(fx::tie(zeros(4, 3), zeros(4)), 1, 1); }),
                 "add_at: tied targets have the shapes"));
}

}  // namespace tie_test
