// Each piece of index arithmetic beside what a careful programmer would write, with the same arguments.
#include <cstdint>
#include <fancy/core.hpp>

namespace fx = fancy;
using namespace fancy::indexing;
using std::int64_t;

using matrix = fx::view<const float, 2, fx::device>;
using volume = fx::view<const float, 3, fx::device>;

template <int Rank>
struct strided {
  const float* data;
  int64_t extent[Rank];
  int64_t stride[Rank];
};

using scaled_sum = decltype(std::declval<matrix>() * 2.0F + std::declval<matrix>());

extern "C" {

__global__ void fancy_ravel_index(const float* x, const int3* at, int d, int h, int w, float* out) {
  const int3 p = at[threadIdx.x];
  out[threadIdx.x] = x[fx::ravel_index({p.x, p.y, p.z}, d, h, w)];
}
__global__ void by_hand_ravel_index(const float* x, const int3* at, int /*d*/, int h, int w, float* out) {
  const int3 p = at[threadIdx.x];
  out[threadIdx.x] = x[(int64_t{p.x} * h + p.y) * w + p.z];
}

__global__ void fancy_in_bounds(const int2* at, int h, int w, bool* out) {
  const int2 p = at[threadIdx.x];
  out[threadIdx.x] = fx::in_bounds({p.x, p.y}, h, w);
}
__global__ void by_hand_in_bounds(const int2* at, int h, int w, bool* out) {
  const int2 p = at[threadIdx.x];
  out[threadIdx.x] = p.x >= 0 && p.x < h && p.y >= 0 && p.y < w;
}

__global__ void fancy_unravel_index(const int* flat, int d, int h, int w, int3* out) {
  const auto [i, j, k] = fx::unravel_index(flat[threadIdx.x], d, h, w);
  out[threadIdx.x] = make_int3(static_cast<int>(i), static_cast<int>(j), static_cast<int>(k));
}
__global__ void by_hand_unravel_index(const int* flat, int /*d*/, int h, int w, int3* out) {
  const int k = flat[threadIdx.x];
  out[threadIdx.x] = make_int3(k / w / h, k / w % h, k % w);
}

__global__ void fancy_ceil_div(const unsigned* a, unsigned b, unsigned* out) {
  out[threadIdx.x] = fx::ceil_div(a[threadIdx.x], b);
}
__global__ void by_hand_ceil_div(const unsigned* a, unsigned b, unsigned* out) {
  out[threadIdx.x] = a[threadIdx.x] / b + (a[threadIdx.x] % b != 0);
}

__global__ void fancy_view_element(matrix x, const int2* at, float* out) {
  const int2 p = at[threadIdx.x];
  out[threadIdx.x] = x[{p.x, p.y}];
}
__global__ void by_hand_view_element(strided<2> x, const int2* at, float* out) {
  const int2 p = at[threadIdx.x];
  out[threadIdx.x] = x.data[p.x * x.stride[0] + p.y * x.stride[1]];
}

__global__ void fancy_expression_element(scaled_sum e, const int2* at, float* out) {
  const int2 p = at[threadIdx.x];
  out[threadIdx.x] = e[{p.x, p.y}];
}
__global__ void by_hand_expression_element(strided<2> a, float scale, strided<2> b, const int2* at,
                                           float* out) {
  const int2 p = at[threadIdx.x];
  out[threadIdx.x] =
      a.data[p.x * a.stride[0] + p.y * a.stride[1]] * scale + b.data[p.x * b.stride[0] + p.y * b.stride[1]];
}

// An integer subscript counts from the end when it is negative.
__global__ void fancy_integer_subscript(volume x, const int2* at, float* out) {
  const int2 p = at[threadIdx.x];
  out[threadIdx.x] = x(p.x, _, 0)[p.y];
}
__global__ void by_hand_integer_subscript(strided<3> x, const int2* at, float* out) {
  const int2 p = at[threadIdx.x];
  out[threadIdx.x] = x.data[(p.x < 0 ? p.x + x.extent[0] : p.x) * x.stride[0] + p.y * x.stride[1]];
}

__global__ void fancy_slices(matrix x, const int2* at, float* out) {
  const int2 p = at[threadIdx.x];
  out[threadIdx.x] = x("1:"_s, newaxis, "::-1"_s)[{p.x, 0, p.y}];
}
__global__ void by_hand_slices(strided<2> x, const int2* at, float* out) {
  const int2 p = at[threadIdx.x];
  out[threadIdx.x] = x.data[(p.x + int64_t{1}) * x.stride[0] + (x.extent[1] - 1 - p.y) * x.stride[1]];
}

}  // extern "C"
