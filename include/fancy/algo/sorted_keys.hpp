// A stable sort of keys that remembers where each came from.
#pragma once

#if defined(__CUDACC__)
#include <cub/device/device_radix_sort.cuh>
#endif

#include <algorithm>
#include <bit>

#include <fancy/algo/cub_call.hpp>
#include <fancy/exec/scratch.hpp>

namespace fancy::detail {

inline int bits_to_hold(int64_t highest) {
  return largest(std::bit_width(static_cast<uint64_t>(highest)), 1);
}

template <class Space>
struct sorted_keys {
  int64_t count;
  scratch<int64_t, Space> keys;
  scratch<int64_t, Space> order;  // the position that each key had

  /// The keys are read as unsigned numbers of `bits` bits.
  template <class Executor>
  sorted_keys(const Executor& exec, const int64_t* unsorted, int64_t size, [[maybe_unused]] int bits)
      : count(size), keys(exec, shape{size}), order(exec, shape{size}) {
    const full_term<iota<int64_t>> positions{{}, order.target().extents, {order.target().maps[0]}};
    if constexpr (std::is_same_v<Space, host>) {
      if (exec.settings.dry_run() != nullptr) {
        exec.settings.dry_run()->step("sort the indices", "cpu", count);
        return;
      }
      detail::launch<breadth::general>(exec, "number the indices", overwrite{}, order.target(), positions);
      std::stable_sort(order.data(), order.data() + count, [&](int64_t a, int64_t b) {
        return static_cast<uint64_t>(unsorted[a]) < static_cast<uint64_t>(unsorted[b]);
      });
      for (int64_t k = 0; k < count; ++k) keys.data()[k] = unsorted[order.data()[k]];
    } else {
#if defined(__CUDACC__)
      const auto numbers = detail::stage<int64_t, breadth::general>(detail::without_veto(exec),
                                                                    "number the indices", positions);

      detail::call_cub(
          exec, "sort the indices", "cub::DeviceRadixSort", count, [&](void* storage, std::size_t& bytes) {
            return cub::DeviceRadixSort::SortPairs(storage, bytes,
                                                   reinterpret_cast<const uint64_t*>(unsorted),
                                                   reinterpret_cast<uint64_t*>(keys.data()), numbers.data(),
                                                   order.data(), count, 0, bits, exec.stream);
          });
#endif
    }
  }
};

}  // namespace fancy::detail
