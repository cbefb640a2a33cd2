// Giving device memory back once no stream can still use it: at once where possible, or at a later call.
//
// A stream's handle may be used only while the caller vouches for it, by naming it in a call or by holding an
// array of it. So memory whose streams cannot be asked now waits here until each of them is named again.
#pragma once

#include <mutex>
#include <vector>

#include <fancy/exec/device_pool.hpp>
#include <fancy/exec/executor.hpp>
#include <fancy/exec/stream_states.hpp>

namespace fancy::detail {

/// Memory from the pool, from an allocator or on loan, with what its release has to wait for.
struct device_memory {
  void* data = nullptr;
  std::size_t bytes = 0;
  cudaStream_t home = nullptr;
  allocator* source = nullptr;
  owner lender = {};  // dropped when the loan ends

  std::vector<cudaEvent_t> visitors = {};
  /// Streams that may have queued work on it with no event. If there are any, home is one or is a visitor.
  std::vector<stream_state*> awaited = {};
  /// A graph can free only what it allocated, so other memory that is dropped during a capture waits.
  bool outlasts_capture = false;

  cudaEvent_t loan_done = nullptr;
  device_memory* next = nullptr;

  bool is_loan() const { return lender.get() != nullptr; }
  bool is_due() const { return awaited.empty() && !outlasts_capture; }
};

/// One for each device, which must be current.
class release_ledger {
 public:
  release_ledger(device_pool& pool, stream_states& streams) : pool_(pool), streams_(streams) {}

  void drop(device_memory& memory) {
    if (!memory.is_due()) return add(waiting_, new device_memory(std::move(memory)));
    release(memory, memory.home);
    if (memory.is_loan() || memory.loan_done != nullptr) end_finished_loans();
  }

  /// The caller has named `stream`, which is not capturing. `will_wait` says that it is about to wait for it.
  void revisit(cudaStream_t stream, bool will_wait = false) {
    if (!is_empty(waiting_)) release_waiting(stream, will_wait);
  }

  /// For streams that are never named again. Returns whether there was anything to give back.
  FANCY_COLD bool reclaim() {
    device_memory* stranded = take(waiting_, [](device_memory& each) { return !each.outlasts_capture; });
    const bool is_idle = stranded != nullptr && wait_for_device();
    const relaxed_capture relaxed;
    while (device_memory* each = pop(stranded)) {
      if (!is_idle) {
        add(waiting_, each);
        continue;
      }
      if (!each->is_loan()) detail::succeeds(cudaFree(each->data));
      delete each;
    }
    return is_idle;
  }

  /// `waited`, if given, is a stream that has just been waited for.
  void end_finished_loans(const cudaStream_t* waited = nullptr) {
    if (!is_empty(lent_)) poll_loans(waited);
  }

 private:
  /// Beyond this many, or the pool's spare limit, streams are given up on.
  static constexpr int most_waiting = 256;

  /// A lender's free is not ordered on our streams, and waiting for them would be a hidden wait. Nor can a
  /// stream callback call the lender, which may use CUDA or take Python's lock. So a loan that is still in
  /// use moves to `lent_`, until a later call on the host finds its event done.
  void release(device_memory& memory, cudaStream_t stream) {
    const relaxed_capture relaxed;
    for (cudaEvent_t progress : memory.visitors) detail::succeeds(cudaStreamWaitEvent(stream, progress));
    if (memory.source != nullptr) return memory.source->deallocate(memory.data, memory.bytes, stream);
    if (!memory.is_loan()) return pool_.free(memory.data, stream);
    if (!detail::is_pending(cudaStreamQuery(stream))) return;
    if (detail::succeeds(cudaEventCreateWithFlags(&memory.loan_done, cudaEventDisableTiming)) &&
        detail::succeeds(cudaEventRecord(memory.loan_done, stream))) {
      memory.home = stream;
      add(lent_, new device_memory(std::move(memory)));
    } else {
      detail::succeeds(cudaStreamSynchronize(stream));
    }
  }

  FANCY_COLD void release_waiting(cudaStream_t stream, bool will_wait) {
    stream_state* named = &streams_.of(stream);
    int stranded = 0;
    std::size_t stranded_bytes = 0;
    bool loan_is_overdue = false;
    bool is_recorded = false;
    device_memory* due = take(waiting_, [&](device_memory& each) {
      // A graph may still read a loan, so only a wait ends it.
      const bool is_home = each.home == stream && (will_wait || !each.is_loan());
      if (is_home) each.outlasts_capture = false;
      if (std::erase(each.awaited, named) > 0) {
        if (!std::exchange(is_recorded, true)) detail::succeeds(cudaEventRecord(named->progress, stream));
        each.visitors.push_back(named->progress);
      }
      if (each.is_due() || each.outlasts_capture) return each.is_due();
      ++stranded;
      stranded_bytes += each.bytes;
      loan_is_overdue = loan_is_overdue || (is_home && each.is_loan());
      return false;
    });
    while (device_memory* each = pop(due)) {
      release(*each, stream);
      delete each;
    }
    if (loan_is_overdue || stranded > most_waiting || stranded_bytes > pool_.spare_limit()) reclaim();
  }

  FANCY_COLD void poll_loans(const cudaStream_t* waited) {
    device_memory* finished = nullptr;
    {
      const relaxed_capture relaxed;
      // A stream's events complete in order, so a long queue costs one query. The stream that was waited for
      // is always asked: its handle may also name another thread's busy one.
      std::vector<cudaStream_t> busy;
      finished = take(lent_, [&](device_memory& each) {
        if (waited == nullptr || *waited != each.home)
          for (cudaStream_t stream : busy)
            if (stream == each.home) return false;
        if (!detail::is_pending(cudaEventQuery(each.loan_done))) return true;
        busy.push_back(each.home);
        return false;
      });
    }
    while (device_memory* each = pop(finished)) {
      detail::succeeds(cudaEventDestroy(each->loan_done));
      delete each;
    }
  }

  bool is_empty(device_memory* const& list) {
    const std::lock_guard lock(mutex_);
    return list == nullptr;
  }

  FANCY_COLD void add(device_memory*& list, device_memory* entry) {
    const std::lock_guard lock(mutex_);
    device_memory** end = &list;
    while (*end != nullptr) end = &(*end)->next;
    *end = entry;
  }

  /// Unlinks entries, so that they are released outside the lock: a lender may call back into the library.
  template <class Predicate>
  FANCY_COLD device_memory* take(device_memory*& list, const Predicate& is_wanted) {
    const std::lock_guard lock(mutex_);
    device_memory* taken = nullptr;
    device_memory** end = &taken;
    for (device_memory** link = &list; *link != nullptr;) {
      if (is_wanted(**link)) {
        *end = pop(*link);
        end = &(*end)->next;
      } else {
        link = &(*link)->next;
      }
    }
    return taken;
  }

  static device_memory* pop(device_memory*& list) {
    return list == nullptr ? nullptr : std::exchange(list, std::exchange(list->next, nullptr));
  }

  device_pool& pool_;
  stream_states& streams_;
  std::mutex mutex_;
  device_memory* waiting_ = nullptr;  // oldest first, in both
  device_memory* lent_ = nullptr;
};

}  // namespace fancy::detail
