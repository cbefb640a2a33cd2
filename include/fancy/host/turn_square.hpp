// Transposes squares of elements on a CPU.
#pragma once

#include <fancy/base/pack.hpp>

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

/// By blocks that are one vector wide.
template <class T, int Width>
void turn_square(const pack<T, Width> (&from)[Width], pack<T, Width> (&to)[Width]) {
  constexpr int side = min_of<int>(Width, vector_bytes / sizeof(T));
  for (int row = 0; row < Width; row += side)
    for (int column = 0; column < Width; column += side)
      detail::turn_block<sizeof(T), side>([&](int k) { return &from[row + k][column]; },
                                          [&](int k) { return &to[column + k][row]; });
}

}  // namespace fancy::detail
