// Random subscripts of slices and index arrays, and the positions that they name. The forms with the same
// number of index arrays have one C++ type, so they share their kernels.
#pragma once

#include <cstdlib>
#include <limits>

#include "scene.hpp"

namespace fancy::test {

/// Stands for the result's axis where a source axis has an index array.
inline constexpr int indexed = -1;

/// A source, sliced so that a subscript of it has given extents.
template <class T>
struct sliced_source {
  drawn_operand<T> source;
  slice ranges[4];
  int64s places;  // of the result's elements in the source

  sliced_source(scene& at, const shape4& extents, const int (&result_axis)[4], bool is_written) {
    shape4 whole;
    std::int64_t starts[4] = {};
    std::int64_t steps[4] = {};
    std::int64_t size = 1;
    for (int d = 0; d != 4; ++d) {
      if (result_axis[d] == indexed) continue;
      const std::int64_t count = extents[result_axis[d]];
      const bool is_whole = count == 0 || !at.random.one_in(at.plain ? 16 : 3);
      steps[d] = is_whole ? 1 : at.random.one_of({1, 1, -1, 2, -2});
      const std::int64_t margin = is_whole ? 0 : at.random.below(3);
      whole[d] = margin + count * std::abs(steps[d]);
      starts[d] = steps[d] > 0 ? margin : whole[d] - 1 - margin;
      ranges[d] = slice(starts[d] - (at.random.one_in(2) ? whole[d] : 0), none, steps[d]);
      size *= std::max<std::int64_t>(whole[d], 1);
    }
    for (int d = 0; d != 4; ++d) {
      if (result_axis[d] != indexed) continue;
      // Past 2 MiB, the CPU prefetches.
      const std::int64_t most = (at.large ? 3 << 20 : 100'000) / static_cast<std::int64_t>(size * sizeof(T));
      const std::int64_t wanted = at.random.one_of({1, 2, 5, 37, 128, 300, extents[d], extents[d] + 3, most});
      whole[d] = std::max<std::int64_t>(std::min(wanted, most), 1);
      size *= whole[d];
    }
    source = at.draw<T>(whole, is_written);
    layout direct{extents, {}, source.where.first};
    for (int d = 0; d != 4; ++d) {
      if (result_axis[d] == indexed) continue;
      direct.first += starts[d] * source.where.steps[d];
      direct.steps[result_axis[d]] = steps[d] * source.where.steps[d];
    }
    places = direct.positions();
  }

  /// Draws the index of one source axis, of shape `own`, which broadcasts to the result's `extents`.
  template <class I>
  drawn_operand<I> draw_index(scene& at, int axis, const shape4& own, const shape4& extents, bool is_last) {
    // The contents of a second index in shared memory would spoil the first.
    drawn_operand<I> index = at.draw<I>(own, false, is_last);
    const std::int64_t extent = source.where.extents[axis];
    fill_index(at, index, axis, is_last && !places.empty() && at.random.one_in(16));
    layout spread = index.where;
    spread.extents = extents;
    for (int d = 0; d != 4; ++d) spread.steps[d] *= own[d] == 1 ? 0 : 1;
    const std::int64_t step = source.where.steps[axis];
    std::int64_t* place = places.data();
    for (const std::int64_t value : index.at(spread.positions())) {
      const bool valid = value >= -extent && value < extent;
      *place = valid ? *place + (value < 0 ? value + extent : value) * step : nowhere;
      ++place;
    }
    return index;
  }

 private:
  /// Random, few and hot, sorted, or with no repeats until the axis runs out.
  template <class I>
  void fill_index(scene& at, const drawn_operand<I>& index, int axis, bool with_mistake) {
    const std::int64_t extent = source.where.extents[axis];
    constexpr auto highest = static_cast<std::int64_t>(std::numeric_limits<I>::max() / (sizeof(I) / 8 + 1));
    const std::int64_t range = std::min(extent, highest);
    const int64s positions = index.where.positions();
    const std::int64_t count = std::ssize(positions);
    const std::int64_t style = at.random.below(4);
    const bool counts_back = std::is_signed_v<I> && at.random.one_in(2);
    I* values = index.in(index.home->before);
    for (std::int64_t k = 0; k != count; ++k) {
      const std::int64_t value = style == 0   ? at.random.below(range)
                                 : style == 1 ? at.random.below(3) * (range - 1) / 2
                                 : style == 2 ? k * range / count
                                              : k * 1009 % range;
      values[positions[k]] = static_cast<I>(counts_back && at.random.one_in(2) ? value - range : value);
    }
    if (!with_mistake || extent >= highest) return;
    const std::int64_t mistake = counts_back ? -extent - 1 : extent;
    values[positions[at.random.below(count)]] = static_cast<I>(mistake);
    at.error = bad_index(mistake, axis, extent);
  }
};

/// One index array on any axis, as a subscript or through take_along_axis.
template <class T, class I>
struct one_index {
  int axis;
  bool along;
  sliced_source<T> sliced;
  drawn_operand<I> index;

