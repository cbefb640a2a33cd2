// Transposes a square of packs on a CPU.
#pragma once

#include <fancy/base/pack.hpp>

namespace fancy::detail {

/// Interleaves the two halves of an array, `Rounds` times. Compilers turn that into vector instructions.
template <int Rounds, class Word, int Count, class Use>
void with_shuffled(const Word (&from)[Count], const Use& use) {
  if constexpr (Rounds == 0) {
    use(from);
  } else {
    Word to[Count];
    for (int k = 0; k < Count / 2; ++k) to[2 * k] = from[k], to[2 * k + 1] = from[Count / 2 + k];
    detail::with_shuffled<Rounds - 1>(to, use);
  }
}

/// By blocks that are one vector wide. Each round of shuffles moves one bit of a row's number into the
/// column's.
template <class T, int Width>
void turn_square(const pack<T, Width> (&from)[Width], pack<T, Width> (&to)[Width]) {
  constexpr int side = min_of<int>(Width, vector_bytes / sizeof(T));
  for (int row = 0; row < Width; row += side) {
    for (int column = 0; column < Width; column += side) {
      unsigned_of_size<sizeof(T)> block[side * side];
      for (int k = 0; k < side; ++k) ::memcpy(block + k * side, &from[row + k][column], side * sizeof(T));
      detail::with_shuffled<__builtin_ctz(side)>(block, [&](const auto* turned) {
        for (int k = 0; k < side; ++k)
          ::memcpy(static_cast<void*>(&to[column + k][row]), turned + k * side, side * sizeof(T));
      });
    }
  }
}

}  // namespace fancy::detail
