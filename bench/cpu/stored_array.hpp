// An array that cpu.py has written: element size, rank and extents as int64, then the row-major elements.
#pragma once

#include <sys/mman.h>

#include <cstdint>
#include <cstdlib>
#include <fstream>
#include <memory>
#include <stdexcept>
#include <string>
#include <vector>

namespace bench::cpu {

using std::int32_t;
using std::int64_t;
using std::uint8_t;

class stored_array {
 public:
  explicit stored_array(const std::string& path) {
    std::ifstream in(path, std::ios::binary);
    const auto next = [&] {
      int64_t value = 0;
      if (!in.read(reinterpret_cast<char*>(&value), sizeof value))
        throw std::runtime_error("cannot read " + path);
      return value;
    };
    bytes_ = element_bytes_ = next();
    for (int64_t rank = next(); rank > 0; --rank) bytes_ *= extents_.emplace_back(next());
    allocate();
    if (!in.read(data(), bytes_)) throw std::runtime_error(path + " is cut short");
  }

  char* data() const { return data_.get(); }
  int64_t bytes() const { return bytes_; }
  int64_t element_bytes() const { return element_bytes_; }
  const std::vector<int64_t>& extents() const { return extents_; }

  template <class T>
  T* elements(std::size_t rank) const {
    if (element_bytes_ != sizeof(T) || rank != extents_.size()) {
      throw std::runtime_error("an array has another type or rank than its workload expects");
    }
    return reinterpret_cast<T*>(data());
  }

 private:
  // NumPy asks for huge pages, so a fair comparison does too.
  void allocate() {
    constexpr int64_t huge_page = 2 << 20;
    const int64_t rounded = (bytes_ / huge_page + 1) * huge_page;
    data_.reset(static_cast<char*>(std::aligned_alloc(huge_page, rounded)));
    if (!data_) throw std::bad_alloc();
#if defined(MADV_HUGEPAGE)
    madvise(data(), rounded, MADV_HUGEPAGE);
#endif
  }

  struct release {
    void operator()(char* block) const { std::free(block); }
  };

  int64_t element_bytes_ = 0, bytes_ = 0;
  std::vector<int64_t> extents_;
  std::unique_ptr<char, release> data_;
};

// A workload's arguments, in the order of cpu_workloads.py. The first is the target.
using arguments = std::vector<stored_array>;

}  // namespace bench::cpu
