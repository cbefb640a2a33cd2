// argsort and sort: one stable radix sort of keys that hold both the line and the value.
#pragma once

#include <fancy/algo/scan.hpp>
#include <fancy/algo/sorted_keys.hpp>
#include <fancy/op/algorithms.hpp>
#include <fancy/op/operators.hpp>
#include <fancy/op/take.hpp>

namespace fancy::detail {

/// An unsigned key that orders as NumPy sorts: -0 equals 0, and every NaN comes last. The line goes above
/// it, where there is room.
struct sort_key : ufunc {
  template <class T>
  FANCY_HD int64_t operator()(const T& value, int64_t line) const {
    using bits = unsigned_of_size<sizeof(T)>;
    constexpr bits sign = bits{1} << (8 * sizeof(T) - 1);
    bits key = detail::bits_as<bits>(value);
    if constexpr (real_number<T>) {
      // By the bits alone, which no fast-math flag can flush or assume finite.
      constexpr int fraction_bits = std::is_same_v<T, __half> ? 10
                                    : sizeof(T) == 2          ? 7
                                    : sizeof(T) == 4          ? 23
                                                              : 52;
      constexpr bits infinity = (sign - 1) >> fraction_bits << fraction_bits;
      const bits size = key & (sign - 1);
      key = static_cast<bits>(size > infinity ? highest<bits> : key > sign ? ~key : key | sign);
    } else if constexpr (std::is_signed_v<T>) {
      key ^= sign;
    }
    if constexpr (sizeof(T) == 8) {
      return static_cast<int64_t>(key);
    } else {
      return static_cast<int64_t>(static_cast<uint64_t>(line) << 8 * sizeof(T) | key);
    }
  }
};

/// Fills `lines_of_order` with the positions that sort each line along the last axis.
template <class Executor, class Order, class E>
void add_argsort(scheduler<Executor>& work, const Order& lines_of_order, const E& lines) {
  using T = typename E::value_type;
  using space = typename Executor::space;
  static_assert(number<T> && !complex_number<T> && sizeof(T) <= 8,
                "fancy: only bool, integers and floats can be sorted");
  constexpr kernel_set kernels = kernels_for_rank<E::rank>;
  const int64_t size = lines.size();
  const int64_t length = lines.extent(E::rank - 1);
  const auto keys = detail::scratch_view<int64_t>(work, lines.shape());
  detail::add_fill<kernels>(work, "make the keys", keys,
                            fancy::map(sort_key{}, lines, fancy::linear_index(lines.shape()) / length));
  const int line_bits = size > length ? bits_to_hold(size / length - 1) : 0;
  constexpr int key_bits = 8 * sizeof(T);
  const auto order_of = [&](const sorted_keys& sorted) {
    return view<int64_t, E::rank, space>(sorted.order, lines.shape());
  };

  const sorted_keys by_key = detail::add_sort(work, keys.data(), size, min_of(key_bits + line_bits, 64));
  if (key_bits + line_bits <= 64)
    return detail::add_fill<kernels>(work, "write", lines_of_order, order_of(by_key) % length);
  if constexpr (E::rank > 1) {
    // No room for the line: a second stable sort gathers each line's elements, still in order. With narrower
    // keys that takes 2^32 lines.
    constexpr kernel_set second = key_bits == 64 ? kernel_set::one_axis : kernel_set::fallback;
    detail::add_fill<second>(work, "make the keys", keys, order_of(by_key) / length);
    const sorted_keys by_line = detail::add_sort(work, keys.data(), size, line_bits);
    const view<int64_t, 1, space> first_order(by_key.order, {size});
    detail::add_fill<second>(work, "write", lines_of_order,
                             first_order(fancy::unchecked(order_of(by_line))) % length);
  }
}

template <operand E>
struct sorting<E> {
  template <ordering_kind Kind, class Executor>
  static auto along(const Executor& exec, const E& unsettled, int axis) {
    using T = typename E::value_type;
    constexpr auto kind = static_cast<std::size_t>(Kind);
    constexpr const char* names[] = {"sort", "argsort", "cumsum"};
    scheduler work(exec.plain());
    const auto source = detail::lower(detail::settle(work, unsettled));
    const array<type_at<kind, T, int64_t, total_type<T>>, E::rank, typename Executor::space> result(
        work.exec, source.shape());
    work.begin_operation(names[kind], source.shape(), access::arrays(source), access::arrays(result));
    const auto lines_of = [&](const auto& x) { return fancy::moveaxis(x, axis, -1); };
    if (source.size() > 0) {
      if constexpr (Kind == ordering_kind::cumsum) {
        detail::add_assignment(work, "cumsum", result, fancy::cumulative_sum(source, axis));
      } else if constexpr (Kind == ordering_kind::argsort) {
        detail::add_argsort(work, lines_of(fancy::borrow(result)), lines_of(source));
      } else {
        const auto order = detail::scratch_view<int64_t>(work, source.shape());
        detail::add_argsort(work, lines_of(order), lines_of(source));
        detail::add_fill<kernels_for_rank<E::rank>>(
            work, "write", result, fancy::take_along_axis(source, fancy::unchecked(order), axis));
      }
    }
    work.submit();
    return detail::published(exec, result);
  }
};

}  // namespace fancy::detail
