// A device without memory pools. The linker sends the library's cudaMemPoolCreate here.
#include "support/graph.hpp"
#include "support/harness.hpp"
#include "support/watched_allocator.hpp"

static int pool_requests = 0;

// NOLINTNEXTLINE(bugprone-reserved-identifier, readability-identifier-naming): the linker's spelling
extern "C" cudaError_t __wrap_cudaMemPoolCreate(cudaMemPool_t* /*pool*/, const cudaMemPoolProps* /*wanted*/) {
  ++pool_requests;
  return cudaErrorNotSupported;
}

TEST_CASE("views ask for no pool, and arrays and scratch do without one") {
  const stream side;
  int* memory = nullptr;
  REQUIRE(cudaMalloc(&memory, 3 * sizeof(int)) == cudaSuccess);
  const auto x = fx::device_view(memory, 3);
  fx::assign(side.exec(), x(fx::list(2, 1, 0)), fx::arange<int>(3));
  fx::sync(side.exec());
  CHECK(pool_requests == 0);

  delay(side.handle());
  fx::assign(side.exec(), x, fx::flip(x));
  const auto doubled = fx::eval(side.exec(), x * 2);
  fx::sync(side.exec());
  CHECK(contents(doubled) == ints{0, 2, 4});
  CHECK(pool_requests == 1);

  watched_allocator watched;
  const graph reverse(side, [&] {
    CHECK_THROWS_WITH_AS(fx::assign(side.exec(), x, fx::flip(x)), doctest::Contains("no memory pools"),
                         fx::cuda_error);
    fx::assign(fx::gpu(side.handle(), &watched), x, fx::flip(x));
  });
  reverse.replay();
  CHECK(values_of(x) == ints{2, 1, 0});
  CHECK(cudaFree(memory) == cudaSuccess);
}
