// Packing the values that a mask selects: a loop on the host, CUB on the device.
#pragma once

#if defined(__CUDACC__)
#include <cub/device/device_select.cuh>
#endif

#include <fancy/algo/cub_call.hpp>
#include <fancy/exec/flattened.hpp>
#include <fancy/kernel/mask_words.hpp>
#include <fancy/op/evaluate.hpp>
#include <fancy/plan/overlap.hpp>

namespace fancy::detail {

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
auto with_readers(fault_sink faults, const Use& use, full_term<Nodes>... sources) {
  if constexpr (Rank > 1) {
    if (detail::largest(detail::merge_axes(sources)...) > 1)
      return use(detail::reader_of<Rank>(sources, faults)...);
  }
  return use(detail::reader_of<1>(sources, faults)...);
}

/// A branch on each flag would be mispredicted half the time, so flags are gathered into a word first.
template <class Elements, class Flags, class T>
[[gnu::flatten]] int64_t select_on_host(Elements elements, Flags flags, int64_t size, bounded_output<T> out) {
  constexpr int64_t word = 64;
  int64_t selected = 0;
  for (int64_t begin = 0; begin < size; begin += word) {
    const int64_t count = min_of(word, size - begin);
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
  surveyed<statement<discard, Value, Mask>> both({{}, values.node, mask.node}, values, mask);
  return detail::element_count(values.extents) > 0 && detail::same_positions(both, 0, 1) &&
         detail::simplify_axes(both, true) == 1 && both.leaves[0].map.step[inner_axis] == 1;
}

/// Where a selection goes. Either pointer may be to scratch.
template <class T, class Count>
struct selection_outputs {
  bounded_output<T> values;
  count_output<Count> count;

  template <class Executor>
  selection_outputs real(const running<Executor>& now) const {
    return {{now.real(values.data), values.capacity}, {now.real(count.rows), count.row_size}};
  }
};

template <int Rank, class Executor, class Value, class Mask, class T, class Count>
void add_selection(scheduler<Executor>& work, const full_term<Value>& value_term,
                   const full_term<Mask>& mask_term, const selection_outputs<T, Count>& outputs) {
  const int64_t size = detail::element_count(mask_term.extents);
  const auto& values = work.hold(value_term);
  const auto& mask = work.hold(mask_term);
  if constexpr (std::is_same_v<typename Executor::space, host>) {
    work.add({.purpose = "compact", .method = "cpu", .items = size},
             [=, &values, &mask](const running<Executor>& now) {
               const auto to = outputs.real(now);
               detail::with_readers<Rank>(
                   {},
                   [&](auto elements, auto flags) {
                     to.count(0, detail::select_on_host(elements, flags, size, to.values));
                   },
                   values.term(), mask.term());
             });
  } else {
#if defined(__CUDACC__)
    if (CUB_VERSION < 200800 && size > INT32_MAX)
      detail::throw_shape_error("compact", "CUB before 2.8 selects from fewer than 2^31 elements, not ",
                                size);
    if constexpr (bare_memory<Value> && leaves_of<Mask> == 1 && !indexed<Mask> &&
                  Mask::facts.widest == sizeof(T)) {
      // Then each element is loaded once, on CUB's path for pointers.
      const auto call = [=, &values, &mask](const running<Executor>& now, void* storage, std::size_t& bytes) {
        const auto to = outputs.real(now);
        const auto select_into = [&](auto output) {
          return cub::DeviceSelect::If(
              storage, bytes, static_cast<const T*>(values.root().data + values.leaves[0].map.base), output,
              detail::writer_into<int64_t>(to.count), size, element_test<Mask>{mask.root()}, now.exec.stream);
        };
        return to.values.capacity >= size ? select_into(to.values.data)
                                          : select_into(detail::writer_into<T>(to.values));
      };
      if (detail::tests_own_values(value_term, mask_term))
        return detail::add_cub_call(work, "compact", "cub::DeviceSelect", size, call);
    }
    detail::add_cub_call(
        work, "compact", "cub::DeviceSelect", size,
        [=, &values, &mask](const running<Executor>& now, void* storage, std::size_t& bytes) {
          const auto to = outputs.real(now);
          const auto select = [&](auto elements, auto flags) {
            return cub::DeviceSelect::Flagged(storage, bytes, elements, flags,
                                              detail::writer_into<T>(to.values),
                                              detail::writer_into<int64_t>(to.count), size, now.exec.stream);
          };
          return detail::with_readers<Rank>(now.machine.faults(), select, values.term(), mask.term());
        });
#else
    detail::refuse_cub_call<Executor>();
#endif
  }
}

}  // namespace fancy::detail
