// Gigabytes of device memory, filled and checked by plain kernels against closed forms.
#pragma once

#include <cstdint>

#include "backend.hpp"

namespace fancy::test {

/// A prime, so that an offset which wraps at 2^31 or 2^32 reads another value.
inline constexpr std::int64_t period = 251;
inline constexpr std::int64_t untouched = 255;

/// The sum of k % period for k in [0, count).
HOST_DEVICE constexpr std::int64_t pattern_sum(std::int64_t count) {
  const std::int64_t rest = count % period;
  return count / period * (period * (period - 1) / 2) + rest * (rest - 1) / 2;
}

template <class Body>
__global__ void for_each_position(std::int64_t count, Body body) {
  const std::int64_t threads = std::int64_t{gridDim.x} * blockDim.x;
  for (std::int64_t k = std::int64_t{blockIdx.x} * blockDim.x + threadIdx.x; k < count; k += threads) body(k);
}

template <class Body>
void run_plain_kernel(std::int64_t count, Body body) {
  for_each_position<<<8192, 256>>>(count, body);
  REQUIRE(cudaGetLastError() == cudaSuccess);
  REQUIRE(cudaDeviceSynchronize() == cudaSuccess);
}

class device_bytes {
 public:
  explicit device_bytes(std::int64_t count) { REQUIRE(cudaMalloc(&data_, count) == cudaSuccess); }
  device_bytes(const device_bytes&) = delete;
  device_bytes& operator=(const device_bytes&) = delete;
  ~device_bytes() { cudaFree(data_); }

  [[nodiscard]] std::uint8_t* data() const { return data_; }

 private:
  std::uint8_t* data_ = nullptr;
};

inline constexpr std::int64_t nowhere = INT64_MAX;

template <class T, class Expected>
struct note_if_wrong {
  const T* values;
  Expected expected;
  long long* first;

  __device__ void operator()(std::int64_t k) const {
    if (static_cast<std::int64_t>(values[k]) != expected(k) && k < *first) atomicMin(first, k);
  }
};

/// The first k at which values[k] is not expected(k), or `nowhere`.
template <class T, class Expected>
std::int64_t first_wrong(const T* values, std::int64_t count, Expected expected) {
  CHECK_NOTHROW(finish());
  const device_bytes cell(sizeof(long long));
  long long first = nowhere;
  copy_bytes(cell.data(), &first, sizeof first);
  run_plain_kernel(count,
                   note_if_wrong<T, Expected>{values, expected, reinterpret_cast<long long*>(cell.data())});
  copy_bytes(&first, cell.data(), sizeof first);
  return first;
}

struct layout {
  std::int64_t rows, columns;
  std::int64_t pitch = columns;  // of a target; a gap between rows keeps the two axes from merging

  [[nodiscard]] HOST_DEVICE std::int64_t size() const { return rows * columns; }
  [[nodiscard]] int longer_axis() const { return rows > columns ? 0 : 1; }

  /// Where the element at a row-major position goes when the longer axis is reversed.
  [[nodiscard]] HOST_DEVICE std::int64_t mirrored(std::int64_t k) const {
    if (rows <= columns) return k / columns * columns + columns - 1 - k % columns;
    return (rows - 1 - k / columns) * columns + k % columns;
  }
};

/// Row-major, with k % period at position k.
class huge_source {
 public:
  explicit huge_source(const layout& at)
      : memory_(at.size()), elements(memory_.data(), {at.rows, at.columns}) {
    run_plain_kernel(at.size(), write_pattern{memory_.data()});
  }

  struct write_pattern {
    std::uint8_t* data;
    __device__ void operator()(std::int64_t k) const { data[k] = static_cast<std::uint8_t>(k % period); }
  };

 private:
  device_bytes memory_;

 public:
  const view<std::uint8_t, 2, device> elements;
};

/// Has guard bytes before its rows, between them and after them.
class huge_target {
 public:
  explicit huge_target(const layout& at) : at_(at), memory_(bytes()) {}

  /// Sets every byte to `untouched`.
  [[nodiscard]] view<std::uint8_t, 2, device> cleared() const {
    REQUIRE(cudaMemset(memory_.data(), untouched, bytes()) == cudaSuccess);
    return {memory_.data() + guard, {at_.rows, at_.columns}, {at_.pitch, 1}};
  }

  /// `expected` takes an element's row-major position. The answer counts bytes from the first guard byte.
  template <class Expected>
  [[nodiscard]] std::int64_t first_wrong_byte(Expected expected) const {
    return first_wrong(memory_.data(), bytes(), with_guards<Expected>{at_, expected});
  }

  template <class Expected>
  struct with_guards {
    layout at;
    Expected expected;

    __device__ std::int64_t operator()(std::int64_t byte) const {
      const std::int64_t row = (byte - guard) / at.pitch;
      const std::int64_t column = byte - guard - row * at.pitch;
      return byte < guard || row >= at.rows || column >= at.columns ? untouched
                                                                    : expected(row * at.columns + column);
    }
  };

 private:
  static constexpr std::int64_t guard = 1 << 16;

  [[nodiscard]] std::int64_t bytes() const { return at_.rows * at_.pitch + 2 * guard; }

  layout at_;
  device_bytes memory_;
};

}  // namespace fancy::test
