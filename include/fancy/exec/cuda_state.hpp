// What the library keeps for each device and stream: properties, a memory pool, and fault records.
#pragma once

#if defined(__CUDACC__)

#include <cuda_runtime.h>

#include <cstdio>
#include <mutex>
#include <new>
#include <vector>

#include <fancy/base/error.hpp>
#include <fancy/exec/cuda_calls.hpp>
#include <fancy/plan/strategy.hpp>

namespace fancy::detail {

/// Never freed, because a graph may hold its fault sink for as long as the process lives.
struct stream_state {
  /// The claim is in device memory, where a million bad indices contend cheaply. The record is in mapped
  /// host memory, so that looking for a fault needs no copy.
  fault_sink faults;
  /// Recorded after work that other streams may have to wait for.
  cudaEvent_t progress = nullptr;

  const void* key = nullptr;
  unsigned long long id = 0;
  bool id_is_current = false;
};

class device_state {
 public:
  static device_state& current() {
    int ordinal = 0;
    check(cudaGetDevice(&ordinal), "finding the current device");
    static thread_local device_state* latest = nullptr;
    if (latest == nullptr || latest->ordinal_ != ordinal) latest = &registered(ordinal);
    return *latest;
  }

  int ordinal() const { return ordinal_; }
  const device_properties& properties() const { return properties_; }
  cudaMemPool_t pool() const { return pool_; }

  /// Streams are found by handle. A new stream may reuse the handle of a destroyed one, so ids tell them
  /// apart; but a capturing stream cannot be asked for its id.
  stream_state& state_of(cudaStream_t stream, bool capturing) {
    unsigned long long id = 0;
    if (!capturing) check(cudaStreamGetId(stream, &id), "identifying the stream");
    const void* key = key_of(stream);
    const std::lock_guard lock(mutex_);
    stream_state* found = nullptr;
    for (stream_state* each : live_)
      if (each->key == key) found = each;
    if (found != nullptr && !capturing && found->id_is_current && found->id != id) {
      std::erase(live_, std::exchange(found, nullptr));
    }
    if (found == nullptr) found = add_stream(key);
    found->id = id;
    found->id_is_current = !capturing;
    return *found;
  }

  /// Takes the stream's fault, if it has one. Its work must be complete.
  fault collect(stream_state& state, cudaStream_t stream) {
    std::unique_lock lock(mutex_);
    if (!state.faults.record->raised) return {};
    const fault found = std::exchange(*state.faults.record, {});
    check(cudaMemsetAsync(state.faults.claimed, 0, sizeof(unsigned), stream), "clearing a fault");
    lock.unlock();  // every stream's statements need it, and must not wait for this one
    check(cudaStreamSynchronize(stream), "clearing a fault");
    return found;
  }

 private:
  static constexpr int records_per_block = 256;

  /// Device states are never destroyed: an array with static storage may be freed after the registry is.
  class registry {
   public:
    registry() {
      int count = 0;
      check(cudaGetDeviceCount(&count), "counting devices");
      states_.resize(count);
    }
    registry(const registry&) = delete;
    registry& operator=(const registry&) = delete;
    ~registry() {
      for (device_state* state : states_)
        if (state != nullptr) state->print_uncollected_faults();
    }

    device_state& at(int ordinal) {
      const std::lock_guard lock(mutex_);
      if (states_[ordinal] == nullptr) states_[ordinal] = new device_state(ordinal);
      return *states_[ordinal];
    }

   private:
    std::mutex mutex_;
    std::vector<device_state*> states_;
  };

  FANCY_COLD static device_state& registered(int ordinal) {
    static registry all;
    return all.at(ordinal);
  }

