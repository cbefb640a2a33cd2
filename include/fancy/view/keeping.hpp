// A non-owning type that was made from a temporary array, and keeps it alive.
#pragma once

#include <fancy/host/buffer.hpp>
#include <fancy/view/view.hpp>

namespace fancy::detail {

/// An owner that may be passed to a kernel, where its copies own nothing.
class host_side_owner {
 public:
  explicit host_side_owner(const owner& array) : array_(array) {}
#if defined(__CUDA_ARCH__)
  FANCY_HD host_side_owner(const host_side_owner& /*other*/) {}
  FANCY_HD host_side_owner& operator=(const host_side_owner& /*other*/) { return *this; }
  FANCY_HD ~host_side_owner() {}
#else
  FANCY_HD host_side_owner(const host_side_owner& other) : array_(other.array_) {}
  FANCY_HD host_side_owner& operator=(const host_side_owner& other) {
    array_ = owner(other.array_);
    return *this;
  }
  FANCY_HD ~host_side_owner() { array_.~owner(); }
#endif

 private:
  union {
    owner array_;
  };
};

template <class Base>
class keeping : public Base {
 public:
  keeping(const Base& elements, const owner& array) : Base(elements), array_(array) {}

  using Base::operator=;

 private:
  host_side_owner array_;
};

template <class T, int Rank, class Space>
struct operand_traits<keeping<view<T, Rank, Space>>> : operand_traits<view<T, Rank, Space>> {};

}  // namespace fancy::detail
