// Random shapes and strides, and the positions that they name. Lower ranks are extents of 1.
#pragma once

#include <algorithm>
#include <string>

#include "dice.hpp"
#include "support/harness.hpp"

namespace fancy::test {

using shape4 = shape<4>;

inline std::int64_t volume(const shape4& extents) {
  return extents[0] * extents[1] * extents[2] * extents[3];
}

struct layout {
  shape4 extents;
  strides<4> steps;
  std::int64_t first = 0;

  /// In row-major order.
  [[nodiscard]] int64s positions() const {
    int64s all(volume(extents));
    std::int64_t* next = all.data();
    const std::int64_t columns = extents[3];
    const std::int64_t step = steps[3];
    for (std::int64_t a = 0; a != extents[0]; ++a) {
      for (std::int64_t b = 0; b != extents[1]; ++b) {
        for (std::int64_t c = 0; c != extents[2]; ++c) {
          const std::int64_t row = first + a * steps[0] + b * steps[1] + c * steps[2];
          for (std::int64_t d = 0; d != columns; ++d) *next++ = row + d * step;
        }
      }
    }
    return all;
  }

  /// One more than the highest position.
  [[nodiscard]] std::int64_t span() const {
    std::int64_t end = first + 1;
    for (int d = 0; d != 4; ++d) end += std::max<std::int64_t>(steps[d] * (extents[d] - 1), 0);
    return end;
  }

  [[nodiscard]] std::string text() const {
    std::string words;
    for (int d = 0; d != 4; ++d) words += std::to_string(extents[d]) + "*" + std::to_string(steps[d]) + " ";
    return words;
  }
};

/// The elements that the CPU executor shares among three threads.
inline constexpr std::int64_t three_threads_worth = 100'000;

/// Extents on each side of the sizes of packs, warps, tiles and blocks.
inline shape4 draw_shape(dice& random, bool large) {
  const std::int64_t most = random.one_of({40, 600, 600, 5000});
  shape4 extents{1, 1, 1, random.one_of({1, 1, 8, 16, 32})};
  for (std::int64_t tries = random.between(1, 8); tries != 0; --tries) {
    shape4 next = extents;
    next[static_cast<int>(random.one_of({0, 1, 2, 2, 3}))] = random.one_of(
        {2, 2, 3, 3, 4, 5, 7, 8, 15, 16, 17, 24, 32, 33, 48, 64, 65, 128, 131, 257, 1024, 1031});
    if (volume(next) <= most) extents = next;
  }
  const auto axis = static_cast<int>(random.below(4));
  if (large) extents[axis] *= three_threads_worth / volume(extents) + 1;
  if (random.one_in(60)) extents[axis] = 0;
  return extents;
}

/// The lowest position is 0. With `plain`, rows are dense and in order, as the fastest paths want them.
inline layout draw_layout(dice& random, const shape4& extents, bool plain, bool may_repeat) {
  int order[] = {3, 2, 1, 0};
  if (random.one_in(plain ? 4 : 2)) random.shuffle(order, 4);
  layout drawn{extents, {}, 0};
  std::int64_t pitch = plain ? 1 : random.one_of({1, 1, 1, 1, 2, 3});
  // Where all else is aligned, one stride that is not must be enough to rule out vector accesses.
  const bool aligns_pitches = plain && random.one_in(2);
  bool awaits_skew = aligns_pitches && !random.one_in(3);
  for (const int axis : order) {
    if (awaits_skew && pitch > 1 && extents[axis] > 1 && !random.one_in(3)) {
      pitch += random.one_of({1, 2});
      awaits_skew = false;
    }
    std::int64_t step = pitch;
    if (!plain && may_repeat && random.one_in(6)) step = random.one_of({0, 0, 0, 1, 2});
    if (!plain && random.one_in(5)) step = -step;
    drawn.steps[axis] = step;
    if (extents[axis] < 2) continue;
    if (step < 0) drawn.first -= step * (extents[axis] - 1);
    pitch *= extents[axis];
    if (aligns_pitches) pitch += -pitch & 15;
    if (!plain && random.one_in(3)) pitch += random.one_of({1, 2, 3, -pitch & 15, -pitch & 15});
  }
  return drawn;
}

}  // namespace fancy::test
