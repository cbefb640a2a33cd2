// Checks and times six statements on about 0.5 GB and on ten times that, to show that time and scratch
// memory grow in proportion.
#include <cstdio>
#include <fancy/deterministic.hpp>
#include <fancy/masks.hpp>
#include <fancy/reduce.hpp>

#include "harness/timing.cuh"
#include "sweep/point.cuh"

namespace bench {
namespace {

using sweep::count_mismatches;
using sweep::scrambled;

struct job {
  std::function<void(fx::gpu)> run;
  std::function<int64_t()> count_wrong;  // after one run
};

// Small whole numbers, whose sums are exact in any order.
float* whole_numbers(dataset& data, int64_t count) {
  return data.tabulate<float>(count, [] __device__(int64_t k) -> unsigned { return scrambled(k) % 16; });
}

float* cleared(dataset& data, int64_t count) {
  float* out = data.allocate<float>(count);
  require(cudaMemset(out, 0, count * sizeof(float)));
  return out;
}

job row_gather(dataset& data, int64_t scale) {
  constexpr int64_t width = 256;
  const int64_t rows = scale * mebi / 4;
  const auto table = data.normal<float>(rows, width);
  const auto index = data.uniform<int64_t>(rows, rows);
  const auto out = data.poisoned<float>(rows, width);
  const auto expected = [from = table.data(), row = index.data()]
      __device__(int64_t k) -> float { return from[row[k / width] * width + k % width]; };
  return {[=](fx::gpu exec) { fx::assign(exec, out, table(index)); },
          [=] { return count_mismatches(out.data(), out.size(), expected); }};
}

job element_scatter(dataset& data, int64_t scale) {
  const int64_t count = scale * 32 * mebi;
  const auto values = data.normal<float>(count);
  const auto index = data.permutation(count);
  const auto out = data.poisoned<float>(count);
  const auto written = [to = out.data(), place = index.data()]
      __device__(int64_t k) -> float { return to[place[k]]; };
  return {[=](fx::gpu exec) { fx::assign(exec, out(index), values); },
          [=] { return count_mismatches(values.data(), count, written); }};
}

template <bool Deterministic>
job scatter_add(dataset& data, int64_t scale) {
  constexpr int64_t width = 64;
  const int64_t count = scale * mebi;
  const int64_t rows = count / 2;
  const auto values = fx::device_view(whole_numbers(data, count * width), count, width);
  const auto index = data.uniform<int64_t>(rows, count);
  const auto out = fx::device_view(cleared(data, rows * width), rows, width);
  float* sums = cleared(data, out.size());
  for_each(values.size(), [sums, from = values.data(), row = index.data()]
           __device__(int64_t k) { atomicAdd(sums + row[k / width] * width + k % width, from[k]); });
  return {[=](fx::gpu exec) {
            if constexpr (Deterministic) {
              fx::add_at(exec.deterministic(), out(index), values);
            } else {
              fx::add_at(exec, out(index), values);
            }
          },
          [=] { return count_mismatches(out.data(), out.size(), dataset::load<float>{sums}); }};
}

// The mask keeps one of each pair, at random.
job compact(dataset& data, int64_t scale) {
  const int64_t pairs = scale * 36 * mebi;
  const auto values = data.normal<float>(2 * pairs);
  bool* flags = data.tabulate<bool>(
      2 * pairs, [] __device__(int64_t k) -> bool { return k % 2 == scrambled(k / 2) % 2; });
  const auto out = data.poisoned<float>(pairs);
  const auto count = data.poisoned<int64_t>(1);
  const auto kept = [from = values.data()]
      __device__(int64_t k) -> float { return from[2 * k + scrambled(k) % 2]; };
  const auto kept_count = [pairs] __device__(int64_t) -> int64_t { return pairs; };
  return {[=](fx::gpu exec) { fx::compact(exec, out, count, values, fx::device_view(flags, 2 * pairs)); },
          [=] {
            return count_mismatches(out.data(), pairs, kept) + count_mismatches(count.data(), 1, kept_count);
          }};
}

job sum(dataset& data, int64_t scale) {
  const int64_t count = scale * 128 * mebi;
  int32_t* values = data.tabulate<int32_t>(count, [] __device__(int64_t k) -> int64_t { return k; });
  const auto total = data.poisoned<int64_t>(1);
  const auto expected = [count] __device__(int64_t) -> int64_t { return count * (count - 1) / 2; };
  return {[=](fx::gpu exec) { fx::assign(exec, total(0), fx::sum(fx::device_view(values, count))); },
          [=] { return count_mismatches(total.data(), 1, expected); }};
}

struct cost {
  double microseconds;
  std::size_t scratch_bytes;
};

using job_maker = job (*)(dataset&, int64_t);

cost measure(const char* name, job_maker make, int64_t scale) {
  constexpr double batch_milliseconds = 20;
  dataset data;
  const job work = make(data, scale);
  work.run(fx::gpu{});
  fx::sync();
  if (const int64_t wrong = work.count_wrong(); wrong != 0) {
    throw std::runtime_error(std::string(name) + " at scale " + std::to_string(scale) + ": " +
                             std::to_string(wrong) + " elements are wrong");
  }
  return {microseconds_per_call([&] { work.run(fx::gpu{}); }, batch_milliseconds),
          fx::explain(fx::gpu{}, work.run).scratch_bytes};
}

void report(const char* name, job_maker make) {
  const cost small = measure(name, make, 1);
  const cost large = measure(name, make, 10);
  std::printf("| %s | %.0f | %.0f | %.1f | %zu | %zu | ", name, small.microseconds, large.microseconds,
              large.microseconds / small.microseconds, small.scratch_bytes, large.scratch_bytes);
  if (small.scratch_bytes > 0) {
    std::printf("%.1f ", static_cast<double>(large.scratch_bytes) / static_cast<double>(small.scratch_bytes));
  }
  std::puts("|");
}

}  // namespace
}  // namespace bench

int main() try {
  std::puts("| Statement | Microseconds | At 10x | Ratio | Scratch bytes | At 10x | Ratio |");
  std::puts("|---|--:|--:|--:|--:|--:|--:|");
  bench::report("row gather", bench::row_gather);
  bench::report("element scatter", bench::element_scatter);
  bench::report("scatter-add", bench::scatter_add<false>);
  bench::report("deterministic scatter-add", bench::scatter_add<true>);
  bench::report("compact", bench::compact);
  bench::report("sum", bench::sum);
  return 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "fancy_growth: %s\n", error.what());
  return 2;
}
