// The unit of build cost: one kernel and no header.
__global__ void scale_kernel(float* x, int count) {
  const int k = blockIdx.x * blockDim.x + threadIdx.x;
  if (k < count) x[k] *= 2;
}

void scale(float* x, int count) { scale_kernel<<<(count + 255) / 256, 256>>>(x, count); }
