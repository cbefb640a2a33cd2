// What the library keeps for each device, once in the process.
#pragma once

#include <mutex>
#include <vector>

#include <fancy/exec/executor.hpp>
#include <fancy/exec/release_ledger.hpp>
#include <fancy/plan/plan.hpp>

namespace fancy::detail {

inline void sync_stream(const gpu& exec);

/// Never destroyed: an array with static storage may be freed after the registry is, and at exit a lender
/// may be gone already.
struct device_state {
  static device_state& current();

  FANCY_COLD explicit device_state(int number) : ordinal(number), pool(number), ledger(pool, streams) {
    const auto attribute = [&](cudaDeviceAttr which) {
      int value = 0;
      detail::check(cudaDeviceGetAttribute(&value, which, ordinal), "reading the device's properties");
      return value;
    };
    properties = {
        10 * attribute(cudaDevAttrComputeCapabilityMajor) + attribute(cudaDevAttrComputeCapabilityMinor),
        attribute(cudaDevAttrMultiProcessorCount), attribute(cudaDevAttrL2CacheSize),
        attribute(cudaDevAttrMaxSharedMemoryPerBlockOptin)};
  }

  int ordinal;
  device_properties properties{};
  stream_states streams;
  device_pool pool;
  release_ledger ledger;
};

class device_registry {
 public:
  device_registry() {
    int count = 0;
    detail::check(cudaGetDeviceCount(&count), "counting devices");
    states_.resize(count);
    wait_for_gpu = sync_stream;
  }
  device_registry(const device_registry&) = delete;
  device_registry& operator=(const device_registry&) = delete;
  ~device_registry() {
    for (const device_state* state : states_)
      if (state != nullptr) state->streams.print_uncollected_faults(state->ordinal);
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

FANCY_COLD FANCY_PROCESS_WIDE inline device_state& registered_device(int ordinal) {
  static device_registry all;
  return all.at(ordinal);
}

inline device_state& device_state::current() {
  int ordinal = 0;
  detail::check(cudaGetDevice(&ordinal), "finding the current device");
  static thread_local device_state* latest = nullptr;
  if (latest == nullptr || latest->ordinal != ordinal) latest = &registered_device(ordinal);
  return *latest;
}

}  // namespace fancy::detail
