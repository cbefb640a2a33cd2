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
  const take_random_problem p = make_take_random(data);
  const auto partitioned = fx::partition_index<float>(p.i, p.x.size());
  return {[=](auto exec) { fx::assign(exec, p.y, fx::take(p.x, partitioned)); }, p.check, p.compulsory_bytes};
}

const registration family{
    {"take_random_partitioned", std::nullopt, take_random_partitioned},
    {"message_pass_prepared", 1000, message_pass_prepared},
    {"message_pass_prepare", std::nullopt, message_pass_prepare},
};

}  // namespace
}  // namespace bench
