// What the planner decides for an H100. Nothing runs, so the views can describe any size.
#include <cstddef>
#include <cstdint>
#include <sstream>

#include "support/harness.hpp"

namespace plans_test {
namespace {

const emulated_gpu h100{};

/// Operands far enough apart never to overlap, at addresses that are never read.
template <class T, class... Extents>
auto operand(int number, Extents... extents) {
  const std::uintptr_t address = static_cast<std::uintptr_t>(number) << 40;
  return fx::host_view(reinterpret_cast<T*>(address), extents...);
}

auto only_launch(const fx::explanation& plan) {
  REQUIRE(plan.launches.size() == 1);
  CHECK(plan.scratch_bytes == 0);
  return plan.launches.front();
}

template <class Target, class Value>
fx::explanation explain_sum(const Target& target, const Value& value) {
  return fx::explain(h100, [&](auto dry) { fx::update(dry, target, value, fx::plus{}); });
}

}  // namespace

TEST_CASE("contiguous axes merge, and move 16 bytes at a time") {
  const auto copy =
      only_launch(fx::explain(h100, operand<float>(1, 64, 1, 32, 128), operand<float>(2, 64, 1, 32, 128)));
  CHECK(copy.shape == int64s{64 * 32 * 128});
  CHECK(copy.offset_bits == 32);
  CHECK(copy.operands.at(0).width == 4);
  CHECK(copy.operands.at(1).width == 4);

  const auto bytes =
      only_launch(fx::explain(h100, operand<std::uint8_t>(1, 1 << 24), operand<std::uint8_t>(2, 1 << 24)));
  CHECK(bytes.operands.at(0).width == 16);
}

TEST_CASE("axes are ordered by their strides before they merge") {
  const auto target = fx::transpose(operand<float>(1, 512, 1024));
  const auto value = fx::transpose(operand<float>(2, 512, 1024));
  CHECK(only_launch(fx::explain(h100, target, value)).shape == int64s{512 * 1024});
}

TEST_CASE("a misaligned source does not narrow the store") {
  const auto crop = only_launch(
      fx::explain(h100, operand<float>(1, 1024, 1024), operand<float>(2, 1026, 1026)("1:-1"_s, "1:-1"_s)));
  CHECK(crop.shape == int64s{1024, 1024});
  CHECK(crop.operands.at(0).width == 4);
  CHECK(crop.operands.at(1).width == 1);
}

TEST_CASE("a fused embedding is one launch, with vector access to all but the index") {
  const auto value =
      operand<float>(2, 50000, 768)(operand<int>(3, 8, 512)) * 27.7 + operand<float>(4, 512, 768)(newaxis);
  const auto fused = only_launch(fx::explain(h100, operand<float>(1, 8, 512, 768), value));
  REQUIRE(fused.operands.size() == 4);
  int vector_operands = 0;
  for (const auto& leaf : fused.operands) vector_operands += leaf.width == 4 ? 1 : 0;
  CHECK(vector_operands == 3);
}

TEST_CASE("offsets are as wide as any operand's reach, whatever the result's size") {
  const auto result = operand<std::uint8_t>(1, 2);
  const auto i = operand<int>(2, 2);
  CHECK(only_launch(fx::explain(h100, result, operand<std::uint8_t>(3, 3, 1 << 20)(i, -1))).offset_bits ==
        32);
  CHECK(
      only_launch(fx::explain(h100, result, operand<std::uint8_t>(3, 5, (1 << 30) + 8)(i, -1))).offset_bits ==
      64);
  constexpr std::int64_t huge = (std::int64_t{1} << 32) + 1;
  CHECK(only_launch(fx::explain(h100, operand<std::uint8_t>(1, huge), operand<std::uint8_t>(2, 1)))
            .offset_bits == 64);
}

TEST_CASE("forcing reaches the plan") {
  const auto target = operand<float>(1, 256, 256);
  const auto value = operand<float>(2, 256, 512)(_, ":256"_s);
  std::vector<std::string> chosen;
  for (const auto strategy : fx::detail::gpu_strategies::names) {
    const auto exec = h100.forcing({.strategy = strategy, .wide_offsets = false});
    chosen.push_back(only_launch(fx::explain(exec, target, value)).strategy);
  }
  // Only these three apply to a plain copy; the others fall back to the planner's choice.
  CHECK(chosen == std::vector<std::string>{"rows", "rows", "rows", "rows", "rows", "rows", "rows", "rows",
                                           "spaced", "flat"});
  CHECK(only_launch(fx::explain(h100.forcing({.wide_offsets = true}), target, value)).offset_bits == 64);
}

TEST_CASE("a statement that none of its kernels can run is an error") {
  namespace detail = fx::detail;
  detail::scheduler work(h100);
  const auto x = detail::at_own_full_rank(detail::lower(operand<float>(1, 8)));
  auto& tree = detail::hold_statement(work, detail::overwrite{}, x, x);
  const detail::strategy_table<emulated_gpu> no_kernels{};
  CHECK(contains(message_of<std::logic_error>([&] { detail::add_gpu_step(work, "fused", tree, no_kernels); }),
                 "none of this statement's kernels"));
}

TEST_CASE("same-position updates and disjoint slices need no scratch") {
  const auto x = operand<float>(1, 64, 64);
  CHECK(fx::explain(h100, x, x * x + 1).launches.size() == 1);
  CHECK(explain_sum(x, x).launches.size() == 1);
  CHECK(fx::explain(h100, x(":32"_s), x("32:"_s)).launches.size() == 1);
  CHECK(fx::explain(h100, x(_, ":32"_s), x(_, "32:"_s)).launches.size() == 1);
  CHECK(fx::explain(h100, x(_, "::2"_s), x(_, "1::2"_s)).launches.size() == 1);
  CHECK(fx::explain(h100, x("::2"_s), x("1::2"_s)).launches.size() == 1);
}

TEST_CASE("real overlap takes scratch no larger than the assigned elements") {
  const auto x = operand<float>(1, 1 << 20);
  const auto plan = fx::explain(h100, x("1:1025"_s), x(":1024"_s));
  CHECK(plan.launches.size() == 2);
  CHECK(plan.scratch_bytes == 1024 * sizeof(float));
}

TEST_CASE("a scatter is one launch, unless it is compound and may have duplicates") {
  const auto x = operand<float>(1, 1000, 64);
  const auto i = operand<int>(2, 128);
  const auto value = operand<float>(3, 128, 64);
  CHECK(only_launch(fx::explain(h100, x(i), value)).operands.at(0).width == 4);
  CHECK(fx::explain(h100, [&](auto dry) { fx::add_at(dry, x(i), value); }).launches.size() == 1);
  CHECK(explain_sum(x(fx::assume_unique(i)), value).launches.size() == 1);

  const auto compound = explain_sum(x(i), value);
  CHECK(compound.launches.size() == 2);
  CHECK(compound.scratch_bytes == 128 * 64 * sizeof(float));
}

TEST_CASE("arrays made in a dry run overlap themselves, but not each other") {
  const auto plan = fx::explain(h100, [](auto dry) {
    const fx::array<float, 1, fx::host> a(dry, 100), b(dry, 100);
    fx::assign(dry, a, b("::-1"_s));
    fx::assign(dry, a, a("::-1"_s));
  });
  CHECK(plan.launches.size() == 1 + 2);
}

TEST_CASE("an empty statement launches nothing") {
  CHECK(fx::explain(h100, operand<float>(1, 0, 8), operand<float>(2, 8)).launches.empty());
}

TEST_CASE("explain writes nothing, and prints its strategy") {
  const auto target = zeros(3);
  const auto plan = fx::explain(target, counting(3));
  CHECK(only_launch(plan).strategy == "cpu");
  CHECK(contents(target) == ints{0, 0, 0});
  std::ostringstream text;
  text << plan;
  CHECK(contains(text.str(), "cpu"));
}

TEST_CASE("a thin transpose of two-byte elements goes to the strategy that suits its short side") {
  const auto strategy_for = [](int rows, int columns) {
    const auto x = operand<std::int16_t>(2, columns, rows);
    return only_launch(fx::explain(h100, operand<std::int16_t>(1, rows, columns), fx::transpose(x))).strategy;
  };
  CHECK(strategy_for(65536, 3) == "spans");
  CHECK(strategy_for(65536, 21) == "spans");
  CHECK(strategy_for(65536, 35) == "tile");
  CHECK(strategy_for(3, 1 << 22) == "spaced");
  CHECK(strategy_for(10, 1 << 22) == "turned");
  CHECK(strategy_for(32, 1 << 22) == "tile");  // its columns would all start in two banks
  CHECK(strategy_for(33, 1 << 22) == "turned");
}

TEST_CASE("packs of two-byte elements give way where they would mostly be short, or load no vectors") {
  const auto strategy_for = [](const auto& target, const auto& value) {
    return only_launch(fx::explain(h100, target, value)).strategy;
  };
  const auto halves = [](int number, auto... extents) { return operand<std::int16_t>(number, extents...); };
  constexpr int rows = 1 << 14;
  // One misaligned source beside a table, and two sources.
  CHECK(strategy_for(halves(1, rows, 1001), halves(2, rows, 1002)(_, "1:"_s) + halves(3, 1001)) == "spans");
  const auto gated = halves(2, rows, 2002);
  CHECK(strategy_for(halves(1, rows, 1001), gated(_, ":1001"_s) * gated(_, "1001:"_s)) == "flat");
  for (const int half : {2, 3, 4}) {
    const auto pairs = halves(2, 64 * rows, 2 * half);
    const auto gate = fx::astype<float>(pairs(_, slice(half)));
    CHECK(strategy_for(halves(1, 64 * rows, half), gate * pairs(_, slice(half, none))) == "flat");
  }
  const auto joined =
      fx::concatenate(fx::axis{1}, halves(2, rows, 38), halves(3, rows, 17), halves(4, rows, 17));
  CHECK(strategy_for(halves(1, rows, 72), joined) == "flat");
  // Spans that are planes of 49 elements, and of 64.
  const auto masked = [&](int side) {
    const auto t = fx::arange(side);
    return strategy_for(halves(1, rows, side, side),
                        fx::where(t(_, newaxis) >= t, halves(2, rows, side, side), 0));
  };
  CHECK(masked(7) == "flat");
  CHECK(masked(8) == "rows");
  CHECK(strategy_for(halves(1, rows, 19, 72), fx::swapaxes(halves(2, rows, 72, 19), 1, 2)) == "rows");
}

}  // namespace plans_test
