// Device memory that another library lends, and gets back once the work queued on it is done.
#pragma once

#if defined(__CUDACC__)

#include <mutex>
#include <vector>

#include <fancy/exec/gpu.hpp>

namespace fancy::detail {

/// The allocator of a single device_buffer, which so tracks its streams as any array does.
///
/// A lender's free is not ordered on our streams, and waiting for them would be a hidden wait. Nor can a
/// stream callback call the lender, which may use CUDA or take Python's lock. So a loan that is still in use
/// is kept, with an event, until a later call on the host finds that event done.
class device_loan final : public allocator {
 public:
  /// `lender` is dropped when the loan ends.
  static owner begin(const gpu& exec, const owner& lender) {
    after_each_wait = end_finished;
    auto* loan = new device_loan(lender);
    try {
      return owner(new device_buffer(gpu(exec.stream, loan), 1));
    } catch (...) {
      delete loan;
      throw;
    }
  }

  /// Ends the loans whose work is done. `waited`, if given, is a stream that has just been waited for.
  static void end_finished(const cudaStream_t* waited = nullptr) {
    std::vector<device_loan*> finished;
    {
      const std::lock_guard lock(kept().mutex);
      if (kept().loans.empty()) return;
      const relaxed_capture relaxed;
      // A stream's events complete in order, so a long queue costs one query.
      std::vector<cudaStream_t> busy;
      std::erase_if(kept().loans, [&](device_loan* loan) {
        if (loan->is_in_use(waited, busy)) return false;
        finished.push_back(loan);
        return true;
      });
    }
    // Outside the lock, since a lender may call back into the library.
    for (device_loan* loan : finished) delete loan;
  }

  device_loan(const device_loan&) = delete;
  device_loan& operator=(const device_loan&) = delete;
  ~device_loan() override {
    if (done_ != nullptr) succeeds(cudaEventDestroy(done_));
  }

  /// The views hold the real address.
  void* allocate(std::size_t /*bytes*/, cudaStream_t /*stream*/) override { return this; }

  void deallocate(void* /*data*/, std::size_t /*bytes*/, cudaStream_t stream) noexcept override {
    stream_ = stream;
    if (capture_of(stream) != 0) {
      keep();
      return;
    }
    if (is_pending(cudaStreamQuery(stream)) && record_progress()) {
      keep();
    } else {
      delete this;
    }
    end_finished();
  }

 private:
  struct ledger {
    std::mutex mutex;
    std::vector<device_loan*> loans;
  };

  explicit device_loan(const owner& lender) : lender_(lender) {}

  /// Never destroyed: at exit a lender may be gone already.
  static ledger& kept() {
    static auto* all = new ledger;
    return *all;
  }

  /// Any other failure means that the context is broken, and runs nothing.
  static bool is_pending(cudaError_t status) {
    if (cudaPeekAtLastError() == cudaErrorNotReady) static_cast<void>(cudaGetLastError());
    return status == cudaErrorNotReady;
  }

  void keep() {
    const std::lock_guard lock(kept().mutex);
    kept().loans.push_back(this);
  }

  /// Where no event can be had, it waits instead, and returns false.
  bool record_progress() {
    if (cudaEventCreateWithFlags(&done_, cudaEventDisableTiming) == cudaSuccess &&
        cudaEventRecord(done_, stream_) == cudaSuccess)
      return true;
    succeeds(cudaStreamSynchronize(stream_));
    return false;
  }

  bool is_in_use(const cudaStream_t* waited, std::vector<cudaStream_t>& busy) const {
    if (done_ == nullptr) return waited == nullptr || *waited != stream_;
    // The stream that was waited for is always asked: its handle may name a busy one on another device.
    if (waited == nullptr || *waited != stream_)
      for (cudaStream_t each : busy)
        if (each == stream_) return true;
    if (!is_pending(cudaEventQuery(done_))) return false;
    busy.push_back(stream_);
    return true;
  }

  owner lender_;
  cudaStream_t stream_ = nullptr;
  cudaEvent_t done_ = nullptr;  // null if the stream was capturing, when only a wait for it tells
};

}  // namespace fancy::detail

#endif
