#include "app.hpp"

int main() {
  print_threading();
  if (!gathers(fx::cpu{})) return 1;
  if (int count = 0; cudaGetDeviceCount(&count) != cudaSuccess) {
    std::puts("skipped the device statement: this machine has no usable CUDA device");
    return 0;
  }
  return gathers(fx::gpu{}) ? 0 : 1;
}
