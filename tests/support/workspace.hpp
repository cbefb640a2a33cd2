// The operands of operations.hpp, in memory that the library neither allocated nor filled.
#pragma once

#include <cstdlib>
#include <string>

#include "arrays.hpp"

namespace fancy::test {

struct operand_values {
  int64s target;
  int64s second;  // another target; a permutation at first
  int64s values;
  int64s order;  // a permutation
  int64s index;  // half of it is one hot key
  std::vector<std::uint8_t> mask;

  /// Enough for a split reduction, and for three rounds of an ordered sum.
  static constexpr std::int64_t usual_size = 10'007;

  /// Every operand differs from seed to seed. The size must not be a multiple of 7919 or 4001.
  explicit operand_values(std::int64_t seed, std::int64_t size = usual_size) {
    for (std::int64_t k = 0; k != size; ++k) {
      target.push_back(1000 + k + seed);
      second.push_back((k * 4001 + seed) % size);
      values.push_back((k * 37 + seed * 11) % 1000 - 300);
      order.push_back((k * 7919 + seed) % size);
      index.push_back(k % 2 == 0 ? seed : (k * k * 31 + seed) % size);
      mask.push_back(k * 2654435761 / 128 % (2 + seed) == 0 ? 1 : 0);
    }
  }

  /// Puts `bad` in both indices, at a place that the mask selects.
  [[nodiscard]] operand_values with_bad_index(std::int64_t bad) const {
    operand_values result = *this;
    const std::size_t place = index.size() / 2;
    result.order[place] = result.index[place] = bad;
    result.mask[place] = 1;
    return result;
  }
};

struct operand_views {
  view<std::int64_t, 1, space> target, second, values, order, index;
  view<bool, 1, space> mask;
};

class workspace {
 public:
  explicit workspace(const operand_values& initial) : size_(initial.target.size()) {
#ifdef TESTS_DEVICE
    REQUIRE(cudaMalloc(&block_, bytes()) == cudaSuccess);
#else
    block_ = static_cast<std::int64_t*>(std::malloc(bytes()));
#endif
    load(initial);
  }
  workspace(const workspace&) = delete;
  workspace& operator=(const workspace&) = delete;
  ~workspace() {
#ifdef TESTS_DEVICE
    cudaFree(block_);
#else
    std::free(block_);
#endif
  }

  [[nodiscard]] void* data() const { return block_; }
  [[nodiscard]] std::size_t bytes() const { return size_ * (5 * sizeof(std::int64_t) + 1); }

  [[nodiscard]] operand_views views() const {
    const shape extents{size_};
    return {{row(0), extents}, {row(1), extents}, {row(2), extents},
            {row(3), extents}, {row(4), extents}, {reinterpret_cast<bool*>(row(5)), extents}};
  }

  /// The data is there for every stream when this returns.
  void load(const operand_values& from) const {
    int number = 0;
    for (const int64s* each : {&from.target, &from.second, &from.values, &from.order, &from.index})
      copy_bytes(row(number++), each->data(), size_ * sizeof(std::int64_t));
    copy_bytes(row(number), from.mask.data(), size_);
#ifdef TESTS_DEVICE
    REQUIRE(cudaStreamSynchronize(nullptr) == cudaSuccess);
#endif
  }

  /// The names of the operands that do not hold what is expected. Work on other streams must be over.
  [[nodiscard]] std::string differences_from(const operand_values& expected) const {
    return differing("target ", 0, expected.target) + differing("second ", 1, expected.second) +
           changed_inputs(expected);
  }

  [[nodiscard]] std::string changed_inputs(const operand_values& expected) const {
    return differing("values ", 2, expected.values) + differing("order ", 3, expected.order) +
           differing("index ", 4, expected.index) + differing("mask ", 5, expected.mask);
  }

 private:
  [[nodiscard]] std::int64_t* row(int number) const { return block_ + number * size_; }

  template <class T>
  std::string differing(const char* name, int number, const std::vector<T>& expected) const {
    std::vector<T> found(size_);
    copy_bytes(found.data(), row(number), size_ * sizeof(T));
    return found == expected ? "" : name;
  }

  std::size_t size_;
  std::int64_t* block_ = nullptr;
};

/// What `differences_from` gives when all is well.
inline const std::string no_operand;

}  // namespace fancy::test
