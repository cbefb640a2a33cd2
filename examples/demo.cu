// Three statements from real models, each printed with its plan, its time and its bandwidth.
// The same code runs on the GPU and on the CPU, and builds with or without nvcc.
#include <fancy/core.hpp>

#include <chrono>
#include <cstdint>
#include <iomanip>
#include <iostream>

namespace fx = fancy;
using namespace fancy::indexing;

// Stand-in data: a wave along the last axis, broadcast over the others.
template <class Space, class... Extents>
auto make_floats(auto exec, Extents... extents) {
  constexpr int rank = sizeof...(Extents);
  fx::array<float, rank, Space> out(exec, extents...);
  fx::assign(exec, out, fx::sin(fx::astype<float>(fx::arange(out.extent(rank - 1)))));
  return out;
}

// Stand-in indices: a table of values scattered over [0, high).
auto make_indices(auto exec, std::int64_t high, std::int64_t rows, std::int64_t columns) {
  const auto position = fx::arange(rows)(_, newaxis) * columns + fx::arange(columns);
  return fx::eval(exec, position * position % 2147483647 * 48271 % 2147483647 % high);
}

// `floats_moved` counts every float that the statement reads or writes, whether or not a cache serves it.
void show(auto exec, const char* title, std::int64_t floats_moved, auto statement) {
  std::cout << '\n' << title << '\n' << fx::explain(exec, statement) << '\n';

  statement(exec);  // the first call loads the kernel and touches the pages
  fx::sync(exec);
  constexpr int calls = 20;
  const auto start = std::chrono::steady_clock::now();
  for (int call = 0; call < calls; ++call) statement(exec);
  fx::sync(exec);
  const std::chrono::duration<double> elapsed = std::chrono::steady_clock::now() - start;

  const double seconds = elapsed.count() / calls;
  const double gigabytes = static_cast<double>(floats_moved) * sizeof(float) / 1e9;
  std::cout << std::fixed << std::setprecision(1) << seconds * 1e6 << " microseconds, " << gigabytes / seconds
            << " GB/s read and written, cache hits included\n";
}

template <class Space>
void embedding(auto exec, int scale) {
  const int vocabulary = 50257, width = 768, batch = 4 * scale, length = 1024;
  const auto table = make_floats<Space>(exec, vocabulary, width);
  const auto position = make_floats<Space>(exec, length, width);
  const auto ids = make_indices(exec, vocabulary, batch, length);
  fx::array<float, 3, Space> y(exec, batch, length, width);

  show(exec, "Embedding: y[...] = table[ids] * 27.7 + position[None]", 2 * y.size() + position.size(),
       [&](auto on) { fx::assign(on, y, table(ids) * 27.7 + position(newaxis)); });
}

template <class Space>
void paged_cache(auto exec, int scale) {
  const int pages = 256 * scale, heads = 8, width = 128, batch = scale, length = 2048;
  const auto cache = make_floats<Space>(exec, pages, 16, heads, width);
  const auto page_table = make_indices(exec, pages, batch, length / 16);
  const auto t = fx::arange(length);
  fx::array<float, 4, Space> keys(exec, batch, length, heads, width);

  show(exec, "Paged cache: keys[...] = cache[page_table[:, t // 16], t % 16]", 2 * keys.size(),
       [&](auto on) { fx::assign(on, keys, cache(page_table(_, t / 16), t % 16)); });
}

template <class Space>
void message_passing(auto exec, int scale) {
  const std::int64_t nodes = 8192 * scale, edges = 16 * nodes, width = 128;
  const auto x = make_floats<Space>(exec, nodes, width);
  const auto weight = make_floats<Space>(exec, edges);
  const auto ends = make_indices(exec, nodes, 2, edges);
  const auto src = ends(0), dst = ends(1);
  const auto out = make_floats<Space>(exec, nodes, width);

  show(exec, "Scatter-add: np.add.at(out, dst, x[src] * weight[:, None])", 2 * edges * width + edges,
       [&](auto on) { fx::add_at(on, out(dst), x(src) * weight(_, newaxis)); });
}

template <class Space>
void run_all(auto exec, int scale) {
  embedding<Space>(exec, scale);
  paged_cache<Space>(exec, scale);
  message_passing<Space>(exec, scale);
}

int main() {
#ifdef __CUDACC__
  if (cudaDeviceProp card{}; cudaGetDeviceProperties(&card, 0) == cudaSuccess) {
    std::cout << "Running on " << card.name << ".\n";
    run_all<fx::device>(fx::gpu{}, 32);
    return 0;
  }
  std::cout << "No GPU found: running on the CPU, at smaller sizes.\n";
#else
  std::cout << "Built without nvcc: running on the CPU, at smaller sizes.\n";
#endif
  run_all<fx::host>(fx::cpu{}, 1);
}
