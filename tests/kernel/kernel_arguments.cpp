// An expression reaches a kernel as bytes, so the host and device compilers must lay it out alike.
#include "support/harness.hpp"

namespace kernel_arguments_test {
namespace {

template <class Expression>
__global__ void measure(const Expression e, std::int64_t after, std::int64_t* out) {
  out[0] = sizeof(Expression);
  out[1] = alignof(Expression);
  out[2] = after;
  out[3] = static_cast<std::int64_t>(e[0]);
}

template <class Expression>
void check_layout(const Expression& e, std::int64_t first_element) {
  const auto borrowed = fx::borrow(e);
  const auto out = zeros<std::int64_t>(4);
  measure<<<1, 1>>>(borrowed, 12345, out.data());
  REQUIRE(cudaGetLastError() == cudaSuccess);
  CHECK(contents(out) == int64s{sizeof(borrowed), alignof(decltype(borrowed)), 12345, first_element});
}

struct twice {
  HOST_DEVICE int operator()(int value) const { return 2 * value; }
};

}  // namespace

TEST_CASE("deep expressions have one size on the host and the device") {
  const auto x = counting(10);
  const auto table = counting(4, 5);
  const auto i = array_of({3, 1});
  const auto bytes = array_of<std::uint8_t>({12, 0});
  // Empty function objects and one-byte members side by side are where layouts differ.
  check_layout(-(-fx::abs(-x(i))) + fx::map(twice{}, fx::map(twice{}, x(i))), 15);
  check_layout(x(table(i, i / 2) % 7)(fx::list(0, 1)) * 3 + fx::arange(5, 7), 11);
  check_layout(fx::where(i > 2, x(fx::clip(bytes)), x(fx::wrap(i))) + x(fx::or_fill(bytes, 100)), 109);
  check_layout(
      fx::astype<std::int8_t>(fx::concatenate(fx::axis{0}, x(i), x * 2)) + fx::scalar(std::int8_t{1}), 4);
}

}  // namespace kernel_arguments_test
