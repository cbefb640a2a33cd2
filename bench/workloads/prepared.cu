// Statements through an index that has been sorted beforehand, and the cost of sorting it.
#include <fancy/prepare.hpp>
#include <memory>

#include "harness/opaque.cuh"
#include "workloads/problems.cuh"

namespace bench {
namespace {

using namespace fancy::indexing;

trial message_pass_prepared(dataset& data) {
  const message_pass_problem p = make_message_pass(data);
  const auto prepared = fx::prepare(p.dst, p.out.extent(0));
  return {[=](auto exec) { fx::add_at(exec, p.out(prepared), p.x(p.src) * p.w(_, newaxis)); }, p.check,
          p.compulsory_bytes};
}

// Only preparing is timed. The check then adds one weight for each edge through the result.
trial message_pass_prepare(dataset& data) {
  constexpr int64_t nodes = mebi / 4, edges = 4 * mebi;
  const auto w = data.normal<float>(edges);
  const auto dst = data.uniform<int64_t>(nodes, edges);
  const auto out = data.normal<float>(nodes);
  double* expected = data.widened(out);
  for_each(edges, [expected, w = w.data(), dst = dst.data()]
           __device__(int64_t k) { atomicAdd(&expected[dst[k]], double{w[k]}); });
  const auto latest = std::make_shared<std::optional<decltype(fx::prepare(dst, nodes))>>();
  check after_use{out, expected, 1e-3};
  after_use.count_wrong = [=, count_wrong = after_use.count_wrong] {
    if (*latest) fx::add_at(out(**latest), w);
    return count_wrong();
  };
  return {opaque([=](fx::gpu exec) { latest->emplace(fx::prepare(exec, dst, nodes)); }), after_use,
          2 * bytes_of(dst)};
}

// take_random through an index that has been partitioned by source region; partitioning is not timed.
trial take_random_partitioned(dataset& data) {
  constexpr int64_t count = 64 * mebi;
  const auto x = data.normal<float>(count);
  const auto i = data.uniform<int32_t>(count, count);
  const auto y = data.poisoned<float>(count);
  const auto reference = [x = x.data(), i = i.data()] __device__(int64_t k) { return x[i[k]]; };
  const auto partitioned = fx::partition_index<float>(i, count);
  return {.statement = [=](auto exec) { fx::assign(exec, y, fx::take(x, partitioned)); },
          .check = {y, data.tabulate(count, reference)},
          .compulsory_bytes = count_distinct(i) * int64_t{sizeof(float)} + bytes_of(i, y)};
}

const registration family{
    {"take_random_partitioned", std::nullopt, take_random_partitioned},
    {"message_pass_prepared", 1000, message_pass_prepared},
    {"message_pass_prepare", std::nullopt, message_pass_prepare},
};

}  // namespace
}  // namespace bench
