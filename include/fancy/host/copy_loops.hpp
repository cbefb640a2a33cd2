// A CPU's loops for statements that only move elements. Source and target are the same or do not meet.
#pragma once

#include <fancy/host/cpu_cache.hpp>

namespace fancy::detail {

/// Within the caches, nothing beats the standard library. Nor does it on a long row, whose lines it does not
/// read before it fills them.
[[gnu::noinline]] inline void copy_row(void* target, const void* source, uint64_t bytes,
                                       const lookahead& wanted, bool may_stream) {
  auto* to = static_cast<char*>(target);
  const auto* from = static_cast<const char*>(source);
  const uint64_t head = bytes_before_line(to);
  constexpr uint64_t long_row_bytes = 256 << 10;
  const bool bypasses_caches =
      may_stream && bytes < long_row_bytes && is_worth_streaming(head, bytes, cpu_line_bytes);
  uint64_t done = bypasses_caches ? head : 0;
  if (done > 0) ::memmove(to, from, done);
  if (bypasses_caches || !wanted.is_empty()) {
    for (lookahead ahead = wanted; done + cpu_line_bytes <= bytes; done += cpu_line_bytes) {
      ahead.ask();
      if (bypasses_caches) {
        store_streaming<cpu_line_bytes>(to + done, from + done);
      } else if (to != from) {
        ::memcpy(to + done, from + done, cpu_line_bytes);
      }
    }
  }
  if (done < bytes) ::memmove(to + done, from + done, bytes - done);
}

template <class T>
struct rectangle {
  T* corner;
  int64_t step, row_step;

  T* row(int64_t number) const { return corner + number * row_step; }

  bool goes_line_by_line() const { return step >= 0 && step * sizeof(T) < cpu_line_bytes; }

  /// That row need not exist.
  void ask_for_row(int64_t number, uint64_t bytes) const {
    detail::prefetch(reinterpret_cast<std::uintptr_t>(corner) + number * row_step * sizeof(T), bytes);
  }
};

/// A vector or more, where a call would cost as much as the copy. The last piece overlaps the one before.
inline void copy_short_row(void* target, const void* source, uint64_t bytes) {
  const auto copy_by = [=, to = static_cast<char*>(target),
                        from = static_cast<const char*>(source)](auto size) {
    const auto copy_at = [&](uint64_t start) {
      for (uint64_t k = start; k < start + size; k += streaming_bytes)
        ::memmove(to + k, from + k, streaming_bytes);
    };
    for (uint64_t done = 0; done + size < bytes; done += size) copy_at(done);
    copy_at(bytes - size);
  };
  if (bytes >= cpu_line_bytes) return copy_by(std::integral_constant<uint64_t, cpu_line_bytes>{});
  copy_by(std::integral_constant<uint64_t, streaming_bytes>{});
}

/// Meanwhile it asks for later rows, since a band's pieces are too short for the hardware to follow.
template <class T>
void copy_rows(rectangle<T> to, rectangle<const T> from, uint64_t bytes, int64_t rows, bool may_stream) {
  const lookahead none;
  const int64_t ahead = detail::min_of<int64_t>(rows, 64);
  for (int64_t r = 0; r < rows; ++r) {
    from.ask_for_row(r + ahead, bytes);
    const bool streams =
        may_stream && detail::is_worth_streaming(detail::bytes_before_line(to.row(r)), bytes, cpu_line_bytes);
    if (!streams) to.ask_for_row(r + ahead, bytes);
    if (!streams && bytes >= streaming_bytes && bytes <= 512) {
      detail::copy_short_row(to.row(r), from.row(r), bytes);
    } else {
      detail::copy_row(to.row(r), from.row(r), bytes, none, may_stream);
    }
  }
}

/// Loads go first, so that none waits to learn where a store goes. Short rows lose by asking ahead.
template <class T>
void copy_with_steps(rectangle<T> to, rectangle<const T> from, int64_t columns, int64_t rows) {
  constexpr int bytes_ahead = 2048;
  const bool asks_ahead = columns >= 256 && to.goes_line_by_line() && from.goes_line_by_line();
  for (int64_t r = 0; r < rows; ++r) {
    T* const places = to.row(r);
    const T* const values = from.row(r);
    int64_t k = 0;
    for (; k + 4 <= columns; k += 4) {
      const T* next = values + k * from.step;
      if (asks_ahead) {
        detail::ask_for(next, bytes_ahead);
        detail::ask_for(places + k * to.step, bytes_ahead);
      }
      const T four[] = {next[0], next[from.step], next[2 * from.step], next[3 * from.step]};
      for (int lane = 0; lane < 4; ++lane) places[(k + lane) * to.step] = four[lane];
    }
    for (; k < columns; ++k) places[k * to.step] = values[k * from.step];
  }
}

inline constexpr int most_interleaved = 4;

/// Writes rows that follow each other, and whose columns are each contiguous in a source of their own.
template <class T, int Columns = most_interleaved>
[[gnu::noinline]] void interleave(T* to, const T* const* from, int columns, int64_t rows) {
  if constexpr (Columns > 2) {
    if (columns < Columns) return detail::interleave<T, Columns - 1>(to, from, columns, rows);
  }
  // Three columns make vector code only with the wider shuffles.
  detail::with_wide_vectors([=] {
    const T* sources[Columns];
    for (int k = 0; k < Columns; ++k) sources[k] = from[k];
    T* const places = to;
    for (int64_t r = 0, end = rows; r < end; ++r)
      for (int k = 0; k < Columns; ++k) places[r * Columns + k] = sources[k][r];
  });
}

template <class T>
[[gnu::noinline, gnu::flatten]] void copy_rectangle(rectangle<T> to, rectangle<const T> from, int64_t columns,
                                                    int64_t rows, bool may_stream) {
  if (to.step == 1 && from.step == 1) {
    detail::copy_rows(to, from, columns * sizeof(T), rows, may_stream);
  } else if (to.step == 1 && from.step == 0) {
    for (int64_t r = 0; r < rows; ++r) {
      const T value = *from.row(r);
      T* const places = to.row(r);
      for (int64_t k = 0; k < columns; ++k) places[k] = value;
    }
  } else if (to.step == 1) {
    // With a constant step, its stores become vectors.
    detail::copy_with_steps<T>({to.corner, 1, to.row_step}, from, columns, rows);
  } else {
    detail::copy_with_steps(to, from, columns, rows);
  }
}

}  // namespace fancy::detail
