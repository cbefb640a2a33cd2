// Transposes a rectangle of elements on a CPU: the target is contiguous across, and the source downwards.
#pragma once

#include <fancy/base/pack.hpp>
#include <fancy/host/copy_loops.hpp>

namespace fancy::detail {

/// Every other lane from half of each. Compilers make one instruction of that.
template <int Half, class Row, std::size_t... Ks>
Row zipped(Row a, Row b, std::index_sequence<Ks...> /*lanes*/) {
  return Row{(Ks % 2 == 0 ? a : b)[Half * sizeof...(Ks) / 2 + Ks / 2]...};
}

/// Each round of shuffles moves one bit of a row's number into the column's.
template <int Rounds, class Row, class To, std::size_t... Ks>
void store_shuffled(const Row* rows, const To& to, std::index_sequence<Ks...> lanes) {
  if constexpr (Rounds == 0) {
    (::memcpy(static_cast<void*>(to(Ks)), &rows[Ks], sizeof(Row)), ...);
  } else {
    const Row next[] = {detail::zipped<Ks % 2>(rows[Ks / 2], rows[(sizeof...(Ks) + Ks) / 2], lanes)...};
    detail::store_shuffled<Rounds - 1>(next, to, lanes);
  }
}

/// `from(k)` and `to(k)` are the addresses of rows.
template <std::size_t ElementBytes, int Side, class From, class To>
void turn_block(const From& from, const To& to) {
  using row [[gnu::vector_size(Side * ElementBytes)]] = unsigned_of_size<ElementBytes>;
  row rows[Side];
  for (int k = 0; k < Side; ++k) ::memcpy(&rows[k], from(k), sizeof(row));
  detail::store_shuffled<__builtin_ctz(Side)>(rows, to, std::make_index_sequence<Side>{});
}

/// The side of the squares by which elements of a size are transposed, or 0.
constexpr int turned_side(std::size_t bytes) {
  return bytes <= 8 && is_power_of_two(bytes) ? min_of<int>(vector_bytes / bytes, 8) : 0;
}

/// It goes by strips one cache line wide, and asks for the next meanwhile. The last square of a row or a
/// column overlaps the one before.
template <std::size_t Bytes, int Side>
[[gnu::noinline, gnu::flatten]] void copy_turned(char* to, const char* from, copy_axis across,
                                                 copy_axis down) {
  constexpr int64_t size = Bytes, side = Side, strip = cpu_line_bytes / size;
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

/// The reverse of `interleave`. Each column is written `column_bytes` after the one before.
template <std::size_t Bytes, int Columns = most_interleaved>
FANCY_FULL_SPEED [[gnu::noinline, gnu::flatten]] void deinterleave(char* to, int64_t column_bytes,
                                                                   const char* from, int columns,
                                                                   int64_t rows) {
  if constexpr (Columns > 2) {
    if (columns < Columns)
      return detail::deinterleave<Bytes, Columns - 1>(to, column_bytes, from, columns, rows);
  }
  detail::with_wide_vectors([=] {
    char* targets[Columns];
    for (int k = 0; k < Columns; ++k) targets[k] = to + k * column_bytes;
    const char* const values = from;
    for (int64_t r = 0, end = rows; r < end; ++r)
      for (int k = 0; k < Columns; ++k)
        ::memcpy(targets[k] + r * Bytes, values + (r * Columns + k) * Bytes, Bytes);
  });
}

/// Whether the source is a few channels side by side, and long enough to repay a call.
inline bool is_interleaved(copy_axis across, copy_axis down, int turned_side) {
  return down.extent > 1 && down.extent <= most_interleaved && across.from == down.extent &&
         across.extent >= 4 * turned_side;
}

/// Squares of two gain only by their strips, which spare the cache many lines, or lines of one set.
inline bool turns_in_vectors(copy_axis across, copy_axis down, int turned_side) {
  const bool squares_pay = turned_side > 2 || across.extent >= 256 || across.from % 128 == 0;
  return is_interleaved(across, down, turned_side) ||
         (squares_pay && across.from != 0 && min_of(across.extent, down.extent) >= 4);
}

/// The source may have any steps.
template <std::size_t Bytes>
void copy_singly(char* to, const char* from, copy_axis across, copy_axis down) {
  constexpr int64_t size = Bytes;
  for (int64_t r = 0; r < down.extent; ++r)
    for (int64_t k = 0; k < across.extent; ++k)
      ::memcpy(to + (r * down.to + k) * size, from + (r * down.from + k * across.from) * size, Bytes);
}

template <std::size_t Bytes>
void turn_rectangle(char* to, const char* from, copy_axis across, copy_axis down) {
  constexpr int64_t size = Bytes;
  if (is_interleaved(across, down, turned_side(Bytes)))
    return detail::deinterleave<Bytes>(to, down.to * size, from, static_cast<int>(down.extent),
                                       across.extent);
  const int64_t shorter = min_of(across.extent, down.extent);
  if (shorter >= turned_side(Bytes))
    return detail::copy_turned<Bytes, turned_side(Bytes)>(to, from, across, down);
  if (shorter >= 4) return detail::copy_turned<Bytes, min_of(turned_side(Bytes), 4)>(to, from, across, down);
  detail::copy_singly<Bytes>(to, from, across, down);
}

}  // namespace fancy::detail
