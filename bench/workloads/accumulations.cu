// Scatters that combine duplicates. Sums start from random values, so that overwriting the target fails.
#include "workloads/problems.cuh"

namespace bench {
namespace {

using namespace fancy::indexing;

trial message_pass(dataset& data) {
  const message_pass_problem p = make_message_pass(data);
  return {[=](auto exec) { fx::add_at(exec, p.out(p.dst), p.x(p.src) * p.w(_, newaxis)); }, p.check,
          p.compulsory_bytes};
}

trial embed_grad(dataset& data) {
  const embed_grad_problem p = make_embed_grad(data);
  return {[=](auto exec) { fx::add_at(exec, p.out(p.ids), p.g); }, p.check, p.compulsory_bytes};
}

trial histogram(dataset& data) {
  constexpr int64_t bin_count = 1024, samples = 64 * mebi;
  const auto w = data.normal<float>(samples);
  for_each(samples, [w = w.data()] __device__(int64_t k) { w[k] = fabsf(w[k]); });
  const auto bins = data.uniform<int32_t>(bin_count, samples);
  const auto out = data.normal<float>(bin_count);
  double* expected = data.widened(out);
  for_each(samples, [expected, w = w.data(), bins = bins.data()]
           __device__(int64_t k) { atomicAdd(&expected[bins[k]], double{w[k]}); });
  return {
      .statement = [=](auto exec) { fx::add_at(exec, out(bins), w); },
      .check = {out, expected, 1.5},  // a bin reaches 52,000, where adding floats one by one drifts by 0.2
      .compulsory_bytes = bytes_of(w, bins)};
}

trial segment_max(dataset& data) {
  constexpr int64_t segments = mebi / 4, samples = 64 * mebi;
  const auto v = data.normal<float>(samples);
  const auto segment = data.uniform<int64_t>(segments, samples);
  sort(segment.data(), samples);
  const auto out =
      fx::device_view(data.tabulate<float>(segments, [] __device__(int64_t) { return -1e30F; }), segments);
  double* expected = data.widened(out);
  for_each(samples, [expected, v = v.data(), segment = segment.data()] __device__(int64_t first) {
    const int64_t id = segment[first];
    if (first > 0 && segment[first - 1] == id) return;
    for (int64_t k = first; k < samples && segment[k] == id; ++k)
      expected[id] = fmax(expected[id], double{v[k]});
  });
  return {.statement = [=](auto exec) { fx::maximum_at(exec, out(segment), v); },
          .check = {out, expected},
          .compulsory_bytes = bytes_of(v, segment) + 2 * bytes_of(out)};
}

const registration family{
    {"message_pass", 1700, message_pass},
    {"embed_grad", 310, embed_grad},
    {"histogram", 200, histogram},
    {"segment_max", 280, segment_max},
};

}  // namespace
}  // namespace bench
