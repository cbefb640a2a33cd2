// Draws a language model's next tokens: the k likeliest, then the fewest of those that reach top_p, then one.
// The draw is captured once as a CUDA graph, and replayed on new logits and settings.
#include <algorithm>
#include <cmath>
#include <fancy/reduce.hpp>
#include <fancy/scan.hpp>
#include <fancy/sort.hpp>
#include <numeric>
#include <vector>

#include "example.hpp"

namespace fx = fancy;
using namespace fancy::indexing;

constexpr int vocabulary = 50257, batch = 16, top_k = 50, steps = 8;

template <class T, int Rank>
using on_device = fx::array<T, Rank, fx::device>;
template <class T, int Rank>
using on_host = fx::array<T, Rank, fx::host>;

/// One step's inputs. Each sequence has its own settings, and a uniform number that decides its draw.
struct request {
  // In sixteenths, so that the candidates have ties, as logits of a half type do.
  on_host<float, 2> logits =
      fx::round(example::random(std::normal_distribution<float>(0, 48), batch, vocabulary)) / 16;
  on_host<float, 1> temperature = example::random(std::uniform_real_distribution(0.5F, 1.5F), batch);
  on_host<float, 1> top_p = example::random(std::uniform_real_distribution(0.3F, 1.0F), batch);
  on_host<float, 1> uniform = example::random(std::uniform_real_distribution<float>(), batch);
};

struct sampler {
  on_device<float, 2> logits{batch, vocabulary};
  on_device<float, 1> temperature{batch}, top_p{batch}, uniform{batch};
  on_device<std::int64_t, 1> kept{batch}, token{batch};

  void load(const request& given) const {
    logits(ellipsis) = fx::to_device(given.logits);
    temperature(ellipsis) = fx::to_device(given.temperature);
    top_p(ellipsis) = fx::to_device(given.top_p);
    uniform(ellipsis) = fx::to_device(given.uniform);
  }

  /// Nothing here waits. The arrays that it makes are dropped when it returns, before the capture ends.
  void draw() const {
    const auto [best, candidates] = fx::topk(logits, top_k);  // the only step that reads the vocabulary
    const auto mass = fx::eval(fx::cumulative_sum(fx::softmax(best / temperature(_, newaxis), 1), 1));

    // The first candidate at which the mass reaches a level; the last, if rounding leaves it short.
    const auto first_to_reach = [&](const auto& level) {
      return fx::count_nonzero(mass(_, ":-1"_s) < level(_, newaxis), 1);
    };
    const auto sequence = fx::arange(batch);
    kept(ellipsis) = first_to_reach(top_p) + 1;
    token(ellipsis) = candidates(sequence, first_to_reach(uniform * mass(sequence, kept - 1)));
  }
};

/// A level within rounding of the boundary between two candidates may go to either.
void check_against_loops(const request& given, const on_host<std::int64_t, 1>& kept,
                         const on_host<std::int64_t, 1>& token) {
  for (int n = 0; n < batch; ++n) {
    const auto logits = given.logits(n);
    std::vector<int> order(vocabulary);
    std::iota(order.begin(), order.end(), 0);
    std::stable_sort(order.begin(), order.end(), [&](int a, int b) { return logits[a] > logits[b]; });

    std::vector<double> before(top_k + 1);  // the weight of the likelier candidates
    for (int k = 0; k < top_k; ++k)
      before[k + 1] = before[k] + std::exp(double{logits[order[k]]} / given.temperature[n]);
    const double rounding = 1e-5 * before[top_k];
    const auto is_first_to_reach = [&](std::int64_t k, double level) {
      return k >= 0 && k < top_k && before[k] - rounding < level && level < before[k + 1] + rounding;
    };

    example::require(is_first_to_reach(kept[n] - 1, given.top_p[n] * before[top_k]),
                     "the number of candidates kept differs from the loop's");
    const auto place = std::find(order.begin(), order.end(), token[n]) - order.begin();
    example::require(place < kept[n] && is_first_to_reach(place, given.uniform[n] * before[kept[n]]),
                     "a token differs from the loop's");
  }
}

void sample(cudaStream_t stream) {
  const fx::scope on_stream(fx::gpu{stream});  // every array and statement below uses it
  const sampler model;

  // Capture fixes top_k and the shapes. The logits and settings are arrays, so each replay reads them anew.
  const example::graph captured(stream, [&] { model.draw(); });

  for (int step = 0; step < steps; ++step) {
    const request given;
    model.load(given);
    captured.replay();
    check_against_loops(given, fx::to_host(model.kept), fx::to_host(model.token));
  }
  std::cout << "Replayed one graph for " << steps << " tokens of " << batch << " sequences.\n";
}

int main() { return example::run_on_new_stream(sample); }
