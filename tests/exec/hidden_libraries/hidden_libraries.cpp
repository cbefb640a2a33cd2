// Two libraries that hide their symbols share one set of scopes, plans and faults.
#include <doctest/doctest.h>

#ifdef __CUDACC__
#include <cuda_runtime.h>
#endif

#include "library.hpp"

TEST_CASE("one library sees the other's scope") {
  first_library()->with_scope(3, nullptr, [] { CHECK(second_library()->default_threads() == 3); });
  CHECK(second_library()->default_threads() == 0);
}

TEST_CASE("one library explains the other's statement") {
  CHECK(first_library()->launches_of([] { second_library()->increment(); }) == 1);
  CHECK(second_library()->increment() == 1);
}

#ifdef __CUDACC__
TEST_CASE("one library collects the other's fault, from the stream of its scope") {
  cudaStream_t stream = nullptr;
  REQUIRE(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking) == cudaSuccess);
  first_library()->with_scope(1, stream, second_library()->queue_bad_index);
  CHECK(first_library()->finds_bad_index(stream));
  CHECK_FALSE(second_library()->finds_bad_index(stream));
  CHECK(cudaStreamDestroy(stream) == cudaSuccess);
}
#endif
