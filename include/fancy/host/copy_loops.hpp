// A CPU's loops for statements that only move elements. Source and target are the same or do not meet.
#pragma once

#include <fancy/host/cpu_cache.hpp>

namespace fancy::detail {

/// Within the caches, nothing beats the standard library.
[[gnu::noinline]] inline void copy_row(void* target, const void* source, uint64_t bytes,
                                       const lookahead& wanted, bool may_stream) {
  auto* to = static_cast<char*>(target);
  const auto* from = static_cast<const char*>(source);
  const uint64_t head = bytes_before_line(to);
  const bool bypasses_caches = may_stream && is_worth_streaming(head, bytes, cpu_line_bytes);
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

/// Loads go first, so that none waits to learn where a store goes.
template <class T>
void copy_with_steps(T* to, int64_t to_step, const T* from, int64_t from_step, int64_t count) {
  int64_t k = 0;
  for (; k + 4 <= count; k += 4) {
    const T* next = from + k * from_step;
    const T four[] = {next[0], next[from_step], next[2 * from_step], next[3 * from_step]};
    for (int lane = 0; lane < 4; ++lane) to[(k + lane) * to_step] = four[lane];
  }
  for (; k < count; ++k) to[k * to_step] = from[k * from_step];
}

template <class T>
struct rectangle {
  T* corner;
  int64_t step, row_step;

  T* row(int64_t number) const { return corner + number * row_step; }
};

template <class T>
[[gnu::noinline]] void copy_rectangle(rectangle<T> to, rectangle<const T> from, int64_t columns, int64_t rows,
                                      bool may_stream) {
  if (to.step == 1 && from.step == 1) {
    const lookahead none;
    for (int64_t r = 0; r < rows; ++r)
      detail::copy_row(to.row(r), from.row(r), columns * sizeof(T), none, may_stream);
  } else if (to.step == 1 && from.step == 0) {
    for (int64_t r = 0; r < rows; ++r) {
      const T value = *from.row(r);
      T* const places = to.row(r);
      for (int64_t k = 0; k < columns; ++k) places[k] = value;
    }
  } else {
    for (int64_t r = 0; r < rows; ++r)
      detail::copy_with_steps(to.row(r), to.step, from.row(r), from.step, columns);
  }
}

}  // namespace fancy::detail
