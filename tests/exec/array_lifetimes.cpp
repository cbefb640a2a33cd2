// A device array's memory outlives the work queued on it, across streams, threads and captures, and no
// longer.
#include <optional>
#include <thread>

#include "support/graph.hpp"
#include "support/harness.hpp"
#include "support/watched_allocator.hpp"

namespace array_lifetimes_test {
namespace {

constexpr int size = 1000;

using int_array = fx::array<int, 1, fx::device>;

int_array counting_on(const fx::gpu& exec) { return fx::eval(exec, fx::arange<int>(size)); }

/// Loading a kernel at its first launch may wait for the device, which would hide a missing order.
int_array output_with_kernels_loaded() {
  const auto out = zeros(size);
  fx::assign(out, counting_on(fx::gpu{}));
  CHECK(cudaMemset(out.data(), 0, size * sizeof(int)) == cudaSuccess);
  CHECK(cudaDeviceSynchronize() == cudaSuccess);
  return out;
}

template <class Work>
void on_another_thread(const Work& work) {
  std::thread([&] { CHECK_NOTHROW(work()); }).join();
}

}  // namespace

TEST_CASE("an array is destroyed while its kernel is still queued") {
  const stream home;
  const stream other;
  watched_allocator watched;
  for (fx::allocator* memory : std::initializer_list<fx::allocator*>{nullptr, &watched}) {
    for (const stream* user : {&home, &other}) {
      INFO("from the pool: ", memory == nullptr, ", used on its own stream: ", user == &home);
      const fx::gpu at_home(home.handle(), memory);
      const auto out = output_with_kernels_loaded();
      {
        const auto source = counting_on(at_home);
        delay(user->handle());
        fx::assign(user->exec(), out, source);
      }
      const int_array reuses_freed_memory(at_home, size);
      CHECK(cudaMemsetAsync(reuses_freed_memory.data(), 0, size * sizeof(int), home.handle()) == cudaSuccess);
      fx::sync(user->exec());
      CHECK(contents(out) == sequence(size));
    }
  }
  CHECK(watched.blocks_held == 0);
}

TEST_CASE("another stream waits for the eval that made an array, and may be destroyed before it") {
  const stream home;
  watched_allocator watched;
  const auto out = output_with_kernels_loaded();
  {
    delay(home.handle());
    const auto source = counting_on(fx::gpu(home.handle(), &watched));
    const stream brief;
    fx::assign(brief.exec(), out, source);
  }
  fx::sync(home.exec());
  CHECK(contents(out) == sequence(size));
  CHECK(watched.blocks_held == 0);
}

TEST_CASE("an array made on the per-thread stream is used and destroyed on another thread") {
  watched_allocator watched;
  for (fx::allocator* memory : std::initializer_list<fx::allocator*>{nullptr, &watched}) {
    INFO("from the pool: ", memory == nullptr);
    const fx::gpu per_thread(cudaStreamPerThread, memory);
    const auto read_there = output_with_kernels_loaded();
    const auto read_here = output_with_kernels_loaded();

    delay(cudaStreamPerThread);
    std::optional source = counting_on(per_thread);
    delay(cudaStreamPerThread);
    fx::assign(per_thread, read_here, *source);
    on_another_thread([&] {
      fx::assign(per_thread, read_there, *source);
      source.reset();
      fx::sync(per_thread);
    });
    fx::sync(per_thread);
    CHECK(contents(read_there) == sequence(size));
    CHECK(contents(read_here) == sequence(size));
  }
  CHECK(watched.blocks_held == 0);
}

TEST_CASE("an array made on the per-thread stream outlives its thread") {
  const fx::gpu per_thread(cudaStreamPerThread);
  const auto out = output_with_kernels_loaded();
  std::optional<int_array> source;
  on_another_thread([&] {
    delay(cudaStreamPerThread);
    source = counting_on(per_thread);
  });
  fx::assign(per_thread, out, source.value());
  source.reset();
  fx::sync(per_thread);
  CHECK(contents(out) == sequence(size));
}

TEST_CASE("an array made before a capture is destroyed during it, and freed at the next sync or allocation") {
  const stream side;
  for (const bool by_sync : {true, false}) {
    CAPTURE(by_sync);
    watched_allocator watched;
    const auto kept = counting_on(side.exec());
    const auto out = zeros(size);
    std::optional pooled = counting_on(side.exec());
    std::optional watched_one = counting_on(fx::gpu(side.handle(), &watched));
    const graph copy(side, [&] {
      pooled.reset();
      fx::assign(side.exec(), out, kept);
      watched_one.reset();
    });
    CHECK(copy.node_count() == 1);
    if (by_sync) {
      fx::sync(side.exec());
    } else {
      const int_array next(side.exec(), 1);
    }
    CHECK(watched.blocks_held == 0);
    copy.replay();
    copy.replay();
    CHECK(contents(out) == sequence(size));
    fx::sync(side.exec());  // even after a failure, nothing may be left for a dead allocator
  }
}

TEST_CASE("an array made during a capture and kept is replayed, if the graph frees it at each launch") {
  const stream side;
  const auto source = zeros(size);
  std::optional<int_array> result;
  const graph copy(
      side, [&] { result = fx::eval(side.exec(), source); }, cudaGraphInstantiateFlagAutoFreeOnLaunch);
  for (const int first : {5, 9}) {
    copy_bytes(source.data(), sequence(size, first).data(), size * sizeof(int));
    copy.replay();
    CHECK(contents(result.value()) == sequence(size, first));
  }
  result.reset();
  fx::sync(side.exec());
}

TEST_CASE("without that flag the second replay is refused" * doctest::test_suite("unsanitized")) {
  const stream side;
  std::optional<int_array> result;
  const graph make(side, [&] { result = counting_on(side.exec()); });
  make.replay();
  CHECK(contents(result.value()) == sequence(size));
  CHECK_FALSE(make.can_replay());
  result.reset();
  fx::sync(side.exec());
}

}  // namespace array_lifetimes_test
