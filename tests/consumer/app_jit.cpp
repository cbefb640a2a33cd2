// The GPU, from a file that the C++ compiler builds.
#include <cstdio>
// [program]
#include <fancy/jit.hpp>
#include <fancy/reduce.hpp>

namespace fx = fancy;

float largest_share() {
  const fx::array<float, 2, fx::device> x = fx::linear_index(2, 3);
  const auto shares = fx::eval(x / fx::sum(x, 1, fx::keepdims));  // compiles one kernel, for rows of 3
  return fx::item(fx::max(shares));
}
// [/program]

int main() try {
  int devices = 0;
  if (cudaGetDeviceCount(&devices) == cudaSuccess) return largest_share() == 2.0F / 3 ? 0 : 1;
  std::puts("skipped: fx::jit, since there is no GPU");
  return 0;
} catch (const std::exception& error) {
  std::puts(error.what());
  return 1;
}
