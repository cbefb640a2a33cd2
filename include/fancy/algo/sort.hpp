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

template <class Unused>
struct sorting {
  template <class Executor, class E>
  static auto argsort(const Executor& strict_exec, const E& source, int axis) {
    using T = typename E::value_type;
    using space = typename Executor::space;
    static_assert(number<T> && !complex_number<T> && sizeof(T) <= 8,
                  "fancy: only bool, integers and floats can be sorted");
    const auto& exec = strict_exec.plain();
    const profiler_range range(exec, "argsort", source.shape());
    const array<int64_t, E::rank, space> result(exec, source.shape());
    const int64_t size = source.size();
    if (size == 0) return result;
    const int64_t length = source.extent(axis);
    const auto lines = fancy::moveaxis(source, axis, -1);
    const auto keys =
        fancy::eval(exec, fancy::map(sort_key{}, lines, fancy::linear_index(lines.shape()) / length));
    const int line_bits = size > length ? bits_to_hold(size / length - 1) : 0;
    const int key_bits = 8 * sizeof(T);
    const auto write = [&](const auto& order) {
      fancy::assign(exec, fancy::moveaxis(result, axis, -1), order % length);
    };
    const auto order_of = [&](const sorted_keys<space>& sorted) {
      return view<const int64_t, E::rank, space>(sorted.order.data(), lines.shape());
    };

    const sorted_keys<space> by_key(exec, keys.data(), size, lesser(key_bits + line_bits, 64));
    if (key_bits + line_bits <= 64) {
      write(order_of(by_key));
    } else {
      // No room for the line: a second stable sort gathers each line's elements, still in order.
      fancy::assign(exec, keys, order_of(by_key) / length);
      const sorted_keys<space> by_line(exec, keys.data(), size, line_bits);
      write(view<const int64_t, 1, space>(by_key.order.data(), {size})(fancy::unchecked(order_of(by_line))));
    }
    return detail::published(exec, result);
  }

  template <class Executor, class E>
  static auto sort(const Executor& exec, const E& source, int axis) {
    return fancy::eval(exec,
                       fancy::take_along_axis(source, fancy::unchecked(argsort(exec, source, axis)), axis));
  }

  template <class Executor, class E>
  static auto cumsum(const Executor& exec, const E& source, int axis) {
    return detail::running_sums(exec, source, axis);
  }
};

}  // namespace fancy::detail
