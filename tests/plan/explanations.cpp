// fx::explain writes nothing, whichever executor the work names; and what a lazy operand may cost.
#include <algorithm>
#include <fancy/masks.hpp>
#include <fancy/prepare.hpp>
#include <fancy/reduce.hpp>
#include <optional>
#include <sstream>

#include "support/harness.hpp"

namespace explanations_test {
namespace {

template <class Work>
std::size_t launches_of(const Work& work) {
  return fx::explain(plain_executor{}, [&](const auto& /*unused*/) { work(); }).launches.size();
}

}  // namespace

TEST_CASE("a plan says when its code is for an older card") {
  fx::explanation plan = fx::explain(counting(4), 1);
#ifdef __CUDACC__
  cudaDeviceProp card{};
  REQUIRE(cudaGetDeviceProperties(&card, 0) == cudaSuccess);
  CHECK(plan.runs_on == 10 * card.major + card.minor);
  CHECK((plan.built_for >= 70 && plan.built_for <= plan.runs_on));
#endif
  const auto text_for = [&](int built_for) {
    plan.built_for = built_for;
    plan.runs_on = 90;
    return (std::ostringstream() << plan).str();
  };
  CHECK(contains(text_for(75), "built for sm_75, but runs on sm_90"));
  CHECK(!contains(text_for(90), "built for"));
}

TEST_CASE("statements that ignore explain's executor are planned, and do not run") {
  auto w = counting(4);
  CHECK(launches_of([&] { w += 100; }) == 1);
  CHECK(launches_of([&] { fx::update(plain_executor{}, w, 100, fx::plus{}); }) == 1);
  CHECK(launches_of([&] {
          const fx::scope guard(plain_executor{});
          w += 100;
          CHECK(launches_of([&] { w += 100; }) == 1);
          w += 100;
        }) == 2);
  CHECK(launches_of([&] { fx::add_at(w(fx::prepare(w, 4)), 1); }) > 1);
  CHECK(contents(w) == sequence(4));
}

TEST_CASE("statements run again after explain has thrown") {
  auto w = counting(4);
  CHECK_THROWS_AS(launches_of([&] { w += counting(3); }), fx::shape_error);
  w += 100;
  CHECK(contents(w) == sequence(4, 100));
}

TEST_CASE("work under explain reads the values that exist, and zeros for those that are only planned") {
  const auto x = counting(4);
  launches_of([&] {
    CHECK(fx::item(fx::sum(x)) == 6);
    CHECK(x(x > 0).size() == 3);
    const auto planned = fx::eval(x + 1);
    CHECK(fx::item(fx::sum(planned)) == 0);
    CHECK(fx::to_host(planned)[3] == 0);
  });
}

TEST_CASE("an array of a dry run is refused by work that really runs") {
  std::optional<fx::array<int, 1, space>> planned;
  launches_of([&] { planned = fx::eval(counting(4) + 1); });
  CHECK(contains(message_of<fx::shape_error>([&] { fx::to_host(planned.value()); }), "made in a dry run"));
}

TEST_CASE("a reduction's scratch does not grow with a lazy operand") {
  const auto scratch_for = [](std::int64_t rows, std::int64_t columns, int axis) {
    const auto lazy = fx::astype<float>(fx::linear_index(rows, columns));
    const auto work = [&](const auto& dry) { fx::eval(dry, fx::sum(lazy, axis)); };
    return std::max(fx::explain(plain_executor{}, work).scratch_bytes,
                    fx::explain(gpu_like_executor{}, work).scratch_bytes);
  };
  constexpr std::int64_t long_axis = 100'000'000'000;
  CHECK(scratch_for(long_axis, 1000, 0) < 16 << 20);
  CHECK(scratch_for(1000, long_axis, 1) < 16 << 20);
  CHECK(scratch_for(1, long_axis, 1) < 16 << 20);
}

TEST_CASE("a reduction that takes several rounds counts every element") {
  // So many results leave room for two partial results each, and the CPU needs three.
  constexpr std::int64_t rows = 520;
  constexpr std::int64_t columns = 90'000;
  const auto flags = fx::broadcast_to(upload(sequence<std::uint8_t>(rows))(_, newaxis), rows, columns);
  CHECK(values_of(fx::count_nonzero(flags, 0)) == int64s(columns, rows - 3));
#ifdef __CUDACC__
  constexpr std::uint64_t count = std::uint64_t{3} << 35;
  CHECK(fx::item(fx::gpu{}, fx::sum(fx::arange<std::uint64_t>(count))) == count / 2 * (count - 1));
#endif
}

}  // namespace explanations_test
