// Freeing device memory in stream order, at once or after a graph capture.
#pragma once

#if defined(__CUDACC__)

#include <mutex>
#include <vector>

#include <fancy/exec/cuda_calls.hpp>
#include <fancy/exec/executor.hpp>

namespace fancy::detail {

/// Device memory, with the events of other streams that its free has to wait for.
struct device_allocation {
  void* data = nullptr;
  std::size_t bytes;
  int ordinal;
  cudaStream_t home;
  allocator* source;
  std::vector<cudaEvent_t> visitors = {};

  void free() const {
    const relaxed_capture relaxed;
    for (cudaEvent_t progress : visitors) succeeds(cudaStreamWaitEvent(home, progress));
    if (source != nullptr) {
      source->deallocate(data, bytes, home);
    } else {
      succeeds(cudaFreeAsync(data, home));
    }
  }
};

/// A graph can free only what it allocated. Other memory that is dropped during a capture waits here until
/// the caller next names its stream, which shows that the stream is still there.
class postponed_frees {
 public:
  static void add(device_allocation&& memory) {
    const std::lock_guard lock(mutex_);
    first_ = new entry{std::move(memory), first_};
  }

  /// The stream must not be capturing.
  static void finish(int ordinal, cudaStream_t stream) {
    while (const entry* due = take(ordinal, stream)) {
      due->memory.free();
      delete due;
    }
  }

 private:
  /// A bare list has no destructor, so an array with static storage can still use it at exit.
  struct entry {
    device_allocation memory;
    entry* next;
  };

  static entry* take(int ordinal, cudaStream_t stream) {
    const std::lock_guard lock(mutex_);
    for (entry** link = &first_; *link != nullptr; link = &(*link)->next)
      if ((*link)->memory.ordinal == ordinal && (*link)->memory.home == stream)
        return std::exchange(*link, (*link)->next);
    return nullptr;
  }

  static inline std::mutex mutex_;
  static inline entry* first_ = nullptr;
};

}  // namespace fancy::detail

#endif
