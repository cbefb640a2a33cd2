// Masks, ordered sums and run-time subscripts. They share a file because each brings in CUB, which is slow to
// compile.
#include <fancy/deterministic.hpp>
#include <fancy/dynamic.hpp>
#include <fancy/masks.hpp>

#include "workloads/problems.cuh"

namespace bench {
namespace {

using namespace fancy::indexing;

int64_t read_back(const int64_t* on_device) {
  int64_t value = 0;
  require(cudaMemcpy(&value, on_device, sizeof value, cudaMemcpyDeviceToHost));
  return value;
}

trial mask_select(dataset& data) {
  constexpr int64_t samples = 128 * mebi, chunk = 4096, chunks = samples / chunk;
  const auto x = data.normal<float>(samples);
  const auto out = data.poisoned<float>(samples);
  const auto count = data.poisoned<int64_t>(1);

  auto* ends = data.tabulate<int64_t>(chunks, [x = x.data()] __device__(int64_t c) {
    int64_t kept = 0;
    for (int64_t k = c * chunk; k < (c + 1) * chunk; ++k) kept += x[k] > 0;
    return kept;
  });
  for_each(1, [ends] __device__(int64_t) {
    for (int64_t c = 1; c < chunks; ++c) ends[c] += ends[c - 1];
  });
  const auto kept = fx::device_view(out.data(), read_back(ends + chunks - 1));
  auto* expected = data.allocate<double>(kept.size());
  for_each(chunks, [expected, ends, x = x.data()] __device__(int64_t c) {
    int64_t next = c == 0 ? 0 : ends[c - 1];
    for (int64_t k = c * chunk; k < (c + 1) * chunk; ++k)
      if (x[k] > 0) expected[next++] = x[k];
  });

  check values_and_count{kept, expected};
  values_and_count.count_wrong = [=, wrong_values = values_and_count.count_wrong] {
    return wrong_values() + (read_back(count.data()) != kept.size());
  };
  return {.statement = [=](auto exec) { fx::compact(exec, out, count, x, x > 0); },
          .check = values_and_count,
          .compulsory_bytes = bytes_of(x, kept)};
}

trial mask_assign(dataset& data) {
  constexpr int64_t samples = 128 * mebi;
  const auto x = data.normal<float>(samples);
  const float* noise = data.normal<float>(samples).data();
  const auto mask = fx::device_view(
      data.tabulate<bool>(samples, [noise] __device__(int64_t k) { return noise[k] > 0; }), samples);
  const auto reference = [x = x.data(), mask = mask.data()]
      __device__(int64_t k) { return mask[k] ? 0 : x[k]; };
  return {.statement = [=](auto exec) { fx::assign(exec, x(mask), 0); },
          .check = {x, data.tabulate(samples, reference)},
          .compulsory_bytes = bytes_of(x, mask)};
}

trial embed_grad_deterministic(dataset& data) {
  const embed_grad_problem p = make_embed_grad(data);
  return {[=](auto exec) { fx::add_at(exec.deterministic(), p.out(p.ids), p.g); }, p.check,
          p.compulsory_bytes};
}

// The subscript is built inside the statement, as a language binding would build it for each call.
trial embed_dynamic(dataset& data) {
  const embed_problem p = make_embed(data);
  const fx::dynamic_view<__half, fx::device> y(p.y), w(p.w);
  const fx::dynamic_view<int64_t, fx::device> ids(p.ids);
  return {[=](auto exec) { fx::assign(exec, y, w({ids})); }, p.check, p.compulsory_bytes};
}

trial split_axes_dynamic(dataset& data) {
  const split_axes_problem p = make_split_axes(data);
  const fx::dynamic_view<float, fx::device> y(p.y), x(p.x);
  const fx::dynamic_view<int64_t, fx::device> i(p.i), j(p.j);
  return {[=](auto exec) { fx::assign(exec, y, x({i, _, j, _})); }, p.check, p.compulsory_bytes};
}

const registration family{
    {"mask_select", 365, mask_select},
    {"mask_assign", 410, mask_assign},
    {"embed_grad_deterministic", std::nullopt, embed_grad_deterministic},
    // A tenth above the bars of the static forms.
    {"embed_dynamic", 211, embed_dynamic},
    {"split_axes_dynamic", 213, split_axes_dynamic},
};

}  // namespace
}  // namespace bench
