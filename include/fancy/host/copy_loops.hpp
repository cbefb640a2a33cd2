// A CPU's loops for statements that only move elements. Source and target are the same or do not meet.
#pragma once

#include <fancy/base/ceil_div.hpp>
#include <fancy/host/cpu_cache.hpp>

namespace fancy::detail {

/// A single row that needs neither streaming nor prefetches is left to the standard library. Nor is a long
/// row streamed: the library does not read its lines before it fills them.
FANCY_FULL_SPEED [[gnu::noinline, gnu::flatten]] inline void copy_row(void* target, const void* source,
                                                                      uint64_t bytes, const lookahead& wanted,
                                                                      bool may_stream) {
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

/// An extent, with the target's step and the source's.
struct copy_axis {
  int64_t extent = 1, to = 0, from = 0;

  copy_axis in_bytes(int64_t size) const { return {extent, to * size, from * size}; }
};

/// Rows of `Bytes` or more, where a call would cost as much as the copy. The last piece overlaps the one
/// before.
template <uint64_t Bytes>
void copy_short_row(char* to, const char* from, uint64_t bytes) {
  constexpr uint64_t move = min_of<uint64_t>(Bytes, 32);
  using piece [[gnu::vector_size(move)]] = char;  // a plain memmove would go by 16 bytes
  const auto copy_at = [&](uint64_t start) {
    for (uint64_t k = 0; k < Bytes; k += move) {
      piece bits;
      ::memcpy(&bits, from + start + k, move);
      ::memcpy(to + start + k, &bits, move);
    }
  };
  if constexpr (Bytes < streaming_bytes) {
    copy_at(0);
  } else {
    for (uint64_t done = 0; done + Bytes < bytes; done += Bytes) copy_at(done);
  }
  copy_at(bytes - Bytes);
}

/// The rows of a box, with steps in bytes.
struct copied_rows {
  char* to;
  const char* from;
  uint64_t bytes;
  copy_axis down, deep;

  /// It works on copies, which no store can change.
  template <class Copy>
  void each(Copy copy) const {
    const copied_rows box = *this;
    for (int64_t plane = 0; plane < box.deep.extent; ++plane)
      for (int64_t r = 0; r < box.down.extent; ++r)
        copy(box.to + plane * box.deep.to + r * box.down.to,
             box.from + plane * box.deep.from + r * box.down.from, box.bytes);
  }

  template <uint64_t Bytes>
  void in_pieces() const {
    // A band's narrow boxes each meet its lines in a burst, which the hardware does not follow. For longer
    // rows, asking ahead only takes the place of loads.
    const int64_t pitch = max_of(magnitude(down.to), magnitude(down.from));
    const int64_t ahead =
        Bytes < cpu_line_bytes && 2 * pitch >= cpu_line_bytes ? min_of<int64_t>(down.extent, 64) : 0;
    each([=, steps = down](char* places, const char* values, uint64_t size) {
      if (ahead > 0) {
        detail::ask_for(places, ahead * steps.to);
        detail::ask_for(values, ahead * steps.from);
      }
      detail::copy_short_row<Bytes>(places, values, size);
    });
  }

  /// How far on in the source is a row that is read about so many bytes later.
  int64_t bytes_to_later_row(int64_t later) const {
    const int64_t rows = later / static_cast<int64_t>(bytes) + 1;
    if (deep.extent == 1 || (down.from != 0 && rows < down.extent)) return rows * down.from;
    return ceil_div(rows, down.extent) * deep.from;
  }
};

/// Up to a page, a loop is faster than a call.
[[gnu::noinline, gnu::flatten]] inline void copy_rows(const copied_rows& rows, bool may_stream) {
  constexpr uint64_t page_bytes = 4096;
  const uint64_t bytes = rows.bytes;
  const uint64_t heads = bytes_before_line(rows.to) | (rows.down.to | rows.deep.to) % cpu_line_bytes;
  if (may_stream && is_worth_streaming(heads, bytes, cpu_line_bytes)) {
    const uint64_t bytes_ahead = rows.bytes_to_later_row(page_bytes);
    return rows.each([bytes_ahead](char* places, const char* values, uint64_t size) {
      lookahead later_row;
      later_row.add(reinterpret_cast<std::uintptr_t>(values) + bytes_ahead, cpu_line_bytes);
      detail::copy_row(places, values, size, later_row, true);
    });
  }
  if (bytes > page_bytes)
    return rows.each([](char* a, const char* b, uint64_t size) { ::memmove(a, b, size); });
  if (bytes >= 64) return detail::with_wide_vectors([&] { rows.in_pieces<64>(); });
  if (bytes >= 16) return rows.in_pieces<16>();
  if (bytes >= 8) return rows.in_pieces<8>();
  if (bytes >= 4) return rows.in_pieces<4>();
  rows.in_pieces<2>();
}

/// Loads go first, so that none waits to learn where a store goes. Short rows lose by asking ahead.
template <class T>
void copy_with_steps(T* to, const T* from, copy_axis across, copy_axis down) {
  constexpr int bytes_ahead = 2048;
  const auto goes_line_by_line = [](int64_t step) { return step >= 0 && step * sizeof(T) < cpu_line_bytes; };
  const bool asks_ahead =
      across.extent >= 256 && goes_line_by_line(across.to) && goes_line_by_line(across.from);
  for (int64_t r = 0; r < down.extent; ++r) {
    T* const places = to + r * down.to;
    const T* const values = from + r * down.from;
    int64_t k = 0;
    for (; k + 4 <= across.extent; k += 4) {
      const T* next = values + k * across.from;
      if (asks_ahead) {
        detail::ask_for(next, bytes_ahead);
        detail::ask_for(places + k * across.to, bytes_ahead);
      }
      const T four[] = {next[0], next[across.from], next[2 * across.from], next[3 * across.from]};
      for (int lane = 0; lane < 4; ++lane) places[(k + lane) * across.to] = four[lane];
    }
    for (; k < across.extent; ++k) places[k * across.to] = values[k * across.from];
  }
}

inline constexpr int most_interleaved = 4;

/// Writes rows that follow each other, and whose columns are each contiguous in a source of their own.
template <class T, int Columns = most_interleaved>
FANCY_FULL_SPEED [[gnu::noinline, gnu::flatten]] void interleave(T* to, const T* const* from, int columns,
                                                                 int64_t rows) {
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

}  // namespace fancy::detail
