// The host program has its own threads, captures and errors, and the library must not disturb them.
#include <thread>

#include "support/graph.hpp"
#include "support/harness.hpp"
#include "support/operations.hpp"
#include "support/watched_allocator.hpp"

namespace guest_test {
namespace {

constexpr int size = 1000;

auto filled(const fx::gpu& exec, int value) { return fx::eval(exec, fx::full(size, value)); }

/// Makes `follower` wait for `leader`, which within a capture forks or joins it.
void follow(const stream& follower, const stream& leader) {
  cudaEvent_t event = nullptr;
  REQUIRE(cudaEventCreateWithFlags(&event, cudaEventDisableTiming) == cudaSuccess);
  REQUIRE(cudaEventRecord(event, leader.handle()) == cudaSuccess);
  REQUIRE(cudaStreamWaitEvent(follower.handle(), event) == cudaSuccess);
  REQUIRE(cudaEventDestroy(event) == cudaSuccess);
}

/// `graph` requires that the capture ends well.
template <class Work>
void while_another_thread_captures(const Work& work) {
  const stream captured;
  const graph unharmed(captured, [&] {
    delay(captured.handle());
    std::thread([&] { CHECK_NOTHROW(work()); }).join();
  });
}

void leave_an_error() {
  void* never = nullptr;
  REQUIRE(cudaMalloc(&never, std::size_t{1} << 50) == cudaErrorMemoryAllocation);
}

}  // namespace

TEST_CASE("every operation runs while another thread captures in global mode") {
  for_each_operation([](const operation& op) {
    const stream mine;
    watched_allocator watched;
    for (fx::allocator* memory : std::initializer_list<fx::allocator*>{nullptr, &watched}) {
      const operand_values values(1, size);
      const workspace operands(values);
      while_another_thread_captures([&] {
        op.run(fx::gpu(mine.handle(), memory), operands.views());
        fx::sync(mine.exec());
      });
      CHECK(operands.differences_from(op.applied_to(values)) == no_operand);
    }
  });
}

TEST_CASE("transfers, faults and frees work while another thread captures") {
  const stream mine;
  while_another_thread_captures([&] {
    const auto x = fx::to_device(mine.exec(), fx::eval(fx::arange<int>(3)));
    CHECK(fx::to_host(mine.exec(), x)[2] == 2);
    CHECK_THROWS_AS(fx::item(mine.exec(), x(fx::list(3))), fx::index_error);
  });
}

TEST_CASE("what would ruin a capture is refused, and the capture survives" *
          doctest::test_suite("unsanitized")) {
  const stream side;
  const stream unforked;
  const auto x = zeros(size);
  const graph survivor(side, [&] {
    CHECK_THROWS_WITH_AS(fx::sync(side.exec()), doctest::Contains("cannot hold a wait"), fx::cuda_error);
    CHECK_THROWS_WITH_AS(fx::to_host(side.exec(), x), doctest::Contains("cannot hold a wait"),
                         fx::cuda_error);
    const auto made_here = filled(side.exec(), 7);
    CHECK_THROWS_WITH_AS(fx::assign(unforked.exec(), x, made_here), doctest::Contains("not been forked"),
                         fx::cuda_error);
    fx::assign(side.exec(), x, made_here);
  });
  survivor.replay();
  CHECK(contents(x) == ints(size, 7));

  cudaStream_t blocking = nullptr;
  cudaGraph_t captured = nullptr;
  REQUIRE(cudaStreamCreate(&blocking) == cudaSuccess);
  REQUIRE(cudaStreamBeginCapture(blocking, cudaStreamCaptureModeGlobal) == cudaSuccess);
  CHECK_THROWS_WITH_AS(fx::assign(fx::borrow(x), 1), doctest::Contains("blocking stream"), fx::cuda_error);
  CHECK(cudaStreamEndCapture(blocking, &captured) == cudaSuccess);
  CHECK(cudaGraphDestroy(captured) == cudaSuccess);
  CHECK(cudaStreamDestroy(blocking) == cudaSuccess);
}

TEST_CASE("an error that the caller has handled fails no operation" * doctest::test_suite("unsanitized")) {
  for_each_operation([](const operation& op) {
    const operand_values values(1, size);
    const workspace operands(values);
    leave_an_error();
    op.run(fx::gpu{}, operands.views());
    finish();
    CHECK(operands.differences_from(op.applied_to(values)) == no_operand);
  });
  leave_an_error();
  CHECK(contents(filled(fx::gpu{}, 1)) == ints(size, 1));
  CHECK(cudaGetLastError() == cudaErrorMemoryAllocation);  // only a call of CUB clears it
}

TEST_CASE("an array of a capture is read on a forked stream, and dropped before the join") {
  const stream origin;
  const stream forked;
  watched_allocator watched;
  for (fx::allocator* memory : std::initializer_list<fx::allocator*>{nullptr, &watched}) {
    const fx::gpu at_home(origin.handle(), memory);
    const auto out = zeros(size);
    const graph copy(origin, [&] {
      {
        const auto source = filled(at_home, 7);
        follow(forked, origin);
        delay(forked.handle());
        fx::assign(forked.exec(), out, source);
      }
      filled(at_home, 9);
      follow(origin, forked);
    });
    copy.replay();
    CHECK(contents(out) == ints(size, 7));
  }
}

TEST_CASE("a stream that was forked earlier waits for the eval that makes an array") {
  const stream origin;
  const stream forked;
  const auto out = zeros(size);
  const graph copy(origin, [&] {
    follow(forked, origin);
    delay(origin.handle());
    fx::assign(forked.exec(), out, filled(origin.exec(), 5));
    follow(origin, forked);
  });
  copy.replay();
  CHECK(contents(out) == ints(size, 5));
}

TEST_CASE("peer access names a device that does not exist" * doctest::test_suite("unsanitized")) {
  CHECK_NOTHROW(fx::allow_peer_access(0));
  CHECK_THROWS_WITH_AS(fx::allow_peer_access(1000), doctest::Contains("device 0 to device 1000"),
                       fx::cuda_error);
}

}  // namespace guest_test
