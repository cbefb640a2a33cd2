// Counting a mask, and packing the values that it selects: a loop on the host, CUB on the device.
#pragma once

#if defined(__CUDACC__)
#include <cub/device/device_reduce.cuh>
#include <cub/device/device_select.cuh>
#include <cuda/std/functional>
#endif

#include <fancy/algo/cub_call.hpp>
#include <fancy/exec/flattened.hpp>
#include <fancy/op/evaluate.hpp>
#include <fancy/plan/overlap.hpp>

namespace fancy::detail {

/// Where selected values go. Those beyond the capacity are counted and dropped.
template <class T>
struct bounded_output {
  T* data;
  int64_t capacity;

  FANCY_HD void operator()(int64_t position, const T& value) const {
    if (position < capacity) data[position] = value;
  }
};

/// Where their number goes: to `rows`, if it is not null, in rows of `row_size` elements.
template <class Count>
struct count_output {
  Count* rows = nullptr;
  int64_t row_size = 1;

  FANCY_HD void operator()(int64_t /*position*/, int64_t selected) const {
    if (rows != nullptr) *rows = static_cast<Count>(selected / row_size);
  }
};

/// Calls `use` with an iterator over each term. Where all merge into one axis, the iterators never divide.
template <int Rank, class Use, class... Nodes>
void with_readers(fault_sink faults, const Use& use, full_term<Nodes>... sources) {
  if constexpr (Rank > 1) {
    if (detail::largest(detail::merge_axes(sources)...) > 1)
      return use(detail::reader_of<Rank>(sources, faults)...);
  }
  use(detail::reader_of<1>(sources, faults)...);
}

template <int Rank, class Executor, class Mask>
int64_t count_true([[maybe_unused]] const Executor& exec, const full_term<Mask>& mask) {
  const int64_t size = detail::element_count(mask.extents);
  int64_t count = 0;
  if constexpr (std::is_same_v<typename Executor::space, host>) {
    detail::with_readers<Rank>(
        {},
        [&](auto flags) {
          for (int64_t k = 0; k < size; ++k) count += flags[k];
        },
        mask);
  } else {
#if defined(__CUDACC__)
    const scratch<int64_t, device> total(exec, shape{1});
    detail::with_readers<Rank>(
        gpu_machine(exec).faults(),
        [&](auto flags) {
          detail::call_cub(
              exec, "count the mask", "cub::DeviceReduce", size, [&](void* storage, std::size_t& bytes) {
                return cub::DeviceReduce::Reduce(storage, bytes, flags, total.data(), size,
                                                 ::cuda::std::plus<int64_t>{}, int64_t{0}, exec.stream);
              });
        },
        mask);
    backend<Executor>::copy_to_host(exec, &count, total.data(), sizeof(count));
#else
    static_assert(is_defined<backend<Executor>>);
#endif
  }
  return count;
}

/// A branch on each flag would be mispredicted half the time, so flags are gathered into a word first.
template <class Elements, class Flags, class T>
[[gnu::flatten]] int64_t select_on_host(Elements elements, Flags flags, int64_t size, bounded_output<T> out) {
  constexpr int64_t word = 64;
  int64_t selected = 0;
  for (int64_t begin = 0; begin < size; begin += word) {
    const int64_t count = lesser(word, size - begin);
    unsigned char each[word] = {};
    for (int64_t k = 0; k < count; ++k) each[k] = flags[begin + k];
    uint64_t bits = 0;
    for (int k = 0; k < word; k += 8) {
      uint64_t bytes = 0;
      ::memcpy(&bytes, each + k, 8);
      bits |= bytes * 0x0102040810204080 >> 56 << k;  // the low bit of each byte, the first byte lowest
    }
    for (; bits != 0; bits &= bits - 1) out(selected++, elements[begin + __builtin_ctzll(bits)]);
  }
  return selected;
}

/// A mask tree with one leaf, as a test of an element that has been loaded already.
template <class Mask>
struct element_test {
  Mask mask;

  template <class T>
  FANCY_HD bool operator()(const T& element) const {
    const fault_sink none;
    return mask.template load<0>(
        spread_cursor<walk_mode<uint64_t, true, false, false, 0>, 1, 1>{none, 1, {}, &element})[0];
  }
};

/// Whether the mask reads nothing but the very values that it selects, as in `x(x > 0)`, and they are dense.
template <class Value, class Mask>
bool tests_own_values(const full_term<Value>& values, const full_term<Mask>& mask) {
  surveyed both(detail::make_statement(discard{}, values, mask));
  return detail::element_count(values.extents) > 0 && detail::same_positions(both, 0, 1) &&
         detail::simplify_axes(both, true) == 1 && both.leaves[0].map.step[inner_axis] == 1;
}

template <int Rank, class Executor, class Value, class Mask, class Count>
void select_flagged(const Executor& exec, const full_term<Value>& values, const full_term<Mask>& mask,
                    bounded_output<typename Value::value_type> out, count_output<Count> count) {
  const int64_t size = detail::element_count(mask.extents);
  if constexpr (std::is_same_v<typename Executor::space, host>) {
    if (exec.settings.dry_run() != nullptr) return exec.settings.dry_run()->step("compact", "cpu", size);
    detail::with_readers<Rank>(
        {}, [&](auto elements, auto flags) { count(0, detail::select_on_host(elements, flags, size, out)); },
        values, mask);
  } else {
#if defined(__CUDACC__)
    using T = typename Value::value_type;
    if constexpr (is_memory<Value> && leaves_of<Mask> == 1 && Mask::facts.slots == 0 &&
                  Mask::facts.widest == sizeof(T)) {
      // Then each element is loaded once, on CUB's path for pointers.
      const auto select_into = [&](auto output) {
        detail::call_cub(exec, "compact", "cub::DeviceSelect", size, [&](void* storage, std::size_t& bytes) {
          return cub::DeviceSelect::If(
              storage, bytes, static_cast<const T*>(values.node.data + values.maps[0].base), output,
              detail::writer_into<int64_t>(count), size, element_test<Mask>{mask.node}, exec.stream);
        });
      };
      if (detail::tests_own_values(values, mask))
        return out.capacity >= size ? select_into(out.data) : select_into(detail::writer_into<T>(out));
    }
    detail::with_readers<Rank>(
        gpu_machine(exec).faults(),
        [&](auto elements, auto flags) {
          detail::call_cub(
              exec, "compact", "cub::DeviceSelect", size, [&](void* storage, std::size_t& bytes) {
                return cub::DeviceSelect::Flagged(storage, bytes, elements, flags,
                                                  detail::writer_into<typename Value::value_type>(out),
                                                  detail::writer_into<int64_t>(count), size, exec.stream);
              });
        },
        values, mask);
#else
    static_assert(is_defined<backend<Executor>>);
#endif
  }
}

}  // namespace fancy::detail
