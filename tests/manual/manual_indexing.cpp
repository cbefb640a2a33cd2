// The manual's translations from NumPy. Each expected value is what the NumPy in the comment gives.
#include <fancy/fancy.hpp>

#include "support/harness.hpp"

namespace manual_indexing_test {
namespace {

struct operands {
  fx::array<int, 2, fx::host> x = counting(3, 4);
  fx::array<int, 3, fx::host> t = counting(2, 3, 4);
  fx::array<int, 1, fx::host> v = array_of({10, 20, 30, 40});
  fx::array<int, 1, fx::host> i = array_of({2, 0});
  fx::array<int, 1, fx::host> j = array_of({1, -1});
  fx::array<int, 1, fx::host> k = array_of({-1, 2, 5});
  fx::array<int, 2, fx::host> p = upload<int>(fx::shape{3, 1}, {1, 3, 0});
  fx::array<bool, 1, fx::host> m = array_of({true, false, true});
  int n = 2;
};

/// Reads through iterators where it can, since they compile faster than a statement.
template <class E>
void check(const E& e, const int64s& extents, const int64s& values) {
  if constexpr (fx::detail::is_deferred<E>) {
    check(fx::eval(e), extents, values);
  } else {
    int64s found;
    for (const typename E::value_type value : e) found.push_back(value);
    CHECK(extents_of(e) == extents);
    CHECK(found == values);
  }
}

}  // namespace

TEST_CASE_FIXTURE(operands, "basic subscripts") {
  // [basic]
  auto row = x(1);                                       // x[1]
  auto column = x(_, -1);                                // x[:, -1]
  auto literal = x("1:-1"_s, "::-2"_s);                  // x[1:-1, ::-2]
  auto computed = x(slice(1, n), slice(none, none, n));  // x[1:n, ::n]
  auto head = v(slice(n));                               // v[:n]
  auto lifted = x(newaxis, ellipsis, 0);                 // x[None, ..., 0]
  auto element = x(1, 2);                                // x[1, 2]
  // [/basic]
  check(row, {4}, {4, 5, 6, 7});
  check(column, {3}, {3, 7, 11});
  check(literal, {1, 2}, {7, 5});
  check(computed, {1, 2}, {4, 6});
  check(head, {2}, {10, 20});
  check(lifted, {1, 3}, {0, 4, 8});
  check(element, {}, {6});
}

TEST_CASE_FIXTURE(operands, "index arrays") {
  // [arrays]
  auto rows = x(i);                            // x[i]
  auto points = x(i, j);                       // x[i, j]
  auto listed = x(fx::list(2, 0));             // x[[2, 0]]
  auto block = x(fx::ix_(i, j));               // x[np.ix_(i, j)]
  auto adjacent = t(_, i, j);                  // t[:, i, j]
  auto separated = t(j, _, i);                 // t[j, :, i]
  auto computed = v(i / 2);                    // v[i // 2]
  auto chained = x(i)(_, j);                   // x[i][:, j]
  auto taken = fx::take(x, j, 1);              // np.take(x, j, 1)
  auto picked = fx::take_along_axis(x, p, 1);  // np.take_along_axis(x, p, 1)
  // [/arrays]
  check(rows, {2, 4}, {8, 9, 10, 11, 0, 1, 2, 3});
  check(points, {2}, {9, 3});
  check(listed, {2, 4}, {8, 9, 10, 11, 0, 1, 2, 3});
  check(block, {2, 2}, {9, 11, 1, 3});
  check(adjacent, {2, 2}, {9, 3, 21, 15});
  check(separated, {2, 3}, {14, 18, 22, 12, 16, 20});
  check(computed, {2}, {20, 10});
  check(chained, {2, 2}, {9, 11, 1, 3});
  check(taken, {3, 2}, {1, 3, 5, 7, 9, 11});
  check(picked, {3, 1}, {1, 7, 8});
}

TEST_CASE_FIXTURE(operands, "writes") {
  // [writes]
  x(ellipsis) = v;                 // x[...] = v
  x(i, j) = 0;                     // x[i, j] = 0
  x(_, "1:"_s) = x(_, ":-1"_s);    // x[:, 1:] = x[:, :-1]
  x(i) += 1;                       // x[i] += 1
  fx::put_along_axis(x, p, 7, 1);  // np.put_along_axis(x, p, 7, 1)
  // [/writes]
  check(x, {3, 4}, {11, 7, 21, 31, 10, 10, 20, 7, 7, 11, 1, 31});
}

TEST_CASE_FIXTURE(operands, "mask reads") {
  // [mask_reads]
  auto large = x(x > 8);            // x[x > 8]
  auto some = x(m, 1);              // x[m, 1]
  auto places = fx::nonzero(m)[0];  // np.nonzero(m)[0]
  // [/mask_reads]
  check(large, {3}, {9, 10, 11});
  check(some, {2}, {1, 9});
  check(places, {2}, {0, 2});
}

TEST_CASE_FIXTURE(operands, "mask writes") {
  // [mask_writes]
  x(x > 8) = 0;                 // x[x > 8] = 0
  x(m, 1) = i;                  // x[m, 1] = i
  fx::copy_where(x, v, x > 6);  // np.copyto(x, v, where=x > 6)
  // [/mask_writes]
  check(x, {3, 4}, {0, 2, 2, 3, 4, 5, 6, 40, 10, 0, 0, 0});
}

TEST_CASE_FIXTURE(operands, "policies") {
  // [policies]
  auto clipped = v(fx::clip(k));        // np.take(v, k, mode="clip")
  auto wrapped = v(fx::wrap(k));        // np.take(v, k, mode="wrap")
  auto filled = v(fx::or_fill(k, -9));  // np.where((k >= 0) & (k < 4), v[k % 4], -9)
  // [/policies]
  check(clipped, {3}, {10, 30, 40});
  check(wrapped, {3}, {40, 30, 20});
  check(filled, {3}, {-9, 30, -9});
}

TEST_CASE_FIXTURE(operands, "rearrangements") {
  // [rearrangements]
  auto turned = fx::transpose(x, 1, 0);                  // np.transpose(x, (1, 0))
  auto regrouped = fx::reshape(x, 2, -1);                // x.reshape(2, -1)
  auto flipped = fx::flip(x, 1);                         // np.flip(x, 1)
  auto squeezed = fx::squeeze(p, 1);                     // np.squeeze(p, 1)
  auto diagonal = fx::diagonal(x, 1);                    // np.diagonal(x, 1)
  auto spread = fx::broadcast_to(v, 2, 4);               // np.broadcast_to(v, (2, 4))
  auto windows = fx::sliding_window_view(v, 3);          // sliding_window_view(v, 3)
  auto rolled = fx::roll(v, 1, 0);                       // np.roll(v, 1, 0)
  auto repeated = fx::repeat(v, 2);                      // np.repeat(v, 2)
  auto tiled = fx::tile(v, 2);                           // np.tile(v, 2)
  auto padded = fx::pad(v, {1, 2}, fx::pad_mode::edge);  // np.pad(v, (1, 2), "edge")
  auto joined = fx::concatenate(fx::axis{1}, x, p);      // np.concatenate((x, p), axis=1)
  // [/rearrangements]
  check(turned, {4, 3}, {0, 4, 8, 1, 5, 9, 2, 6, 10, 3, 7, 11});
  check(regrouped, {2, 6}, {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11});
  check(flipped, {3, 4}, {3, 2, 1, 0, 7, 6, 5, 4, 11, 10, 9, 8});
  check(squeezed, {3}, {1, 3, 0});
  check(diagonal, {3}, {1, 6, 11});
  check(spread, {2, 4}, {10, 20, 30, 40, 10, 20, 30, 40});
  check(windows, {2, 3}, {10, 20, 30, 20, 30, 40});
  check(rolled, {4}, {40, 10, 20, 30});
  check(repeated, {8}, {10, 10, 20, 20, 30, 30, 40, 40});
  check(tiled, {8}, {10, 20, 30, 40, 10, 20, 30, 40});
  check(padded, {7}, {10, 10, 20, 30, 40, 40, 40});
  check(joined, {3, 5}, {0, 1, 2, 3, 1, 4, 5, 6, 7, 3, 8, 9, 10, 11, 0});
}

TEST_CASE_FIXTURE(operands, "pointwise functions and generators") {
  // [pointwise]
  auto evens = fx::arange(0, 8, 2);                       // np.arange(0, 8, 2)
  auto positions = fx::linear_index(2, 3);                // np.arange(6).reshape(2, 3)
  auto sevens = fx::full(fx::shape{2, 2}, 7);             // np.full((2, 2), 7)
  auto chosen = fx::where(v > 20, v, 0);                  // np.where(v > 20, v, 0)
  auto narrow = fx::astype<std::int8_t>(v);               // v.astype(np.int8)
  auto mapped = fx::map([](int a) { return a * a; }, v);  // np.vectorize(lambda a: a * a)(v)
  // [/pointwise]
  check(evens, {4}, {0, 2, 4, 6});
  check(positions, {2, 3}, {0, 1, 2, 3, 4, 5});
  check(sevens, {2, 2}, {7, 7, 7, 7});
  check(chosen, {4}, {0, 0, 30, 40});
  check(narrow, {4}, {10, 20, 30, 40});
  check(mapped, {4}, {100, 400, 900, 1600});
}

TEST_CASE_FIXTURE(operands, "reductions") {
  // [reductions]
  auto totals = fx::sum(x, 1);     // x.sum(1)
  auto planes = fx::sum(t, 0, 2);  // t.sum((0, 2))
  auto best = fx::argmax(v);       // v.argmax()
  // [/reductions]
  check(totals, {3}, {6, 22, 38});
  check(planes, {3}, {60, 92, 124});
  check(best, {}, {3});
}

TEST_CASE("reductions inside statements") {
  const std::vector<float> scores{1, 1, -2, 2};
  const auto x = fx::host_view(scores.data(), 2, 2);
  const fx::array<float, 2, fx::host> y(2, 2), s(2, 1);
  const fx::array<std::int8_t, 2, fx::host> q(2, 2);
  // [fused]
  const auto e = fx::exp(x - fx::max(x, 1, fx::keepdims));
  y(ellipsis) = e / fx::sum(e, 1, fx::keepdims);  // one kernel, which reads x once

  const auto scale = fx::max(fx::abs(x), 1, fx::keepdims) / 127;
  fx::assign(fx::tie(q, s), fx::round(x / scale), scale);  // q is (n, d), s is (n, 1): one kernel
  // [/fused]
  CHECK(y[{0, 1}] == 0.5F);
  CHECK(y[{1, 1}] == doctest::Approx(0.98201379));
  CHECK((q[{0, 0}] == 127 && q[{1, 0}] == -127 && s[{1, 0}] == 2.0F / 127));
}

TEST_CASE_FIXTURE(operands, "run-time subscripts") {
  // [dynamic]
  const fx::dynamic_view<int, fx::host> source(x.data(), {3, 4});
  const std::vector<fx::dynamic_item<fx::host>> items{i, slice(1, none)};
  auto result = fx::eval(source(items));  // x[(i, slice(1, None))]
  auto matrix = result.with_rank<2>();
  // [/dynamic]
  check(matrix, {2, 3}, {9, 10, 11, 1, 2, 3});
}

}  // namespace manual_indexing_test
