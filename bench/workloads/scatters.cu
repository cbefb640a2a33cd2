// Writes through an index that names no target twice.
#include "harness/workload.cuh"

namespace bench {
namespace {

trial cache_write(dataset& data) {
  constexpr int64_t capacity = 262144, tokens = 131072, heads = 8, width = 128, row = heads * width;
  const auto cache = data.normal<__half>(capacity, heads, width);
  const auto keys = data.normal<__half>(tokens, heads, width);
  const auto slots = data.sample<int64_t>(capacity, tokens);
  double* expected = data.widened(cache);
  for_each(keys.size(), [expected, keys = keys.data(), slots = slots.data()] __device__(int64_t k) {
    expected[slots[k / row] * row + k % row] = static_cast<double>(keys[k]);
  });
  return {.statement = [=](auto exec) { fx::assign(exec, cache(slots), keys); },
          .check = {cache, expected},
          .compulsory_bytes = 2 * bytes_of(keys) + bytes_of(slots)};
}

trial put_along(dataset& data) {
  constexpr int64_t batch = 64, length = 1024, width = 1024, plane = length * width;
  const auto v = data.normal<float>(batch, length, width);
  const auto i = data.permutations(batch, length, width);
  const auto out = data.poisoned<float>(batch, length, width);
  double* expected = data.widened(out);
  for_each(v.size(), [expected, v = v.data(), i = i.data()]
           __device__(int64_t k) { expected[k / plane * plane + i[k] * width + k % width] = v[k]; });
  return {.statement = [=](auto exec) { fx::assign(exec, fx::take_along_axis(out, i, 1), v); },
          .check = {out, expected},
          .compulsory_bytes = bytes_of(v, i, out)};
}

const registration family{
    {"cache_write", 192, cache_write},
    {"put_along", 700, put_along},
};

}  // namespace
}  // namespace bench
