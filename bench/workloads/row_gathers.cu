// Gathers in which each index fetches a contiguous row.
#include "workloads/problems.cuh"

namespace bench {
namespace {

using namespace fancy::indexing;

trial embed(dataset& data) {
  const embed_problem p = make_embed(data);
  return {[=](auto exec) { fx::assign(exec, p.y, p.w(p.ids)); }, p.check, p.compulsory_bytes};
}

trial embed_fused(dataset& data) {
  constexpr int64_t vocabulary = 50257, width = 768, batch = 128, length = 1024;
  const auto w = data.normal<float>(vocabulary, width);
  const auto p = data.normal<float>(length, width);
  const auto ids = data.uniform<int64_t>(vocabulary, batch, length);
  const auto y = data.poisoned<float>(batch, length, width);
  const auto reference = [w = w.data(), p = p.data(), ids = ids.data()] __device__(int64_t k) {
    return w[ids[k / width] * width + k % width] * 27.7 + p[k % (length * width)];
  };
  return {.statement = [=](auto exec) { fx::assign(exec, y, w(ids) * 27.7 + p(newaxis)); },
          .check = {y, data.tabulate(y.size(), reference), 1e-4},
          .compulsory_bytes = count_distinct(ids) * (bytes_of(w) / vocabulary) + bytes_of(p, ids, y)};
}

trial points(dataset& data) {
  constexpr int64_t count = mebi, neighbours = 32;
  const auto p = data.normal<float>(count, 3);
  const auto nbr = data.uniform<int32_t>(count, count, neighbours);
  const auto y = data.poisoned<float>(count, neighbours, 3);
  const auto reference = [p = p.data(), nbr = nbr.data()]
      __device__(int64_t k) { return p[nbr[k / 3] * 3 + k % 3] - p[k / 3 / neighbours * 3 + k % 3]; };
  return {.statement = [=](auto exec) { fx::assign(exec, y, p(nbr) - p(_, newaxis)); },
          .check = {y, data.tabulate(y.size(), reference)},
          .compulsory_bytes = bytes_of(p, nbr, y)};
}

trial split_axes(dataset& data) {
  const split_axes_problem p = make_split_axes(data);
  return {[=](auto exec) { fx::assign(exec, p.y, p.x(p.i, _, p.j, _)); }, p.check, p.compulsory_bytes};
}

trial paged_read(dataset& data) {
  constexpr int64_t pages = 16384, page_size = 16, heads = 8, width = 128, batch = 64, length = 2048;
  const auto cache = data.normal<__half>(pages, page_size, heads, width);
  const auto table = data.sample<int32_t>(pages, batch, length / page_size);
  const auto t =
      fx::device_view(data.tabulate<int32_t>(length, [] __device__(int64_t k) { return k; }), length);
  const auto y = data.poisoned<__half>(batch, length, heads, width);
  const auto reference = [cache = cache.data(), table = table.data()] __device__(int64_t k) {
    constexpr int64_t page_elements = page_size * heads * width;
    return cache[table[k / page_elements] * page_elements + k % page_elements];
  };
  return {.statement = [=](auto exec) { fx::assign(exec, y, cache(table(_, t / 16), t % 16)); },
          .check = {y, data.tabulate(y.size(), reference)},
          .compulsory_bytes = 2 * bytes_of(y)};
}

// So small that the host's work for one launch is all that is measured.
trial tiny(dataset& data) {
  constexpr int64_t vocabulary = 1000, width = 128, tokens = 64;
  const auto w = data.normal<float>(vocabulary, width);
  const auto ids = data.uniform<int64_t>(vocabulary, tokens);
  const auto b = data.normal<float>(width);
  const auto y = data.poisoned<float>(tokens, width);
  const auto reference = [w = w.data(), ids = ids.data(), b = b.data()]
      __device__(int64_t k) { return w[ids[k / width] * width + k % width] + b[k % width]; };
  return {.statement = [=](auto exec) { fx::assign(exec, y, w(ids) + b); },
          .check = {y, data.tabulate(y.size(), reference)},
          .compulsory_bytes = 2 * bytes_of(y)};
}

const registration family{
    {"embed", 192, embed},           {"embed_fused", 235, embed_fused}, {"points", 360, points},
    {"split_axes", 194, split_axes}, {"paged_read", 193, paged_read},   {"tiny", 5.5, tiny},
};

}  // namespace
}  // namespace bench
