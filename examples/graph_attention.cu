// A graph attention layer: each node averages its neighbours' features, weighted by a softmax over its edges.
// Runs on the GPU if there is one, and on the CPU otherwise.
#include <algorithm>
#include <cmath>
#include <fancy/segments.hpp>
#include <vector>

#include "example.hpp"

namespace fx = fancy;
using namespace fancy::indexing;

constexpr int nodes = 3000, heads = 4, width = 16;
constexpr float negative_slope = 0.2F;

template <class T, int Rank>
using on_host = fx::array<T, Rank, fx::host>;

/// About one node in k has k edges or more: half have none, and a few have hundreds or thousands.
on_host<int, 1> power_law_offsets() {
  const auto rarity = example::random(std::uniform_int_distribution(1, nodes), nodes);
  return fx::astype<int>(fx::cumulative_sum(nodes / rarity - 1, fx::include_initial));
}

/// In CSR form: the edges into node n are [offsets[n], offsets[n + 1]), and `column` has their sources.
struct graph {
  on_host<int, 1> offsets = power_law_offsets();
  on_host<int, 1> column = example::random(std::uniform_int_distribution(0, nodes - 1), offsets[nodes]);
  on_host<float, 3> x = example::random(std::normal_distribution<float>(), nodes, heads, width);
  on_host<float, 2> as_source = example::random(std::normal_distribution<float>(0, 0.5F), heads, width);
  on_host<float, 2> as_target = example::random(std::normal_distribution<float>(0, 0.5F), heads, width);
};

void check_against_loops(const graph& g, const on_host<float, 3>& result) {
  for (int n = 0; n < nodes; ++n)
    for (int h = 0; h < heads; ++h) {
      std::vector<double> sums(width);
      double total = 0;
      for (int e = g.offsets[n]; e < g.offsets[n + 1]; ++e) {
        double score = 0;
        for (int k = 0; k < width; ++k)
          score += g.x[{g.column[e], h, k}] * g.as_source[{h, k}] + g.x[{n, h, k}] * g.as_target[{h, k}];
        const double weight = std::exp(std::max(score, negative_slope * score));
        for (int k = 0; k < width; ++k) sums[k] += weight * g.x[{g.column[e], h, k}];
        total += weight;
      }
      for (int k = 0; k < width; ++k)
        example::require(std::abs(result[{n, h, k}] - (total > 0 ? sums[k] / total : 0)) < 1e-4,
                         "a node's features differ from the loop's");
    }
}

template <class Space>
void attend(Space) {
  const graph g;
  const auto offsets = example::copy_to<Space>(g.offsets), column = example::copy_to<Space>(g.column);
  const auto x = example::copy_to<Space>(g.x);
  const fx::array<float, 3, Space> out(nodes, heads, width);

  // Each node's two scores for each head. Many edges read them, so they are stored.
  const auto source_score = fx::eval(fx::sum(x * example::copy_to<Space>(g.as_source), 2));
  const auto target_score = fx::eval(fx::sum(x * example::copy_to<Space>(g.as_target), 2));

  // Each edge's target, as an index that is never stored. Nor is anything else with a row for each edge.
  const auto rows = fx::segments(offsets, column.size());
  const auto score = source_score(column) + target_score(rows);
  const auto attention = fx::softmax(fx::maximum(score, negative_slope * score), rows);

  // No atomics. The GPU shares the work by edges, not by nodes. A node with no edges gets zeros.
  out(ellipsis) = fx::sum(x(column) * attention(ellipsis, newaxis), rows);

  check_against_loops(g, fx::to_host(out));
  std::cout << "Attended over " << column.size() << " edges; the busiest node has "
            << fx::item(fx::max(rows.lengths())) << ".\n";
}

int main() {
  return example::run_anywhere([](auto space) { attend(space); });
}
