// A graph network's message passing: each node sums the weighted features of its neighbours.
// Runs on the GPU if there is one, and on the CPU otherwise.
#include <cmath>
#include <fancy/prepare.hpp>
#include <vector>

#include "example.hpp"

namespace fx = fancy;
using namespace fancy::indexing;

constexpr int nodes = 2000, edges = 30000, width = 32;

struct graph {
  fx::array<int, 1, fx::host> src = example::random(std::uniform_int_distribution(0, nodes - 1), edges);
  fx::array<int, 1, fx::host> dst = example::random(std::uniform_int_distribution(0, nodes - 1), edges);
  fx::array<float, 1, fx::host> weight = example::random(std::uniform_real_distribution<float>(), edges);
  fx::array<float, 2, fx::host> x = example::random(std::normal_distribution<float>(), nodes, width);
};

void check_against_loops(const graph& g, const fx::array<float, 2, fx::host>& result) {
  std::vector<double> sums(nodes * width);
  for (int e = 0; e < edges; ++e)
    for (int k = 0; k < width; ++k) sums[g.dst[e] * width + k] += g.x[{g.src[e], k}] * g.weight[e];
  for (int k = 0; k < nodes * width; ++k)
    example::require(std::abs(result.data()[k] - sums[k]) < 1e-4, "a node's sum differs from the loop's");
}

template <class Space>
void pass_messages(Space) {
  const graph g;
  const auto src = example::copy_to<Space>(g.src), dst = example::copy_to<Space>(g.dst);
  const auto weight = example::copy_to<Space>(g.weight);
  const auto x = example::copy_to<Space>(g.x);
  const fx::array<float, 2, Space> out(nodes, width);

  // A row for each edge, but lazy: the messages are never stored.
  const auto messages = x(src) * weight(_, newaxis);

  // One kernel gathers, multiplies and adds atomically.
  out(ellipsis) = 0;
  fx::add_at(out(dst), messages);  // np.add.at(out, dst, x[src] * weight[:, None])
  check_against_loops(g, fx::to_host(out));

  // A graph's edges serve every layer and every step, so it pays to sort them once. The same statement
  // then needs no atomics, and gives the same bits on every run.
  const auto sorted_dst = fx::prepare(dst, nodes);
  for (int step = 0; step < 3; ++step) {
    out(ellipsis) = 0;
    fx::add_at(out(sorted_dst), messages);
    check_against_loops(g, fx::to_host(out));
  }
}

int main() {
  return example::run_anywhere([](auto space) { pass_messages(space); });
}
