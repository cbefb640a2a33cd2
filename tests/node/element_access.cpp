// Views and borrowed expressions in the caller's own code, which on the device is a kernel.
#include <type_traits>

#include "support/harness.hpp"
#include "support/one_by_one.hpp"

namespace element_access_test {
namespace {

#ifdef __CUDACC__
template <class Body>
__global__ void call_kernel(Body body) {
  body();
}

template <class Body>
void run_in_space(Body body) {
  call_kernel<<<1, 1>>>(body);
  REQUIRE(cudaGetLastError() == cudaSuccess);
}
#else
template <class Body>
void run_in_space(Body body) {
  body();
}
#endif

}  // namespace

TEST_CASE("a borrowed gather is read with []") {
  const auto e = counting(3, 4)(array_of({-1, 0}), "::-2"_s) * 10;
  const auto borrowed = fx::borrow(e);
  static_assert(std::is_trivially_copyable_v<decltype(borrowed)>);
  const auto result = zeros(2, 2);
  const auto out = fx::borrow(result);
  run_in_space([=] HOST_DEVICE() {
    for (int i = 0; i != borrowed.extent(0); ++i) {
      for (int j = 0; j != borrowed.shape()[1]; ++j) out[{i, j}] = borrowed[{i, j}];
    }
  });
  CHECK(contents(result) == ints{110, 90, 30, 10});
}

TEST_CASE("a view takes basic subscripts") {
  const auto source = counting(3, 4);
  const auto result = zeros(3);
  const auto in = fx::borrow(source);
  const auto out = fx::borrow(result);
  run_in_space([=] HOST_DEVICE() {
    out[0] = in(-1, "::-1"_s)[1];
    out[1] = in(slice(1, none), newaxis, 2)[{1, 0}] + in(_, 3)[0];
    out[2] = static_cast<int>(in(ellipsis, "1:"_s).size());
  });
  CHECK(contents(result) == ints{10, 13, 9});
}

TEST_CASE("lists and generators travel by value") {
  CHECK(one_by_one(counting(5)(fx::list(4, -5)) + fx::arange<int>(2)) == ints{4, 1});
}

}  // namespace element_access_test
