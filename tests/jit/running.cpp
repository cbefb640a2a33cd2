// fx::jit on a GPU, from a file that nvcc compiles and from one that it does not.
#include <fancy/fancy.hpp>
#include <fancy/jit.hpp>
#include <thread>

#include "support/cache_folder.hpp"
#include "support/graph.hpp"
#include "support/harness.hpp"

namespace running_test {

TEST_CASE("a first call can be captured in a graph") {
  const cache_folder cache;
  const stream on;
  const auto x = upload(fx::shape{2, 3}, ints{1, 2, 3, 4, 5, 6});
  const auto ids = upload(ints{1, 1, 0});
  const auto y = upload(ints(3));
  const graph captured(on, [&] { fx::add_at(fx::jit{on.handle()}, y(ids), fx::max(x(ids), 1)); });
  CHECK(cache.files().size() == 1);
  CHECK(contents(y) == ints{0, 0, 0});
  captured.replay();
  captured.replay();
  CHECK(contents(y) == ints{6, 24, 0});
}

TEST_CASE("a scope gives statements its stream") {
  const stream on;
  const auto y = upload(ints{1, 2});
  const fx::scope here(fx::jit{on.handle()});
  const graph captured(on, [&] { y(ellipsis) = y * 3; });
  captured.replay();
  CHECK(contents(y) == ints{3, 6});
}

TEST_CASE("a bad index is reported where an index is used several times, and validated() writes nothing") {
  const auto x = upload(ints{10, 20, 30});
  const auto ids = upload(ints{0, 2, 1});
  const auto y = upload(ints{7, 7, 7});
  const auto run = [&](const auto& exec) {
    fx::assign(exec, y, x(ids) + x(ids + 1));
    fx::sync(exec);
  };
  CHECK_THROWS_WITH_AS(run(fx::jit{}.validated()), doctest::Contains("index 3"), fx::index_error);
  CHECK(contents(y) == ints{7, 7, 7});
  CHECK_THROWS_WITH_AS(run(fx::jit{}), doctest::Contains("index 3"), fx::index_error);
}

TEST_CASE("operands that were one array, and scalars that were equal, may differ at the next call") {
  const auto a = upload(ints{1, 2, 3, 4}), b = upload(ints{10, 20, 30, 40});
  const auto sum = [](const auto& first, int s, const auto& second, int t) {
    return contents(fx::eval(fx::jit{}, first * s + second * t));
  };
  CHECK(sum(a, 2, a, 2) == ints{4, 8, 12, 16});
  CHECK(sum(a, 2, a, 3) == ints{5, 10, 15, 20});
  CHECK(sum(a, 2, b, 2) == ints{22, 44, 66, 88});
  CHECK(sum(b, 1, b, 1) == ints{20, 40, 60, 80});
}

TEST_CASE("threads share kernels, through widths that stop being constants" *
          doctest::test_suite("threads_share_the_pool")) {
  const cache_folder cache;
  std::atomic<int> wrong = 0;
  const auto sum_rows = [&](int64_t start) {
    const fx::jit exec{cudaStreamPerThread};
    for (int64_t width = 1; width <= 70; ++width) {
      const auto sums = fx::to_host(exec, fx::sum(fx::eval(exec, fx::linear_index(5, width) + start), 1));
      for (int row = 0; row < 5; ++row)
        wrong += sums.data()[row] != (start + row * width) * width + width * (width - 1) / 2 ? 1 : 0;
    }
  };
  {
    // Each has values of its own, so that it cannot pass on another's memory.
    const std::jthread first(sum_rows, 1000), second(sum_rows, 2000), third(sum_rows, 3000);
  }
  CHECK(wrong == 0);
  CHECK(cache.files().size() < 70);
}

TEST_CASE("a transpose whose last tiles are part empty stays within its target") {
  const auto y = upload(fx::shape{140, 104}, ints(140 * 104L, -1));
  fx::assign(fx::jit{}.forcing({.strategy = "tile"}), y(slice(132), slice(100)),
             fx::transpose(upload(fx::shape{100, 132}, sequence(100 * 132L))));
  ints expected(140 * 104L, -1);
  for (int row = 0; row < 132; ++row)
    for (int column = 0; column < 100; ++column) expected[row * 104 + column] = column * 132 + row;
  CHECK(contents(y) == expected);
}

TEST_CASE("short rows are written by a warp together, up to the last") {
  for (const int columns : {2, 3, 7}) {
    const auto x = upload(fx::shape{77, columns}, sequence<short>(77L * columns));
    const auto least = upload(fx::shape{77, 1}, std::vector<short>(77));
    fx::assign(fx::jit{}, fx::tie(x, least), x - fx::min(x, 1, fx::keepdims), fx::min(x, 1, fx::keepdims));
    const auto differences = contents(x), firsts = contents(least);
    for (int k = 0; k < 77 * columns; ++k) CHECK(differences[k] == k % columns);
    for (int row = 0; row < 77; ++row) CHECK(firsts[row] == row * columns);
  }
}

TEST_CASE("segments and masks") {
  const fx::jit exec;
  const auto values = upload(ints{1, 2, 3, 4, 5});
  const auto rows = fx::segments_of_lengths(exec, upload(ints{2, 0, 3}));
  CHECK(contents(fx::eval(exec, values - fx::min(values, rows)(rows))) == ints{0, 1, 0, 1, 2});
  CHECK(contents(fx::eval(exec, values(values % 2 == 1))) == ints{1, 3, 5});
}

#if defined(__CUDACC__)

struct twice {
  __host__ __device__ int operator()(int value) const { return 2 * value; }
};

TEST_CASE("nvcc's own kernel serves for the caller's function") {
  const auto y = upload(ints{1, 2});
  CHECK(fx::explain(fx::jit{}, y, fx::map(twice{}, y)).launches.at(0).cache == "compiled by nvcc");
  fx::assign(fx::jit{}, y, fx::map(twice{}, y));
  CHECK(contents(y) == ints{2, 4});
}

#endif

}  // namespace running_test
