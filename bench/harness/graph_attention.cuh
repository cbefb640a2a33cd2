// Graph attention as a plain CUDA kernel: a warp for each node, and a float4 for each lane.
#pragma once

#include <cmath>

#include "plain_cuda.cuh"

namespace bench {

/// A graph in CSR form. The rows of `x` and `y` have 128 floats, and are aligned to 16 bytes.
struct attention_layer {
  int64_t nodes;
  const int32_t *offsets, *column;
  const float *source_score, *target_score, *x;
  float negative_slope;
  float* y;
};

/// Two passes over a node's edges: one for the largest score, and one for the weights and the rows.
static __global__ void attention_kernel(attention_layer layer) {
  constexpr int warp = 32;
  constexpr unsigned all_lanes = ~0U;
  const int64_t node = (int64_t{blockIdx.x} * blockDim.x + threadIdx.x) / warp;
  if (node >= layer.nodes) return;
  const int lane = static_cast<int>(threadIdx.x % warp);
  const int begin = layer.offsets[node];
  const int end = layer.offsets[node + 1];
  const float target_score = layer.target_score[node];
  const auto score_of = [&](int source) {
    const float score = layer.source_score[source] + target_score;
    return fmaxf(score, layer.negative_slope * score);
  };

  float top = -INFINITY;
  for (int edge = begin + lane; edge < end; edge += warp) top = fmaxf(top, score_of(layer.column[edge]));
  for (int apart = warp / 2; apart > 0; apart /= 2) top = fmaxf(top, __shfl_xor_sync(all_lanes, top, apart));

  const auto* rows = reinterpret_cast<const float4*>(layer.x);
  float4 sum{};
  float total = 0;
  for (int first = begin; first < end; first += warp) {
    const int count = min(warp, end - first);
    const int own_source = lane < count ? layer.column[first + lane] : 0;
    const float own_weight = expf(score_of(own_source) - top);
#pragma unroll 4
    for (int k = 0; k < count; ++k) {
      const float4 row = rows[int64_t{__shfl_sync(all_lanes, own_source, k)} * warp + lane];
      const float weight = __shfl_sync(all_lanes, own_weight, k);
      sum = {sum.x + weight * row.x, sum.y + weight * row.y, sum.z + weight * row.z, sum.w + weight * row.w};
      total += weight;
    }
  }
  const float scale = end > begin ? 1 / total : 0;
  reinterpret_cast<float4*>(layer.y)[node * warp + lane] = {sum.x * scale, sum.y * scale, sum.z * scale,
                                                            sum.w * scale};
}

inline void attend(const attention_layer& layer, cudaStream_t stream) {
  constexpr int warps = 4;
  attention_kernel<<<static_cast<unsigned>((layer.nodes + warps - 1) / warps), warps * 32, 0, stream>>>(
      layer);
  require(cudaGetLastError());
}

}  // namespace bench
