// Shared ownership of memory. A count of our own, because <memory> alone would double the compile time.
#pragma once

#include <atomic>
#include <cstdio>
#include <new>

#include <fancy/base/config.hpp>

namespace fancy::detail {

/// One allocation. The destructor is virtual so that a unit built without CUDA can free device memory.
class buffer {
 public:
  buffer() = default;
  buffer(const buffer&) = delete;
  buffer& operator=(const buffer&) = delete;
  virtual ~buffer() = default;

  void* data() const { return data_; }

 protected:
  void* data_ = nullptr;

 private:
  friend class owner;
  std::atomic<int64_t> owners_{1};
};

class owner {
 public:
  owner() = default;
  explicit owner(buffer* adopted) : buffer_(adopted) {}
  owner(const owner& other) : buffer_(other.buffer_) {
    if (buffer_ != nullptr) buffer_->owners_.fetch_add(1, std::memory_order_relaxed);
  }
  owner(owner&& other) noexcept : buffer_(std::exchange(other.buffer_, nullptr)) {}
  owner& operator=(owner other) noexcept {
    std::swap(buffer_, other.buffer_);
    return *this;
  }
  // Not inlined, or g++ warns of a use after free on paths that the count rules out.
  [[gnu::noinline]] ~owner() {
    if (buffer_ != nullptr && buffer_->owners_.fetch_sub(1, std::memory_order_acq_rel) == 1) delete buffer_;
  }

  buffer* get() const { return buffer_; }
  template <class T>
  T* data() const {
    return buffer_ != nullptr ? static_cast<T*>(buffer_->data()) : nullptr;
  }

 private:
  buffer* buffer_ = nullptr;
};

/// The arrays that an expression keeps alive. With none it is trivially copyable.
template <int Count>
struct owners {
  owner each[Count];

  // A copy of these in every expression's own would be much of a file's code.
  owners() = default;
  FANCY_OUT_OF_LINE owners(const owners&) = default;
  owners& operator=(const owners&) = default;
  FANCY_OUT_OF_LINE ~owners() = default;

  owner* begin() { return each; }
  const owner* begin() const { return each; }
  const owner* end() const { return each + Count; }
};

template <>
struct owners<0> {
  static owner* begin() { return nullptr; }
  static owner* end() { return nullptr; }
};

/// Returns the end of the copies.
FANCY_OUT_OF_LINE inline owner* copy_owners(const owner* first, const owner* last, owner* to) {
  while (first != last) *to++ = *first++;
  return to;
}

template <int... Counts>
auto join(const owners<Counts>&... parts) {
  constexpr int total = (Counts + ... + 0);
  owners<total> joined;
  if constexpr (total > 0) {
    owner* next = joined.each;
    ((next = detail::copy_owners(parts.begin(), parts.end(), next)), ...);
  }
  return joined;
}

/// A std::bad_alloc that says how much was asked for. It must not allocate.
class out_of_host_memory final : public std::bad_alloc {
 public:
  explicit out_of_host_memory(std::size_t bytes) {
    std::snprintf(message_, sizeof(message_), "allocating %zu bytes of host memory: out of memory", bytes);
  }
  const char* what() const noexcept override { return message_; }

 private:
  char message_[80];
};

class host_buffer final : public buffer {
 public:
  explicit host_buffer(std::size_t bytes) {
    try {
      data_ = ::operator new(bytes, alignment);
    } catch (const std::bad_alloc&) {
      throw out_of_host_memory(bytes);
    }
  }
  ~host_buffer() override { ::operator delete(data_, alignment); }

 private:
  static constexpr std::align_val_t alignment{64};
};

}  // namespace fancy::detail
