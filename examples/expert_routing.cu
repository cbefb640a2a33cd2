// A mixture-of-experts layer: each token goes to its best experts, and gets back their weighted outputs.
// The layer is captured once as a CUDA graph, and replayed on batches that load the experts differently.
#include <algorithm>
#include <cmath>
#include <fancy/segments.hpp>
#include <fancy/sets.hpp>
#include <fancy/sort.hpp>
#include <numeric>
#include <vector>

#include "example.hpp"

namespace fx = fancy;
using namespace fancy::indexing;

constexpr int tokens = 1000, width = 64, experts = 32, chosen = 4, batches = 4;
constexpr int routes = tokens * chosen;  // route r is choice r % chosen of token r / chosen

template <class T, int Rank>
using on_device = fx::array<T, Rank, fx::device>;

struct layer {
  on_device<float, 2> scale, bias;  // expert, width
  on_device<float, 2> x{tokens, width}, scores{tokens, experts}, y{tokens, width};
  on_device<float, 2> grouped{routes, width};  // each expert's tokens together, in their order
  on_device<int, 2> slot{tokens, chosen};      // each route's row of `grouped`
  on_device<int, 1> load{experts};

  /// Nothing here waits. The arrays that it makes are dropped when it returns, before the capture ends.
  void forward() const {
    const auto [best, expert] = fx::topk(scores, chosen);

    // Group the routes by expert. The loads change with the batch, but their total does not.
    const auto order = fx::argsort(fx::ravel(expert));
    load(ellipsis) = fx::bincount(expert, experts);
    grouped(ellipsis) = x(order / chosen);
    slot(order / chosen, order % chosen) = fx::arange(routes);

    // A model would multiply each group by its expert's matrices here.
    const auto owner = fx::segments_of_lengths(load, routes);
    grouped(ellipsis) = fx::tanh(grouped * scale(owner) + bias(owner));

    // Each token gathers its own outputs, so the sum needs no atomics.
    y(ellipsis) = fx::sum(grouped(slot) * fx::softmax(best, 1)(ellipsis, newaxis), 1);
  }
};

void check_against_loops(const layer& moe) {
  const auto x = fx::to_host(moe.x), scores = fx::to_host(moe.scores), y = fx::to_host(moe.y);
  const auto scale = fx::to_host(moe.scale), bias = fx::to_host(moe.bias);
  std::vector<int> load(experts), order(experts);
  for (int t = 0; t < tokens; ++t) {
    const auto score = scores(t);
    std::iota(order.begin(), order.end(), 0);
    std::stable_sort(order.begin(), order.end(), [&](int a, int b) { return score[a] > score[b]; });

    std::vector<double> sums(width);
    double total = 0;
    for (int choice = 0; choice < chosen; ++choice) {
      const int e = order[choice];
      const double weight = std::exp(double{score[e]});
      for (int k = 0; k < width; ++k) sums[k] += weight * std::tanh(x[{t, k}] * scale[{e, k}] + bias[{e, k}]);
      total += weight;
      ++load[e];
    }
    for (int k = 0; k < width; ++k)
      example::require(std::abs(y[{t, k}] - sums[k] / total) < 1e-4, "an output differs from the loop's");
  }
  example::require(std::equal(load.begin(), load.end(), fx::to_host(moe.load).data()),
                   "the experts' loads differ from the loop's");
}

on_device<float, 2> normal(int rows, int columns) {
  return fx::to_device(example::random(std::normal_distribution<float>(), rows, columns));
}

void route(cudaStream_t stream) {
  const fx::scope on_stream(fx::gpu{stream});  // every array and statement below uses it
  const layer moe{.scale = normal(experts, width), .bias = normal(experts, width)};

  const example::graph captured(stream, [&] { moe.forward(); });

  // Each batch favours some experts more than the one before, until others get no token.
  for (int skew = 0; skew < batches; ++skew) {
    moe.x(ellipsis) = normal(tokens, width);
    moe.scores(ellipsis) = normal(tokens, experts) + skew * normal(1, experts);
    captured.replay();
    check_against_loops(moe);
    std::cout << "Replayed the graph; the experts got from " << fx::item(fx::min(moe.load)) << " to "
              << fx::item(fx::max(moe.load)) << " tokens.\n";
  }
}

int main() { return example::run_on_new_stream(route); }