  one_index(scene& at, const shape4& extents, bool is_written)
      : axis(draw_axis(at.random, extents)),
        along(at.random.one_in(3)),
        sliced(at, extents, {result_of(0), result_of(1), result_of(2), result_of(3)}, is_written) {
    shape4 own = extents;
    for (int d = 0; d != 4; ++d)
      if (d != axis && (!along || (extents[d] != 0 && at.random.one_in(4)))) own[d] = 1;
    index = sliced.template draw_index<I>(at, axis, own, extents, true);
  }

  template <class View>
  [[nodiscard]] auto of(const View& x) const {
    const auto& [a, b, c, d] = sliced.ranges;
    const view<const I, 1, space> i(index.data(), {index.where.extents[axis]}, {index.where.steps[axis]});
    if (along) return take_along_axis(x(a, b, c, d), index.readable(), axis);
    return axis == 0 ? x(i, b, c, d) : axis == 1 ? x(a, i, c, d) : axis == 2 ? x(a, b, i, d) : x(a, b, c, i);
  }

 private:
  /// Mostly an axis of several elements.
  static int draw_axis(dice& random, const shape4& extents) {
    for (;;) {
      const auto drawn = static_cast<int>(random.below(4));
      if (extents[drawn] > 1 || random.one_in(8)) return drawn;
    }
  }

  [[nodiscard]] int result_of(int d) const { return d == axis ? indexed : d; }
};

/// Two index arrays of rank 2 that broadcast together: side by side, or apart, which puts their axes first.
template <class T, class I, class J>
struct two_indices {
  static constexpr int result_axes[4][4] = {
      {indexed, indexed, 2, 3}, {indexed, 2, indexed, 3}, {2, indexed, 3, indexed}, {0, 1, indexed, indexed}};

  int form;
  sliced_source<T> sliced;
  view<const I, 2, space> i;
  view<const J, 2, space> j;

  two_indices(scene& at, const shape4& extents, bool is_written)
      : form(static_cast<int>(at.random.below(4))),
        sliced(at, extents, result_axes[form], is_written),
        i(draw<I>(at, extents, std::max(form - 1, 0), false)),
        j(draw<J>(at, extents, std::min(form + 1, 3), true)) {}

  template <class View>
  [[nodiscard]] auto of(const View& x) const {
    const auto& [a, b, c, d] = sliced.ranges;
    return form == 0 ? x(i, j, c, d) : form == 1 ? x(i, b, j, d) : form == 2 ? x(a, i, c, j) : x(a, b, i, j);
  }

 private:
  template <class Index>
  view<const Index, 2, space> draw(scene& at, const shape4& extents, int axis, bool is_last) {
    const int outer = form == 3 ? 2 : 0;
    const int inner = outer + 1;
    shape4 own{1, 1, 1, 1};
    own[outer] = is_last && at.random.one_in(3) ? 1 : extents[outer];
    own[inner] = !is_last && at.random.one_in(3) ? 1 : extents[inner];
    const auto index = sliced.template draw_index<Index>(at, axis, own, extents, is_last);
    return {index.data(), {own[outer], own[inner]}, {index.where.steps[outer], index.where.steps[inner]}};
  }
};

}  // namespace fancy::test