  FANCY_COLD explicit device_state(int ordinal) : ordinal_(ordinal) {
    const relaxed_capture relaxed;
    const auto attribute = [&](cudaDeviceAttr which) {
      int value = 0;
      check(cudaDeviceGetAttribute(&value, which, ordinal), "reading the device's properties");
      return value;
    };
    properties_ = {
        10 * attribute(cudaDevAttrComputeCapabilityMajor) + attribute(cudaDevAttrComputeCapabilityMinor),
        attribute(cudaDevAttrMultiProcessorCount), attribute(cudaDevAttrL2CacheSize)};
    cudaMemPoolProps pool{};
    pool.allocType = cudaMemAllocationTypePinned;
    pool.location = {cudaMemLocationTypeDevice, ordinal};
    check(cudaMemPoolCreate(&pool_, &pool), "creating the memory pool");
    // By default a pool returns everything at each wait, and the next statement's scratch is slow to get.
    std::size_t free_bytes = 0;
    std::size_t total_bytes = 0;
    check(cudaMemGetInfo(&free_bytes, &total_bytes), "reading the device's memory size");
    uint64_t kept_bytes = total_bytes / 8;
    check(cudaMemPoolSetAttribute(pool_, cudaMemPoolAttrReleaseThreshold, &kept_bytes),
          "creating the memory pool");
  }

  static const void* key_of(cudaStream_t stream) {
    static thread_local const char this_thread = 0;
    if (is_per_thread(stream)) return &this_thread;
    return stream == nullptr ? cudaStreamLegacy : stream;
  }

  FANCY_COLD stream_state* add_stream(const void* key) {
    const relaxed_capture relaxed;
    if (spare_records_ == 0) add_record_block();
    stream_state state;
    check(cudaEventCreateWithFlags(&state.progress, cudaEventDisableTiming), "creating an event");
    --spare_records_;
    state.faults = {blocks_.back().claimed + spare_records_, blocks_.back().record + spare_records_};
    state.key = key;
    return live_.emplace_back(new stream_state(state));
  }

  FANCY_COLD void add_record_block() {
    const char* doing = "allocating fault records";
    fault_sink& block = next_block_;
    if (block.record == nullptr)
      check(cudaHostAlloc(&block.record, records_per_block * sizeof(fault), cudaHostAllocMapped), doing);
    if (block.claimed == nullptr)
      check(cudaMalloc(&block.claimed, records_per_block * sizeof(unsigned)), doing);
    if (setup_ == nullptr) check(cudaStreamCreateWithFlags(&setup_, cudaStreamNonBlocking), doing);
    new (block.record) fault[records_per_block];
    check(cudaMemsetAsync(block.claimed, 0, records_per_block * sizeof(unsigned), setup_), doing);
    check(cudaStreamSynchronize(setup_), doing);
    blocks_.push_back(block);
    block = {};
    spare_records_ = records_per_block;
  }

  FANCY_COLD void print_uncollected_faults() const {
    if (blocks_.empty() || cudaSetDevice(ordinal_) != cudaSuccess || cudaDeviceSynchronize() != cudaSuccess)
      return;
    for (const fault_sink& block : blocks_) {
      // After cudaDeviceReset the records are gone.
      cudaPointerAttributes memory{};
      if (cudaPointerGetAttributes(&memory, block.record) != cudaSuccess || memory.type != cudaMemoryTypeHost)
        continue;
      for (int k = 0; k < records_per_block; ++k) try {
          if (block.record[k].raised) throw_fault(block.record[k]);
        } catch (const std::exception& error) {
          std::fprintf(stderr, "fancy: no fx::sync collected this error: %s\n", error.what());
        }
    }
  }

  int ordinal_;
  device_properties properties_{};
  cudaMemPool_t pool_ = nullptr;
  std::mutex mutex_;
  std::vector<stream_state*> live_;
  std::vector<fault_sink> blocks_;
  int spare_records_ = 0;
  fault_sink next_block_;         // what a failed attempt has allocated, for the next one
  cudaStream_t setup_ = nullptr;  // clears the claims, since the caller's stream may be capturing or blocked
};

}  // namespace fancy::detail

#endif
