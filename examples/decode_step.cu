// The indexing of a language model's decode step: embedding, rotary positions, and a paged cache.
// The step is captured once as a CUDA graph, and replayed for each new token.
#include <cmath>

#include "example.hpp"

namespace fx = fancy;
using namespace fancy::indexing;

constexpr int vocabulary = 1000, heads = 4, width = 64, batch = 3;
constexpr int page_size = 4, pages_per_sequence = 3, max_length = pages_per_sequence * page_size;

template <class T, int Rank>
using on_device = fx::array<T, Rank, fx::device>;

struct decoder {
  on_device<float, 3> embedding;  // token, head, width
  on_device<int, 2> page_table;   // the pages of each sequence, in order
  on_device<int, 1> position{batch};
  on_device<int, 1> tokens{batch};
  on_device<float, 3> key{batch, heads, width};
  on_device<float, 4> cache{batch * pages_per_sequence, page_size, heads, width};
  on_device<float, 4> context{batch, max_length, heads, width};

  /// Five kernels, and nothing that waits. A model would project the keys, and attend to `context`.
  void step() const {
    key(ellipsis) = embedding(tokens);

    // Rotate each pair of neighbours by an angle that grows with the position, in place.
    const auto frequency = fx::pow(10000.0F, fx::arange<float>(0, width, 2) / -width);
    const auto angle = position(_, newaxis, newaxis) * frequency;
    const auto c = fx::cos(angle);
    const auto s = fx::sin(angle);
    const auto a = key(ellipsis, "0::2"_s), b = key(ellipsis, "1::2"_s);
    fx::assign(fx::tie(a, b), a * c - b * s, b * c + a * s);

    // Write each key to its sequence's current page.
    cache(page_table(fx::arange(batch), position / page_size), position % page_size) = key;

    // Read every sequence back in order. The future gets page -1, which or_skip reads as zeros.
    const auto t = fx::arange(max_length);
    const auto page = fx::where(t <= position(_, newaxis), page_table(_, t / page_size), -1);
    context(ellipsis) = cache(fx::or_skip(page), t % page_size);

    position += 1;
  }
};

/// `context` must hold the rotated embeddings of the first `length` tokens, and then zeros.
void check_against_loops(const fx::array<float, 4, fx::host>& context,
                         const fx::array<float, 3, fx::host>& embedding,
                         const fx::array<int, 2, fx::host>& text, int length) {
  for (int n = 0; n < batch; ++n)
    for (int t = 0; t < max_length; ++t)
      for (int h = 0; h < heads; ++h)
        for (int k = 0; k < width; ++k) {
          const double angle = t * std::pow(10000.0, -static_cast<double>(k - k % 2) / width);
          const double own = embedding[{text[{t, n}], h, k}], other = embedding[{text[{t, n}], h, k ^ 1}];
          const double rotated = own * std::cos(angle) + (k % 2 == 0 ? -other : other) * std::sin(angle);
          example::require(std::abs(context[{n, t, h, k}] - (t < length ? rotated : 0)) < 1e-4,
                           "the context differs from the loop's");
        }
}

void decode(cudaStream_t stream) {
  const fx::scope on_stream(fx::gpu{stream});  // every array and statement below uses it

  const auto embedding = example::random(std::normal_distribution<float>(), vocabulary, heads, width);
  const auto text = example::random(std::uniform_int_distribution(0, vocabulary - 1), max_length, batch);
  const decoder model{.embedding = fx::to_device(embedding),
                      .page_table = fx::reshape(fx::list(7, 2, 5, 0, 8, 3, 4, 6, 1), batch, -1)};
  model.position(ellipsis) = 0;

  // Capture fixes the pointers and shapes. What the arrays hold, indices included, is read at each replay.
  const example::graph captured(stream, [&] { model.step(); });

  for (int t = 0; t < max_length; ++t) {
    model.tokens(ellipsis) = fx::to_device(text(t));
    captured.replay();
    // to_host waits, and would throw fx::index_error if the replay had met a bad token.
    check_against_loops(fx::to_host(model.context), embedding, text, t + 1);
  }
  std::cout << "Replayed one graph for " << max_length << " tokens of " << batch << " sequences.\n";
}

int main() { return example::run_on_new_stream(decode); }
