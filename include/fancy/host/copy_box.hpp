// Copies a box of three axes on a CPU, in any order: it arranges the axes for the loop that suits them.
#pragma once

#include <utility>

#include <fancy/host/turn_rectangle.hpp>

namespace fancy::detail {

/// Whether rows are so short that a loop had better run along another axis.
inline bool runs_down_columns(uint64_t columns, uint64_t rows) { return columns < 8 && rows >= 4 * columns; }

/// The same for a rectangle that does not repay a loop's set-up. A larger one is better read in order.
inline bool runs_through_planes(uint64_t columns, uint64_t rows, uint64_t planes) {
  return planes > rows && (rows < 4 || rows * columns < 32);
}

struct copied_box {
  enum class loop : std::uint8_t { rows, interleave, turned, fill, steps };

  copy_axis across, down, deep;

  loop arrange(int turned_side) {
    merge(down, deep);
    if (merge(across, down)) std::swap(down, deep);
    if (across.to == 1 && down.from == 1 && across.from != 1) {
      if (across.extent <= most_interleaved && down.to == across.extent && down.extent >= 16)
        return loop::interleave;
      if (turned_side > 0 && turns_in_vectors(across, down, turned_side)) return loop::turned;
    }
    const bool has_rows = across.to == 1 && across.from == 1 && across.extent > 1;
    if (has_rows && across.extent >= 32) return loop::rows;  // which are best written in order
    if (runs_through_planes(across.extent, down.extent, deep.extent)) std::swap(down, deep);
    if (has_rows) return loop::rows;
    if (runs_down_columns(across.extent, down.extent)) std::swap(across, down);
    return across.to == 1 && across.from == 0 ? loop::fill : loop::steps;
  }

 private:
  /// Leaves `outer` with one element, if `inner` can take it in.
  static bool merge(copy_axis& inner, copy_axis& outer) {
    if (inner.extent == 1) {
      inner = outer;
    } else if (outer.extent == 1 ||
               (outer.to == inner.to * inner.extent && outer.from == inner.from * inner.extent)) {
      inner.extent *= outer.extent;
    } else {
      return false;
    }
    outer = {};
    return true;
  }
};

/// No two of its elements have one place in the target.
template <class T>
FANCY_FULL_SPEED [[gnu::noinline, gnu::flatten]] void copy_box(T* target, const T* source, copied_box box,
                                                               bool may_stream) {
  using loop = copied_box::loop;
  constexpr int64_t size = sizeof(T);
  const loop chosen = box.arrange(turned_side(size));
  const auto [across, down, deep] = box;
  if (chosen == loop::rows) {
    return detail::copy_rows(
        {reinterpret_cast<char*>(target), reinterpret_cast<const char*>(source),
         static_cast<uint64_t>(across.extent * size), down.in_bytes(size), deep.in_bytes(size)},
        may_stream);
  }
  for (int64_t plane = 0; plane < deep.extent; ++plane) {
    T* const to = target + plane * deep.to;
    const T* const from = source + plane * deep.from;
    if (chosen == loop::interleave) {
      const T* columns[most_interleaved] = {};
      for (int k = 0; k < across.extent; ++k) columns[k] = from + k * across.from;
      detail::interleave(to, columns, static_cast<int>(across.extent), down.extent);
    } else if (chosen == loop::turned) {
      if constexpr (turned_side(size) > 0)
        detail::turn_rectangle<size>(reinterpret_cast<char*>(to), reinterpret_cast<const char*>(from), across,
                                     down);
    } else if (chosen == loop::fill) {
      for (int64_t r = 0; r < down.extent; ++r) {
        const T value = from[r * down.from];
        T* const places = to + r * down.to;
        for (int64_t k = 0; k < across.extent; ++k) places[k] = value;
      }
    } else if (across.to == 1) {
      // With a constant step, its stores become vectors.
      detail::copy_with_steps(to, from, {across.extent, 1, across.from}, down);
    } else {
      detail::copy_with_steps(to, from, across, down);
    }
  }
}

}  // namespace fancy::detail
