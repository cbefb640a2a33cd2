// Reductions, sorts and prepared indices keep to the caller's stream and allocator, and do not wait.
#include <fancy/masks.hpp>
#include <fancy/prepare.hpp>
#include <fancy/reduce.hpp>
#include <fancy/sort.hpp>

#include "support/graph.hpp"
#include "support/line_checks.hpp"

namespace algorithm_streams_test {
namespace {

constexpr int size = 100'000;  // enough for a second launch

struct counting_allocator : fx::allocator {
  int allocations = 0;
  std::size_t held = 0;
  CUstream_st* last_stream = nullptr;

  void* allocate(std::size_t bytes, CUstream_st* on) override {
    void* data = nullptr;
    REQUIRE(cudaMallocAsync(&data, bytes, on) == cudaSuccess);
    ++allocations;
    held += bytes;
    last_stream = on;
    return data;
  }

  void deallocate(void* data, std::size_t bytes, CUstream_st* on) noexcept override {
    held -= bytes;
    cudaFreeAsync(data, on);
  }
};

}  // namespace

TEST_CASE("a split sum and a sum of x(mask) are captured, and read their input at each replay") {
  const stream side;
  const auto x = upload(ints(size, 2));
  const auto out = zeros<std::int64_t>(2);
  const graph sums(side, [&] {
    fx::assign(side.exec(), out(0), fx::sum(x));
    fx::assign(side.exec(), out(1), fx::sum(x(x > 2)));
  });
  sums.replay();
  CHECK(contents(out) == int64s{std::int64_t{2} * size, 0});
  copy_bytes(x.data() + 77, ints{5, 6}.data(), 2 * sizeof(int));
  sums.replay();
  CHECK(contents(out) == int64s{std::int64_t{2} * size + 7, 11});
}

TEST_CASE("add_at through a prepared index is one graph node") {
  const stream side;
  const auto prepared = fx::prepare(array_of({1, 0, 1}), 2);
  const auto values = array_of({1, 10, 100});
  const auto out = zeros(2);
  const graph step(side, [&] { fx::add_at(side.exec(), out(prepared), values); });
  CHECK(step.node_count() == 1);
  step.replay();
  step.replay();
  CHECK(contents(out) == ints{20, 202});
}

TEST_CASE("scratch comes from the caller's allocator, on the caller's stream, and goes back") {
  const stream side;
  counting_allocator memory;
  const fx::gpu exec(side.handle(), &memory);
  const auto x = counting(size);
  const auto total = zeros<std::int64_t>(1);
  REQUIRE(cudaDeviceSynchronize() == cudaSuccess);
  // A result that is an array takes one allocation itself.
  const auto check_scratch = [&](int for_results) {
    fx::sync(exec);
    CHECK(std::exchange(memory.allocations, 0) > for_results);
    CHECK(std::exchange(memory.last_stream, nullptr) == side.handle());
    CHECK(memory.held == 0);
  };
  const auto last_of = [&](const auto& result) {
    fx::sync(exec);
    return contents(result).back();
  };
  constexpr std::int64_t expected = std::int64_t{size} * (size - 1) / 2;

  fx::assign(exec.forcing({.splits = 2}), total(0), fx::sum(x));
  CHECK(last_of(total) == expected);
  check_scratch(0);
  CHECK(last_of(fx::cumsum(exec, x, 0)) == expected);
  check_scratch(1);
  CHECK(last_of(fx::argsort(exec, x(slice(none, none, -1)))) == 0);
  check_scratch(1);
  fx::prepare(exec, x, size);
  check_scratch(1);
}

}  // namespace algorithm_streams_test
