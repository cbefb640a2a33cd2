// One element of a term at a time, for `e[...]` and iterators.
#pragma once

#include <fancy/base/update_rule.hpp>
#include <fancy/term/term.hpp>

namespace fancy::detail {

/// Calls `use` with the cursor of one element. On the host a bad index throws; on the device it goes to
/// `faults`.
FANCY_MAY_CALL_HOST
template <class Node, int Rank, class Use>
FANCY_HD auto at_element(const term<Node, Rank>& tree, const coordinates<Rank>& position,
                         [[maybe_unused]] const fault_sink& faults, const Use& use) {
#if defined(__CUDA_ARCH__)
  return use(tree.template cursor_at<std::is_same_v<typename Node::space, device>>(position, faults));
#else
  host_faults found;
  const auto result = use(tree.template cursor_at<false>(position, found.sink()));
  if constexpr (indexed<Node>) found.throw_if_raised();
  return result;
#endif
}

template <class Node, int Rank>
FANCY_HD auto load_element(const term<Node, Rank>& tree, const coordinates<Rank>& position,
                           const fault_sink& faults) {
  return detail::at_element(tree, position, faults,
                            [&](const auto& cursor) { return tree.node.template load<0>(cursor)[0]; });
}

/// The address of one element of a target, or null if its index skips or misses.
template <class Node, int Rank>
FANCY_HD auto locate_element(const term<Node, Rank>& tree, const coordinates<Rank>& position,
                             const fault_sink& faults) {
  return detail::at_element(tree, position, faults, [&](const auto& cursor) {
    typename Node::value_type* place = nullptr;
    tree.node.template locate<0>(cursor,
                                 [&](const auto& where) { place = where.active != 0 ? where[0] : nullptr; });
    return place;
  });
}

#if defined(__CUDACC__)
template <std::size_t Bytes, std::size_t Alignment>
__device__ __align__(Alignment) unsigned char nowhere[Bytes];
#endif

/// On the device a bad index cannot throw, so its reference is to a zero that is not the caller's memory.
template <class T>
FANCY_HD T& place_or_nowhere(T* place) {
#if defined(__CUDA_ARCH__)
  if (place == nullptr) {
    place = reinterpret_cast<T*>(nowhere<sizeof(T), alignof(T)>);
    *place = zero<T>();
  }
#endif
  return *place;
}

/// What `e[...]` gives for a gather with or_skip or or_fill. A plain reference will not do: an index that
/// skips has no place, and there a write is dropped and a read gives `value`.
template <class T>
class element_reference {
 public:
  using value_type = T;

  FANCY_HD element_reference(T* place, const T& value) : place_(place), value_(value) {}
  element_reference(const element_reference&) = default;
  ~element_reference() = default;

  FANCY_HD operator T() const { return place_ != nullptr ? *place_ : value_; }

  FANCY_HD const element_reference& operator=(const T& value) const {
    if (place_ != nullptr) *place_ = value;
    return *this;
  }
  // NOLINTNEXTLINE(bugprone-unhandled-self-assignment): the value is copied first
  FANCY_HD const element_reference& operator=(const element_reference& other) const {
    return *this = static_cast<T>(other);
  }

  // As on a plain reference, the step is computed before it is cast to T.
  template <class U = T>
  FANCY_HD const element_reference& operator+=(const U& value) const {
    return step(plus{}, value);
  }
  template <class U = T>
  FANCY_HD const element_reference& operator-=(const U& value) const {
    return step(minus{}, value);
  }
  template <class U = T>
  FANCY_HD const element_reference& operator*=(const U& value) const {
    return step(multiplies{}, value);
  }
  template <class U = T>
  FANCY_HD const element_reference& operator/=(const U& value) const {
    if constexpr (std::is_arithmetic_v<T> && std::is_arithmetic_v<U>) {
      return *this = detail::convert<T>(T(*this) / value);
    } else if constexpr (half_float<T>) {
      return step(divides{}, value);
    } else {
      return *this = T(T(*this) / T(value));
    }
  }

  friend FANCY_HD void swap(const element_reference& a, const element_reference& b) noexcept {
    const T held = a;
    a = b;
    b = held;
  }

 private:
  template <class Op, class U>
  FANCY_HD const element_reference& step(Op op, const U& value) const {
    if constexpr (number<T> && number<U>) {
      return *this = detail::combine<false>(op, T(*this), detail::convert<carried_type<Op, T, U>>(value));
    } else {
      return *this = op(T(*this), T(value));
    }
  }

  T* place_;
  T value_;
};

/// One element: a reference if the tree can be written, and a value otherwise.
template <class Node, int Rank>
FANCY_HD decltype(auto) element_at(const term<Node, Rank>& tree, const coordinates<Rank>& position,
                                   const fault_sink& faults) {
  using T = typename Node::value_type;
  if constexpr (!writable<Node>) {
    return detail::load_element(tree, position, faults);
  } else if constexpr (!indexed<Node>) {
    return *detail::locate_element(tree, position, faults);
  } else if constexpr (!may_lack_place<Node>) {
    return detail::place_or_nowhere(detail::locate_element(tree, position, faults));
  } else {
    T* place = detail::locate_element(tree, position, faults);
    return element_reference<T>(
        place, place == nullptr && has_fill<Node> ? detail::load_element(tree, position, faults) : zero<T>());
  }
}

}  // namespace fancy::detail
