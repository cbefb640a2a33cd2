// What the library keeps for each stream of a device: a fault record, and events.
#pragma once

#include <cstdio>
#include <ctime>
#include <mutex>
#include <new>
#include <vector>

#include <fancy/exec/cuda_calls.hpp>

namespace fancy::detail {

/// Never freed, because a graph may hold its fault sink for as long as the process lives. Its address names
/// the stream safely after the stream has been destroyed.
struct stream_state {
  /// The claim is in device memory, where a million bad indices contend cheaply. The record is in mapped
  /// host memory, so that looking for a fault needs no copy.
  fault_sink faults = {};
  /// Recorded after work that other streams may have to wait for.
  cudaEvent_t progress = nullptr;
  /// The same within a capture. An event that was last recorded in one means nothing outside it.
  cudaEvent_t captured_progress = nullptr;

  const void* key = nullptr;
  unsigned long long id = 0;
  bool id_is_current = false;
};

FANCY_PROCESS_WIDE inline const void* key_of_this_thread() {
  static thread_local char anchor;
  return &anchor;
}

class stream_states {
 public:
  /// Streams are found by handle. A new stream may reuse the handle of a destroyed one, so ids tell them
  /// apart; but a capturing stream cannot be asked for its id.
  FANCY_OUT_OF_LINE stream_state& of(cudaStream_t stream, bool capturing = false) {
    stream_state wanted{.key = detail::is_per_thread(stream) ? key_of_this_thread()
                               : stream == nullptr           ? cudaStreamLegacy
                                                             : stream,
                        .id_is_current = !capturing};
    if (!capturing) detail::check(cudaStreamGetId(stream, &wanted.id), "identifying the stream");
    stream_state* known = find(wanted);
    return known != nullptr ? *known : add(wanted);
  }

  /// Takes the stream's fault, if it has one. Its work must be complete.
  fault collect(cudaStream_t stream) {
    const fault_sink faults = of(stream).faults;
    std::unique_lock lock(mutex_);
    if (!faults.record->raised) return {};
    const fault found = std::exchange(*faults.record, {});
    lock.unlock();
    detail::check(cudaMemsetAsync(faults.claimed, 0, sizeof(unsigned), stream), "clearing a fault");
    detail::check(cudaStreamSynchronize(stream), "clearing a fault");
    return found;
  }

  /// Runs at exit, which a kernel that never ends must not hold up. The default stream gets a moment, since
  /// a small program's last statement is often still queued there.
  FANCY_COLD void print_uncollected_faults(int ordinal) const {
    if (blocks_.empty() || cudaSetDevice(ordinal) != cudaSuccess) return;
    const relaxed_capture relaxed;
    const double deadline = seconds() + 0.2;
    while (detail::capture_of(cudaStreamLegacy) == no_capture &&
           detail::is_pending(cudaStreamQuery(cudaStreamLegacy)))
      if (seconds() > deadline) break;
    for (const fault* records : blocks_) {
      // After cudaDeviceReset the records are gone.
      cudaPointerAttributes memory{};
      if (cudaPointerGetAttributes(&memory, records) != cudaSuccess || memory.type != cudaMemoryTypeHost)
        continue;
      for (int k = 0; k < records_per_block; ++k) try {
          if (records[k].raised) throw_fault(records[k]);
        } catch (const std::exception& error) {
          std::fprintf(stderr, "fancy: no fx::sync collected this error: %s\n", error.what());
        }
    }
  }

 private:
  static constexpr int records_per_block = 256;

  static double seconds() {
    std::timespec now{};
    std::timespec_get(&now, TIME_UTC);
    return static_cast<double>(now.tv_sec) + 1e-9 * static_cast<double>(now.tv_nsec);
  }

  stream_state* find(const stream_state& wanted) {
    const std::lock_guard lock(mutex_);
    for (stream_state*& each : live_) {
      if (each->key != wanted.key) continue;
      if (wanted.id_is_current && each->id_is_current && each->id != wanted.id) {
        each = live_.back();
        live_.pop_back();
        return nullptr;
      }
      each->id = wanted.id;
      each->id_is_current = wanted.id_is_current;
      return each;
    }
    return nullptr;
  }

  FANCY_COLD stream_state& add(stream_state state) {
    const std::lock_guard growing(growth_mutex_);
    if (stream_state* known = find(state)) return *known;
    const relaxed_capture relaxed;
    if (spare_records_ == 0) add_record_block();
    for (cudaEvent_t* event : {&state.progress, &state.captured_progress})
      detail::check(cudaEventCreateWithFlags(event, cudaEventDisableTiming), "creating an event");
    --spare_records_;
    state.faults = {latest_block_.claimed + spare_records_, latest_block_.record + spare_records_};
    const std::lock_guard lock(mutex_);
    return *live_.emplace_back(new stream_state(state));
  }

  FANCY_COLD void add_record_block() {
    const char* doing = "allocating fault records";
    fault_sink& block = next_block_;
    if (block.record == nullptr)
      detail::check(cudaHostAlloc(&block.record, records_per_block * sizeof(fault), cudaHostAllocMapped),
                    doing);
    if (block.claimed == nullptr)
      detail::check(cudaMalloc(&block.claimed, records_per_block * sizeof(unsigned)), doing);
    if (setup_ == nullptr) detail::check(cudaStreamCreateWithFlags(&setup_, cudaStreamNonBlocking), doing);
    new (block.record) fault[records_per_block];
    detail::check(cudaMemsetAsync(block.claimed, 0, records_per_block * sizeof(unsigned), setup_), doing);
    detail::check(cudaStreamSynchronize(setup_), doing);
    blocks_.push_back(block.record);
    latest_block_ = std::exchange(block, {});
    spare_records_ = records_per_block;
  }

  std::mutex mutex_;  // every statement needs it, so no CUDA call is made under it
  std::vector<stream_state*> live_;

  std::mutex growth_mutex_;  // for the members below
  std::vector<const fault*> blocks_;
  fault_sink latest_block_;
  int spare_records_ = 0;
  fault_sink next_block_;         // what a failed attempt has allocated, for the next one
  cudaStream_t setup_ = nullptr;  // clears the claims, since the caller's stream may be capturing or blocked
};

}  // namespace fancy::detail
