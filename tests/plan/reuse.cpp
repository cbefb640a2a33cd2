// Equal subtrees are scheduled once, and unequal ones never share a result.
#include <fancy/masks.hpp>
#include <fancy/reduce.hpp>
#include <string>

#include "support/harness.hpp"

namespace reuse_test {
namespace {

template <class Work>
int launches_with(const char* part_of_name, const Work& work) {
  int count = 0;
  for (const auto& launch : fx::explain(gpu_like_executor{}, work).launches)
    count += contains(launch.purpose + " " + launch.strategy, part_of_name) ? 1 : 0;
  return count;
}

template <class E>
int reductions_in(const E& e) {
  int count = 0;
  for (const auto& launch :
       fx::explain(gpu_like_executor{}, [&](const auto& exec) { fx::eval(exec, e); }).launches)
    count += launch.reductions;
  return count;
}

/// Its padding makes its bytes no guide to whether two are equal.
struct padded_scale {
  char unused;
  int factor;
  HOST_DEVICE int operator()(int value) const { return value * factor; }
};

}  // namespace

TEST_CASE("a named reduction runs once, however often it is used") {
  const auto x = counting(2, 3);
  const auto total = fx::sum(fx::map(padded_scale{0, 2}, x), 1);
  CHECK(reductions_in(total * total + total) == 1);
  CHECK(values_of(total * total + total) == int64s{42, 600});

  const auto centred = x - fx::max(x, 1)(_, newaxis);
  CHECK(reductions_in(centred * fx::sum(centred, 1)(_, newaxis)) == 2);
  CHECK(values_of(centred * fx::sum(centred, 1)(_, newaxis)) == int64s{6, 3, 0, 6, 3, 0});
}

TEST_CASE("a reduction that is written out twice runs once") {
  const auto x = counting(2, 3);
  CHECK(reductions_in(fx::sum(x * 2, 1) + fx::sum(x * 2, -1)) == 1);
  CHECK(values_of(fx::sum(x * 2, 1) + fx::sum(x * 2, -1)) == int64s{12, 48});
}

TEST_CASE("a variance shares its mean with the caller") {
  const auto x = upload(fx::shape{2, 2}, std::vector<float>{1, 3, 10, 20});
  const auto scores = (x - fx::mean(x, 1, fx::keepdims)) / fx::stddev(x, 1, fx::keepdims);
  CHECK(reductions_in(scores) == 2);
  CHECK(values_of(scores) == std::vector<float>{-1, 1, -1, 1});
}

TEST_CASE("reductions of one type that differ in anything keep their own results") {
  const auto x = counting(2, 2);
  const auto y = upload(fx::shape{2, 2}, ints{10, 20, 30, 40});
  const auto i = array_of({0, 0});
  const auto j = array_of({1, 1});
  const auto misses = array_of({0, 7});
  CHECK(values_of(fx::sum(x, 0) - fx::sum(x, 1)) == int64s{1, -1});
  CHECK(values_of(fx::sum(y, 0) - fx::sum(x, 0)) == int64s{38, 56});
  CHECK(values_of(fx::sum(x, 0) - fx::sum(fx::transpose(x), 0)) == int64s{1, -1});
  CHECK(values_of(fx::sum(x * 3, 0) - fx::sum(x * 2, 0)) == int64s{2, 4});
  CHECK(values_of(fx::sum(x(j), 0) - fx::sum(x(i), 0)) == int64s{4, 4});
  CHECK(values_of(fx::sum(x(fx::or_fill(misses, 5)), 0) - fx::sum(x(fx::or_fill(misses, 1)), 0)) ==
        int64s{4, 4});
  CHECK(values_of(fx::sum(fx::arange(1, 4)) - fx::sum(fx::arange(3))) == int64s{3});
  CHECK(values_of(fx::sum(fx::arange(0, 6, 2)) - fx::sum(fx::arange(3))) == int64s{3});
  CHECK(values_of(fx::reduce(x, fx::plus{}, 9) - fx::reduce(x, fx::plus{}, 1)) == ints{8});
}

TEST_CASE("a result does not outlive its statement") {
  const auto x = counting(3);
  const auto total = fx::sum(x);
  x += total;
  x += total;
  CHECK(contents(x) == ints{15, 16, 17});
}

TEST_CASE("a mask on both sides is counted once") {
  const auto f = counting(6);
  const auto doubling = [&](const auto& exec) { fx::assign(exec, f(f % 2 == 1), f(f % 2 == 1) * 2); };
  CHECK(launches_with("pack the mask", doubling) == 1);
  CHECK(fx::explain(gpu_like_executor{}, doubling).waits == 1);
  doubling(plain_executor{});
  CHECK(contents(f) == ints{0, 2, 2, 6, 4, 10});

  const auto g = counting(6);
  g(g < 2) = g(g < 1) + 7;
  CHECK(contents(g) == ints{7, 7, 2, 3, 4, 5});
}

TEST_CASE("a mask may use a reduction that the statement has scheduled already") {
  const auto x = counting(6);
  const auto half = fx::max(x) / 2;
  CHECK(values_of(half + x(x > half)) == ints{5, 6, 7});
  CHECK(values_of(plain_executor{}.validated(), x(x > half) - half) == ints{1, 2, 3});
}

}  // namespace reuse_test
