// The data and references that more than one workload runs on.
#pragma once

#include "harness/workload.cuh"

namespace bench {

template <class T, int Rank>
using tensor = fx::view<T, Rank, fx::device>;

// y = w[ids]
struct embed_problem {
  tensor<__half, 2> y, w;
  tensor<int64_t, 1> ids;
  bench::check check;
  int64_t compulsory_bytes;
};

inline embed_problem make_embed(dataset& data) {
  constexpr int64_t vocabulary = 128256, width = 4096, tokens = 32768;
  const auto w = data.normal<__half>(vocabulary, width);
  const auto ids = data.uniform<int64_t>(vocabulary, tokens);
  const auto y = data.poisoned<__half>(tokens, width);
  const auto reference = [w = w.data(), ids = ids.data()]
      __device__(int64_t k) { return w[ids[k / width] * width + k % width]; };
  return {.y = y,
          .w = w,
          .ids = ids,
          .check = {y, data.tabulate(y.size(), reference)},
          .compulsory_bytes = count_distinct(ids) * (bytes_of(w) / vocabulary) + bytes_of(ids, y)};
}

// y = x[i, :, j, :]
struct split_axes_problem {
  tensor<float, 3> y;
  tensor<float, 4> x;
  tensor<int64_t, 1> i, j;
  bench::check check;
  int64_t compulsory_bytes;
};

inline split_axes_problem make_split_axes(dataset& data) {
  constexpr int64_t batch = 256, heads = 32, length = 512, width = 64, picks = 32768;
  const auto x = data.normal<float>(batch, heads, length, width);
  const auto i = data.uniform<int64_t>(batch, picks);
  const auto j = data.uniform<int64_t>(length, picks);
  const auto y = data.poisoned<float>(picks, heads, width);
  const auto reference = [x = x.data(), i = i.data(), j = j.data()] __device__(int64_t k) {
    const int64_t pick = k / width / heads, head = k / width % heads;
    return x[((i[pick] * heads + head) * length + j[pick]) * width + k % width];
  };
  const auto pair_at = [i = i.data(), j = j.data()] __device__(int64_t k) { return i[k] * length + j[k]; };
  const int64_t distinct_pairs = count_distinct(data.tabulate<int64_t>(picks, pair_at), picks);
  return {.y = y,
          .x = x,
          .i = i,
          .j = j,
          .check = {y, data.tabulate(y.size(), reference)},
          .compulsory_bytes = distinct_pairs * (bytes_of(y) / picks) + bytes_of(i, j, y)};
}

// add.at(out, ids, g)
struct embed_grad_problem {
  tensor<float, 2> out, g;
  tensor<int64_t, 1> ids;
  bench::check check;
  int64_t compulsory_bytes;
};

inline embed_grad_problem make_embed_grad(dataset& data) {
  constexpr int64_t vocabulary = 50257, width = 768, tokens = 131072;
  const auto g = data.normal<float>(tokens, width);
  const auto ids = data.zipf(vocabulary, tokens);
  const auto out = data.normal<float>(vocabulary, width);
  double* expected = data.widened(out);
  for_each(g.size(), [expected, g = g.data(), ids = ids.data()]
           __device__(int64_t k) { atomicAdd(&expected[ids[k / width] * width + k % width], double{g[k]}); });
  return {.out = out,
          .g = g,
          .ids = ids,
          .check = {out, expected, 2e-2},  // the hottest row takes about 8,400 float roundings
          .compulsory_bytes = 2 * count_distinct(ids) * (bytes_of(out) / vocabulary) + bytes_of(g, ids)};
}

// add.at(out, dst, x[src] * w[:, None])
struct message_pass_problem {
  tensor<float, 2> out, x;
  tensor<float, 1> w;
  tensor<int64_t, 1> src, dst;
  bench::check check;
  int64_t compulsory_bytes;
};

inline message_pass_problem make_message_pass(dataset& data) {
  constexpr int64_t nodes = mebi / 4, edges = 4 * mebi, width = 128;
  const auto x = data.normal<float>(nodes, width);
  const auto w = data.normal<float>(edges);
  const auto src = data.uniform<int64_t>(nodes, edges);
  const auto dst = data.uniform<int64_t>(nodes, edges);
  const auto out = data.normal<float>(nodes, width);
  double* expected = data.widened(out);
  for_each(edges * width, [expected, x = x.data(), w = w.data(), src = src.data(),
                           dst = dst.data()] __device__(int64_t k) {
    const int64_t edge = k / width, column = k % width;
    atomicAdd(&expected[dst[edge] * width + column], double{x[src[edge] * width + column]} * w[edge]);
  });
  return {out, x, w, src, dst, {out, expected, 1e-3}, 2 * bytes_of(out) + bytes_of(x, src, dst, w)};
}

// y = x[i], for single elements
struct take_random_problem {
  tensor<float, 1> y, x;
  tensor<int32_t, 1> i;
  bench::check check;
  int64_t compulsory_bytes;
};

inline take_random_problem make_take_random(dataset& data) {
  constexpr int64_t n = 64 * mebi;
  const auto x = data.normal<float>(n);
  const auto i = data.uniform<int32_t>(n, n);
  const auto y = data.poisoned<float>(n);
  const auto reference = [x = x.data(), i = i.data()] __device__(int64_t k) { return x[i[k]]; };
  return {
      y, x, i, {y, data.tabulate(n, reference)}, count_distinct(i) * int64_t{sizeof(float)} + bytes_of(i, y)};
}

}  // namespace bench
