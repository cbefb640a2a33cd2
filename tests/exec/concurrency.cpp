// Host threads and streams keep to their own order, results and faults.
#include <latch>
#include <thread>

#include "support/graph.hpp"
#include "support/harness.hpp"
#include "support/operations.hpp"

namespace concurrency_test {
namespace {

// Short kernels make the threads meet more often in the library.
constexpr std::int64_t size = 1009;
constexpr int thread_count = 8;

/// Unlike index_error_of, this leaves the default stream alone.
std::string fault_of(const operation& op, const fx::gpu& exec, const workspace& memory) {
  try {
    op.run(exec, memory.views());
    fx::sync(exec);
  } catch (const fx::index_error& error) {
    return bad_index(error);
  }
  return "no error";
}

template <class Work>
void on_every_thread(const Work& work) {
  std::latch start(thread_count);
  std::vector<std::jthread> threads;
  threads.reserve(thread_count);
  for (int number = 0; number != thread_count; ++number)
    threads.emplace_back([&, number] {
      INFO("thread ", number);
      start.arrive_and_wait();
      CHECK_NOTHROW(work(number));
    });
}

/// Half of the threads meet a bad index of their own while the others do not, and then they swap.
void check_own_results(const operation& op, const fx::gpu& exec, const workspace& memory, int thread) {
  const operand_values good(thread, size);
  for (const bool faulty : {thread % 2 == 0, thread % 2 != 0}) {
    memory.load(faulty ? good.with_bad_index(size + thread) : good);
    CHECK(fault_of(op, exec, memory) == (faulty ? bad_index(size + thread, 0, size) : "no error"));
    if (!faulty) CHECK(memory.differences_from(op.applied_to(good)) == no_operand);
  }
}

}  // namespace

// First in the file, so that the threads also race to set the library up.
TEST_CASE("eight threads on their own streams") {
  on_every_thread([](int thread) {
    const stream own;
    const workspace memory(operand_values{thread, size});
    for_each_operation([&](const operation& op) { check_own_results(op, own.exec(), memory, thread); });
  });
}

TEST_CASE("eight threads on their per-thread streams, which have one handle") {
  on_every_thread([](int thread) {
    const workspace memory(operand_values{thread, size});
    for (const char* name : {"gather", "compound scatter", "deterministic add_at", "masked read and write"}) {
      INFO(std::string(name));
      check_own_results(operation_named(name), fx::gpu{cudaStreamPerThread}, memory, thread);
    }
  });
}

TEST_CASE("faults wait on their own streams, after the threads that caused them have ended") {
  const stream streams[thread_count];
  const stream healthy;
  on_every_thread([&](int thread) {
    const workspace memory(operand_values(thread, size).with_bad_index(size + thread));
    operation_named("scatter").run(streams[thread].exec(), memory.views());
    CHECK(cudaStreamSynchronize(streams[thread].handle()) == cudaSuccess);
  });
  CHECK_NOTHROW(fx::sync(healthy.exec()));
  CHECK_NOTHROW(fx::sync(fx::gpu{}));
  CHECK_NOTHROW(fx::sync(fx::gpu{cudaStreamPerThread}));
  for (int thread = 0; thread != thread_count; ++thread)
    CHECK(index_error_of([&] { fx::sync(streams[thread].exec()); }) == bad_index(size + thread, 0, size));
}

TEST_CASE("indices, masks and values that arrive late on a non-blocking stream") {
  const stream side;
  const operand_values stale(1, size);
  const operand_values fresh(2, size);
  const workspace memory(stale);
  const workspace arriving(fresh);
  for_each_operation([&](const operation& op) {
    // Loading a kernel at its first launch may wait for the device, which would hide a missing order.
    memory.load(stale);
    CHECK(fault_of(op, side.exec(), memory) == "no error");

    memory.load(stale);
    delay(side.handle());
    CHECK(cudaMemcpyAsync(memory.data(), arriving.data(), memory.bytes(), cudaMemcpyDeviceToDevice,
                          side.handle()) == cudaSuccess);
    CHECK(fault_of(op, side.exec(), memory) == "no error");
    CHECK(memory.differences_from(op.applied_to(fresh)) == no_operand);
  });
}

}  // namespace concurrency_test
