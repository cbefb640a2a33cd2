// Slices and transposes: no index array.
#include "harness/workload.cuh"

namespace bench {
namespace {

using namespace fancy::indexing;

trial crop(dataset& data) {
  constexpr int64_t n = 8192;
  const auto x = data.normal<float>(n + 2, n + 2);
  const auto y = data.poisoned<float>(n, n);
  const auto reference = [x = x.data()]
      __device__(int64_t k) { return x[(k / n + 1) * (n + 2) + k % n + 1]; };
  return {.statement = [=](auto exec) { fx::assign(exec, y, x("1:-1"_s, "1:-1"_s)); },
          .check = {y, data.tabulate(y.size(), reference)},
          .compulsory_bytes = 2 * bytes_of(y)};
}

trial flip_step(dataset& data) {
  constexpr int64_t n = 8192;
  const auto x = data.normal<float>(2 * n, n);
  const auto y = data.poisoned<float>(n, n);
  const auto reference = [x = x.data()] __device__(int64_t k) { return x[k / n * 2 * n + n - 1 - k % n]; };
  return {.statement = [=](auto exec) { fx::assign(exec, y, x("::2"_s, "::-1"_s)); },
          .check = {y, data.tabulate(y.size(), reference)},
          .compulsory_bytes = 2 * bytes_of(y)};
}

trial nchw_to_nhwc(dataset& data) {
  constexpr int64_t images = 64, channels = 128, side = 112, pixels = side * side;
  const auto x = data.normal<__half>(images, channels, side, side);
  const auto y = data.poisoned<__half>(images, side, side, channels);
  const auto reference = [x = x.data()] __device__(int64_t k) {
    const int64_t image = k / channels / pixels, pixel = k / channels % pixels, channel = k % channels;
    return x[(image * channels + channel) * pixels + pixel];
  };
  return {.statement = [=](auto exec) { fx::assign(exec, y, fx::transpose(x, 0, 2, 3, 1)); },
          .check = {y, data.tabulate(y.size(), reference)},
          .compulsory_bytes = bytes_of(x, y)};
}

trial stencil(dataset& data) {
  constexpr int64_t n = 8192, pitch = n + 2;
  const auto x = data.normal<float>(pitch, pitch);
  const auto y = data.poisoned<float>(n, n);
  const auto reference = [x = x.data()] __device__(int64_t k) {
    const float* centre = x + (k / n + 1) * pitch + k % n + 1;
    return (double{centre[-pitch]} + centre[pitch] + centre[-1] + centre[1]) * 0.25;
  };
  const auto average_neighbours = [=](auto exec) {
    fx::assign(
        exec, y,
        (x(":-2"_s, "1:-1"_s) + x("2:"_s, "1:-1"_s) + x("1:-1"_s, ":-2"_s) + x("1:-1"_s, "2:"_s)) * 0.25);
  };
  return {.statement = average_neighbours,
          .check = {y, data.tabulate(y.size(), reference), 1e-5},
          .compulsory_bytes = bytes_of(x, y)};
}

const registration family{
    {"crop", 185, crop},
    {"flip_step", 185, flip_step},
    {"nchw_to_nhwc", 146, nchw_to_nhwc},
    {"stencil", 200, stencil},
};

}  // namespace
}  // namespace bench
