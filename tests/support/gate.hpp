// Holds a stream up for as long as a test wants, so that the order of streams is checked without a race.
#pragma once

#include <atomic>
#include <chrono>
#include <thread>

#include "backend.hpp"

namespace fancy::test {

/// Work queued on the stream after this waits for `open`. If the host waits for that work instead, the gate
/// opens by itself in the end, so that the test fails and does not hang.
class gate {
 public:
  explicit gate(cudaStream_t stream) : stream_(stream) {
    REQUIRE(cudaDeviceSynchronize() == cudaSuccess);
    REQUIRE(cudaLaunchHostFunc(stream, hold, &is_open_) == cudaSuccess);
  }
  gate(const gate&) = delete;
  gate& operator=(const gate&) = delete;
  ~gate() {
    open();
    cudaStreamSynchronize(stream_);
  }

  void open() { is_open_ = true; }

 private:
  static void hold(void* is_open) {
    for (int pauses = 0; pauses != 5000 && !*static_cast<std::atomic<bool>*>(is_open); ++pauses)
      std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }

  cudaStream_t stream_;
  std::atomic<bool> is_open_ = false;
};

/// The pause lets a stream that waits for nothing finish.
inline bool is_held_up(cudaStream_t stream) {
  std::this_thread::sleep_for(std::chrono::milliseconds(20));
  return cudaStreamQuery(stream) == cudaErrorNotReady;
}

}  // namespace fancy::test
