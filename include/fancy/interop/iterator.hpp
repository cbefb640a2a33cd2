// begin() and end(), and an output iterator that accumulates.
#pragma once

#if defined(__CUDACC__)
#include <thrust/device_ptr.h>
#include <thrust/iterator/counting_iterator.h>
#endif

#include <fancy/exec/flattened.hpp>
#include <fancy/op/assign.hpp>

namespace fancy {
namespace detail {

/// The category that tells Thrust where an iterator's elements live, and where its bad indices are reported.
/// A generator that can fail has no stream to report to, so it stays on the host.
template <class Space, bool CanFail>
struct iterator_home {
  static_assert(!std::is_same_v<Space, device>,
                "fancy: device data can only be iterated in a file compiled by nvcc");
  using category = std::random_access_iterator_tag;
  static fault_sink faults() { return {}; }
};

#if defined(__CUDACC__)
template <bool CanFail>
struct iterator_home<device, CanFail> {
  // Thrust takes a bare random_access_device_iterator_tag for the host's.
  using category = std::iterator_traits<thrust::device_ptr<int>>::iterator_category;
  static fault_sink faults() {
    return CanFail ? gpu_machine(default_executor<device>()).faults() : fault_sink{};
  }
};

/// Only this name differs from what other compilers see, so the linker may keep either's begin().
template <>
struct iterator_home<anywhere, false> {
  using category = std::iterator_traits<thrust::counting_iterator<int64_t>>::iterator_category;  // any system
  static fault_sink faults() { return {}; }
};
#endif

template <class Node>
using home_of = iterator_home<typename Node::space, (indexed<Node>)>;

template <class E>
auto flatten(const E& source) {
  using node = typename lowered<E>::node_type;
  const auto whole = detail::at_own_full_rank(detail::lower(source));
  surveyed<node>(whole).require_memory();
  return flattened<node, detail::largest(E::rank, 1)>(whole, home_of<node>::faults());
}

/// Device memory cannot be read from the host, and a crash would not say so.
template <class Flattened, class Space>
struct elements_in {
  using value_type = typename Flattened::value_type;

  Flattened elements;

  FANCY_HD decltype(auto) operator()(int64_t position) const {
#if !defined(__CUDA_ARCH__)
    if constexpr (std::is_same_v<Space, device>)
      throw std::logic_error(
          "fancy: an iterator over device data was dereferenced on the host; use fx::item or fx::to_host");
#endif
    return elements(position);
  }
};

template <operand E>
struct iterators<E> {
  static auto at(const E& source, int64_t position) {
    using access = elements_in<decltype(detail::flatten(source)), typename E::space>;
    return position_iterator<access, typename home_of<typename lowered<E>::node_type>::category>(
        {detail::flatten(source)}, position);
  }
};

template <class T, int Rank>
struct iterators<array<T, Rank, host>> {
  static T* at(const array<T, Rank, host>& source, int64_t position) { return source.data() + position; }
};

#if defined(__CUDACC__)
template <class T, int Rank>
struct iterators<array<T, Rank, device>> {
  static thrust::device_ptr<T> at(const array<T, Rank, device>& source, int64_t position) {
    return thrust::device_ptr<T>(source.data() + position);
  }
};
#endif

template <class Flattened, class Op, bool OnDevice>
struct accumulating_sink {
  using element = typename Flattened::value_type;

  /// The caller's own operation gets elements, since its other overloads may not compile.
  template <class Value>
  static constexpr bool takes =
      is_ufunc<Op> && (number<Value> || std::is_convertible_v<const Value&, element>) &&
      !(integer<element> && integer<Value> && !is_associative<Op>);

  Flattened places;
  Op op;

  template <class Value>
  FANCY_HD void operator()(int64_t position, const Value& value) const {
    if (auto* place = places.locate(position))
      detail::atomic_combine<OnDevice>(place, detail::as_update_of<element>(value), op, device_scope_tag{});
  }
};

}  // namespace detail

/// An output iterator over a target: `it[k] = value` does `reduce_at` on the target's element k, atomically.
template <detail::operand Target, class Op>
auto reduce_at_iterator(const Target& target, const Op& op) {
  if constexpr (detail::is_deferred<Target>) {
    static_assert(
        detail::never<Target>,
        "fancy: an iterator owns nothing, so its target cannot hold a mask or a reduction; name the "
        "index first, with fx::nonzero or fx::eval");
    return static_cast<typename Target::value_type*>(nullptr);
  } else {
    using node = typename detail::lowered<Target>::node_type;
    static_assert(detail::writable<node>, "fancy: cannot write to a computed value or a read-only target");
    using sink = detail::accumulating_sink<decltype(detail::flatten(target)), Op,
                                           std::is_same_v<typename node::space, device>>;
    return detail::position_iterator<detail::write_only_access<typename Target::value_type, sink>,
                                     typename detail::home_of<node>::category>(
        {{detail::flatten(target), op}}, 0);
  }
}

template <detail::operand Target>
auto add_at_iterator(const Target& target) {
  return fancy::reduce_at_iterator(target, plus{});
}

}  // namespace fancy
