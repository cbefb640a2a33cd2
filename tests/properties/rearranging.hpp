// Random rearrangements of rank 3, each applied both to an expression and to a plain list of its values.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <string>
#include <vector>

#include "dice.hpp"
#include "support/harness.hpp"

namespace rearranging {

using std::int64_t;
using triple = std::array<int64_t, 3>;

inline fx::shape<3> shape_of(const triple& n) { return {n[0], n[1], n[2]}; }

struct grid {
  triple n{};
  ints values;
  std::string history;

  int64_t offset(const triple& c) const { return (c[0] * n[1] + c[1]) * n[2] + c[2]; }
  int at(const triple& c) const { return values.at(static_cast<std::size_t>(offset(c))); }

  template <class F>
  grid then(const std::string& step, const triple& extents, const F& value_at) const {
    grid result{extents,
                {},
                history + " " + step + " -> " + std::to_string(extents[0]) + "x" +
                    std::to_string(extents[1]) + "x" + std::to_string(extents[2])};
    for (int64_t i = 0; i < extents[0]; ++i)
      for (int64_t j = 0; j < extents[1]; ++j)
        for (int64_t k = 0; k < extents[2]; ++k) result.values.push_back(value_at(triple{i, j, k}));
    return result;
  }

  /// `count` elements along an axis, of which the kth is the old `source(k)`th, or `fill` if there is none.
  template <class F>
  grid along(const std::string& step, int axis, int64_t count, const F& source, int fill = 0) const {
    triple extents = n;
    extents[axis] = count;
    return then(step + " " + std::to_string(axis), extents, [&](triple c) {
      c[axis] = source(c[axis]);
      return c[axis] >= 0 && c[axis] < n[axis] ? at(c) : fill;
    });
  }
};

template <class E>
struct twin {
  E lazy;
  grid known;
};

template <class E>
twin(E, grid) -> twin<E>;

inline int any_axis(dice& rng) { return static_cast<int>(rng.one_of({0, 1, 2, 2})); }

/// Mostly extents that fill packs, or that a reshape can split.
inline triple any_extents(dice& rng) {
  if (rng.one_in(30)) return {rng.below(3), rng.below(3), rng.below(3)};
  return {rng.between(1, 4), rng.one_of({1, 2, 3, 4, 6, 9}),
          rng.one_of({1, 2, 3, 5, 8, 12, 16, 19, 32, 48, 70})};
}

template <class T>
auto source(dice& rng, const triple& n) {
  const grid known =
      grid{}.then("source", n, [&](const triple&) { return static_cast<int>(rng.between(1, 60)); });
  // Seen through a transpose, so that every source has the type of a view of any layout.
  return twin{
      fx::transpose(upload(shape_of(n), std::vector<T>(known.values.begin(), known.values.end())), 0, 1, 2),
      known};
}

template <class E>
auto transposed(dice& rng, const twin<E>& x) {
  std::array<int, 3> order{0, 1, 2};
  if (!rng.one_in(3)) rng.shuffle(order.data(), 3);
  const triple& n = x.known.n;
  return twin{fx::transpose(x.lazy, order[0], order[1], order[2]),
              x.known.then("transpose", {n[order[0]], n[order[1]], n[order[2]]}, [&](const triple& c) {
                triple old{};
                for (int d = 0; d < 3; ++d) old[order[d]] = c[d];
                return x.known.at(old);
              })};
}

template <class E>
auto sliced(dice& rng, const twin<E>& x) {
  std::array<fx::slice, 3> cuts{fx::slice(fx::none, fx::none), fx::slice(fx::none, fx::none),
                                fx::slice(fx::none, fx::none)};
  grid known = x.known;
  for (int d = 0; d < 3; ++d) {
    const int64_t n = known.n[d];
    if (n == 0 || !rng.one_in(3)) continue;
    const int64_t step = rng.one_of({1, -1, -1, 2, -3});
    const int64_t skipped = rng.one_in(2) ? 0 : rng.below(std::min<int64_t>(n, 5));
    const int64_t start = step > 0 ? skipped : n - 1 - skipped;
    cuts[d] = fx::slice(start, fx::none, step);
    known = known.along("slice", d, (n - 1 - skipped) / std::abs(step) + 1,
                        [&](int64_t k) { return start + k * step; });
  }
  return twin{x.lazy(cuts[0], cuts[1], cuts[2]), known};
}

template <class E>
auto reshaped(dice& rng, const twin<E>& x) {
  triple n = x.known.n;
  for (int64_t moves = rng.between(1, 4); moves > 0; --moves) {
    const int64_t from = rng.below(3), factor = rng.one_of({2, 3, 4, n[from]});
    if (factor == 0 || n[from] % factor != 0) continue;
    n[from] /= factor;
    n[rng.below(3)] *= factor;
  }
  grid known = x.known.then("reshape", n, [](const triple&) { return 0; });
  known.values = x.known.values;
  return twin{fx::reshape(x.lazy, shape_of(n)), known};
}

template <class E>
auto rolled(dice& rng, const twin<E>& x) {
  const int axis = any_axis(rng);
  const int64_t n = x.known.n[axis], shift = rng.one_of({1, -1, 0, 8, -16, rng.between(-80, 80)});
  return twin{fx::roll(x.lazy, shift, axis),
              x.known.along("roll", axis, n, [&](int64_t k) { return modulo(k - shift, n); })};
}

template <class E>
auto repeated(dice& rng, const twin<E>& x) {
  const int axis = any_axis(rng);
  const int64_t times = rng.one_of({1, 2, 2, 3, 8});
  return twin{fx::repeat(x.lazy, times, axis),
              x.known.along("repeat", axis, x.known.n[axis] * times, [&](int64_t k) { return k / times; })};
}

template <class E>
auto tiled(dice& rng, const twin<E>& x) {
  const triple times{rng.between(1, 2), rng.between(1, 2), rng.between(1, 3)};
  grid known = x.known;
  for (int d = 0; d < 3; ++d)
    known = known.along("tile", d, known.n[d] * times[d], [n = known.n[d]](int64_t k) { return k % n; });
  return twin{fx::tile(x.lazy, shape_of(times)), known};
}

inline int64_t padded_position(fx::pad_mode mode, int64_t k, int64_t n) {
  if (mode == fx::pad_mode::edge) return std::clamp<int64_t>(k, 0, n - 1);
  if (mode == fx::pad_mode::wrap) return modulo(k, n);
  if (mode == fx::pad_mode::constant) return k;
  while (n > 1 && (k < 0 || k >= n)) k = k < 0 ? -k : 2 * (n - 1) - k;
  return n > 1 ? k : 0;
}

template <class E>
auto padded(dice& rng, const twin<E>& x) {
  const auto mode = x.known.values.empty() ? fx::pad_mode::constant : static_cast<fx::pad_mode>(rng.below(4));
  const int fill = static_cast<int>(rng.one_of({0, 7}));
  fx::pad_width widths[3];
  grid known = x.known;
  for (int d = 0; d < 3; ++d) {
    if (rng.one_in(d + 2)) continue;
    widths[d] = d == 2 ? fx::pad_width(rng.one_of({0, 1, 3, 8, 16}), rng.one_of({0, 1, 5, 8}))
                       : fx::pad_width(rng.below(3), rng.below(4));
    const int64_t n = known.n[d], before = widths[d].before;
    known = known.along(
        "pad" + std::to_string(static_cast<int>(mode)), d, n + before + widths[d].after,
        [&](int64_t k) { return padded_position(mode, k - before, n); }, fill);
  }
  return twin{fx::pad(x.lazy, widths, mode, fill), known};
}

template <class E>
auto joined(dice& rng, const twin<E>& x) {
  const int axis = any_axis(rng);
  triple n = x.known.n;
  n[axis] = rng.one_of({0, 1, 1, 3, 8, 16});
  const auto first = source<typename E::value_type>(rng, n);
  const int64_t split = std::exchange(n[axis], n[axis] + x.known.n[axis]);
  return twin{fx::concatenate(fx::axis{axis}, first.lazy, x.lazy),
              x.known.then("concatenate", n, [&](triple c) {
                if (c[axis] < split) return first.known.at(c);
                c[axis] -= split;
                return x.known.at(c);
              })};
}

template <class E>
auto gathered(dice& rng, const twin<E>& x) {
  const int axis = any_axis(rng);
  const int64_t n = x.known.n[axis], count = n == 0 ? 0 : rng.one_of({1, 3, 8, 20});
  ints picks;
  for (int64_t k = 0; k < count; ++k) picks.push_back(static_cast<int>(rng.between(-n, n - 1)));
  return twin{fx::take(x.lazy, upload(picks), axis),
              x.known.along("take", axis, count, [&](int64_t k) { return modulo(picks[k], n); })};
}

/// Indices that a user works out: `k % d`, and `(a * k + b) / d` under a policy.
template <class E>
auto cycled(dice& rng, const twin<E>& x) {
  const int axis = any_axis(rng);
  const int64_t n = x.known.n[axis], period = rng.between(1, std::max<int64_t>(n, 1));
  const int64_t count = n == 0 ? 0 : period * rng.between(1, 3) + rng.below(2),
                shift = rng.one_of({0, 0, -3});
  return twin{fx::take(x.lazy, (fx::arange(count) + shift) % period, axis),
              x.known.along("cycle", axis, count, [&](int64_t k) { return modulo(k + shift, period); })};
}

template <class E>
auto resampled(dice& rng, const twin<E>& x) {
  const int axis = any_axis(rng);
  const int d = static_cast<int>(rng.between(1, 4)), a = static_cast<int>(rng.one_of({1, 1, -1, 3}));
  const int b = static_cast<int>(rng.one_of({0, -4, 11, 12}));
  const int64_t count = d * rng.between(1, 12);
  const auto position = [&](int64_t k) { return (a * k + b - modulo(a * k + b, d)) / d; };
  return twin{fx::take(x.lazy, fx::or_fill((a * fx::arange<int>(count) + b) / d, 9), axis),
              x.known.along("resample", axis, count, position, 9)};
}

/// A formula with six uses of one type, which have one value or two.
template <class E>
auto named(dice& rng, const twin<E>& x) {
  const auto formula = [](const auto& a, const auto& b) { return (a * b - a) * 2 + (a & b) - b; };
  const int axis = any_axis(rng);
  const int64_t n = x.known.n[axis], step = rng.one_of({1, 1, -1});
  std::array<fx::slice, 3> cuts{fx::slice(fx::none, fx::none), fx::slice(fx::none, fx::none),
                                fx::slice(fx::none, fx::none)};
  cuts[axis] = fx::slice(fx::none, fx::none, step);
  const grid other = x.known.along("flip", axis, n, [&](int64_t k) { return step > 0 ? k : n - 1 - k; });
  return twin{formula((x.lazy(_, _, _) + 1) ^ 3, (x.lazy(cuts[0], cuts[1], cuts[2]) + 1) ^ 3),
              x.known.then("formula", x.known.n, [&](const triple& c) {
                return formula((x.known.at(c) + 1) ^ 3, (other.at(c) + 1) ^ 3);
              })};
}

}  // namespace rearranging
