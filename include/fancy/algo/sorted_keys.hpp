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

/// Either may be scratch.
struct sorted_keys {
  int64_t* keys;
  int64_t* order;  // the position that each key had
};

/// The keys are read as unsigned numbers of `bits` bits.
template <class Executor>
void add_sort(scheduler<Executor>& work, const int64_t* unsorted, int64_t count, [[maybe_unused]] int bits,
              sorted_keys into) {
  const char* purpose = "sort the indices";
  if constexpr (std::is_same_v<typename Executor::space, host>) {
    work.add({.purpose = purpose, .method = "cpu", .items = count}, [=](const running<Executor>& now) {
      const int64_t* from = now.real(unsorted);
      int64_t* keys = now.real(into.keys);
      int64_t* order = now.real(into.order);
      for (int64_t k = 0; k < count; ++k) order[k] = k;
      std::stable_sort(order, order + count, [&](int64_t a, int64_t b) {
        return static_cast<uint64_t>(from[a]) < static_cast<uint64_t>(from[b]);
      });
      for (int64_t k = 0; k < count; ++k) keys[k] = from[order[k]];
    });
  } else {
#if defined(__CUDACC__)
    const scratch<int64_t, device> numbers(work, shape{count});
    const auto places = numbers.term();
    detail::add_launch<kernel_set::fallback>(work, "number the indices", overwrite{}, places,
                                             full_term<iota<int64_t>>{{}, places.extents, {places.maps[0]}});
    detail::add_cub_call(work, purpose, "cub::DeviceRadixSort", count,
                         [=](const running<Executor>& now, void* storage, std::size_t& bytes) {
                           return cub::DeviceRadixSort::SortPairs(
                               storage, bytes, reinterpret_cast<const uint64_t*>(now.real(unsorted)),
                               reinterpret_cast<uint64_t*>(now.real(into.keys)), now.real(numbers.data()),
                               now.real(into.order), count, 0, bits, now.exec.stream);
                         });
#else
    detail::refuse_cub_call<Executor>();
#endif
  }
}

/// The same, into scratch.
template <class Executor>
sorted_keys add_sort(scheduler<Executor>& work, const int64_t* unsorted, int64_t count, int bits) {
  using column = scratch<int64_t, typename Executor::space>;
  const sorted_keys sorted{column(work, shape{count}).data(), column(work, shape{count}).data()};
  detail::add_sort(work, unsorted, count, bits, sorted);
  return sorted;
}

}  // namespace fancy::detail
