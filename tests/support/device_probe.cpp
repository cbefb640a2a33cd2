#include <cuda_runtime_api.h>

#include "probe.hpp"

const char* fancy::test::reason_to_skip() {
  int count = 0;
  const cudaError_t status = cudaGetDeviceCount(&count);
  // Any other failure means a GPU that is present but broken, which must fail the tests.
  const bool absent =
      status == cudaErrorNoDevice || status == cudaErrorInsufficientDriver || status == cudaErrorStubLibrary;
  return absent ? "this machine has no usable CUDA device" : nullptr;
}
