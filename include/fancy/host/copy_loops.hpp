// A CPU's loops for statements that only move elements. Source and target are the same or do not meet.
#pragma once

#include <fancy/host/cpu_cache.hpp>
#include <fancy/host/turn_square.hpp>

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

/// An extent, with the target's step and the source's.
struct copy_axis {
  int64_t extent = 1, to = 0, from = 0;
};

/// Rows of `Bytes` or more, where a call would cost as much as the copy. The last piece overlaps the one
/// before.
template <uint64_t Bytes>
void copy_short_row(char* to, const char* from, uint64_t bytes) {
  constexpr uint64_t move = min_of<uint64_t>(Bytes, streaming_bytes);
  const auto copy_at = [&](uint64_t start) {
    for (uint64_t k = 0; k < Bytes; k += move) ::memmove(to + start + k, from + start + k, move);
  };
  if constexpr (Bytes < streaming_bytes) {
    copy_at(0);
  } else {
    for (uint64_t done = 0; done + Bytes < bytes; done += Bytes) copy_at(done);
  }
  copy_at(bytes - Bytes);
}

/// Its steps are in bytes. Meanwhile it asks for later rows, since a band's pieces are too short for the
/// hardware to follow; long ones come from a cache faster without.
[[gnu::noinline, gnu::flatten]] inline void copy_rows(char* to, const char* from, uint64_t bytes,
                                                      copy_axis down, bool may_stream) {
  const int64_t ahead = min_of<int64_t>(down.extent, 64);
  const uint64_t asked = may_stream || bytes <= 1024 ? min_of<uint64_t>(bytes, 4096) : 0;
  const auto each_row = [&](const auto& copy) {
    for (int64_t r = 0; r < down.extent; ++r) {
      char* const places = to + r * down.to;
      const char* const values = from + r * down.from;
      detail::prefetch(reinterpret_cast<std::uintptr_t>(values) + ahead * down.from, asked);
      const bool streams = may_stream && is_worth_streaming(bytes_before_line(places), bytes, cpu_line_bytes);
      if (!streams) detail::prefetch(reinterpret_cast<std::uintptr_t>(places) + ahead * down.to, asked);
      streams ? copy_row(places, values, bytes, {}, true) : copy(places, values, bytes);
    }
  };
  if (bytes > 512) return each_row([](char* a, const char* b, uint64_t size) { ::memmove(a, b, size); });
  if (bytes >= 64) return each_row(copy_short_row<64>);
  if (bytes >= 16) return each_row(copy_short_row<16>);
  if (bytes >= 8) return each_row(copy_short_row<8>);
  if (bytes >= 4) return each_row(copy_short_row<4>);
  each_row(copy_short_row<2>);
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

/// The side of the squares by which elements of a size are transposed, or 0.
constexpr int turned_side(std::size_t bytes) {
  return bytes <= 8 && is_power_of_two(bytes) ? min_of<int>(vector_bytes / bytes, 8) : 0;
}

/// The target is contiguous across, and the source downwards. It goes by strips one cache line wide, and asks
/// for the next meanwhile. The last square of a row or a column overlaps the one before.
template <std::size_t Bytes>
[[gnu::noinline, gnu::flatten]] void copy_turned(char* to, const char* from, copy_axis across,
                                                 copy_axis down) {
  constexpr int64_t size = Bytes, side = turned_side(Bytes), strip = cpu_line_bytes / size;
  const int64_t to_row = down.to * size, from_column = across.from * size;
  for (int64_t left = 0; left < across.extent; left += strip) {
    const int64_t right = min_of(left + strip, across.extent);
    for (int64_t top = 0; top < down.extent; top += side) {
      const int64_t row = min_of(top, down.extent - side);
      if (right < across.extent) {
        for (int k = 0; k < side; ++k) {
          // The far ends of a line's worth, since the near ones may be in a line that has been read.
          detail::ask_for(to, (row + k) * to_row + (right + strip - 1) * size);
          detail::ask_for(from, (right + top % strip + k) * from_column + (top | (strip - 1)) * size);
        }
      }
      for (int64_t next = left; next < right; next += side) {
        const int64_t column = min_of(next, across.extent - side);
        detail::turn_block<Bytes, side>([&](int k) { return from + (column + k) * from_column + row * size; },
                                        [&](int k) { return to + (row + k) * to_row + column * size; });
      }
    }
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

}  // namespace fancy::detail
