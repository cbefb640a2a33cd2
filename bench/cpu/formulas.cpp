// Layouts with arithmetic.
#include "cpu/views.hpp"

namespace bench::cpu {
namespace {

using namespace fancy::indexing;

void decode_image(const arguments& given, int threads) {
  const auto scaled = (as<uint8_t, 4>(given[1]) - as<float, 1>(given[2])) * as<float, 1>(given[3]);
  fx::assign(fx::cpu{threads}, as<float, 4>(given[0]), fx::transpose(scaled, 0, 3, 1, 2));
}

void rotary(const arguments& given, int threads) {
  const auto q = as<float, 3>(given[0]);
  const int64_t half = q.extent(2) / 2;
  const auto a = q(ellipsis, slice(half)), b = q(ellipsis, slice(half, none));
  const auto at_position = [&](int k) {
    return as<float, 2>(given[k])(as<int64_t, 1>(given[3]))(_, newaxis);
  };
  const auto cosine = at_position(1), sine = at_position(2);
  fx::assign(fx::cpu{threads}, fx::tie(a, b), a * cosine - b * sine, b * cosine + a * sine);
}

void swiglu(const arguments& given, int threads) {
  const auto y = as<float, 2>(given[0]), x = as<float, 2>(given[1]);
  const auto g = x(_, slice(y.extent(1)));
  fx::assign(fx::cpu{threads}, y, g / (1 + fx::exp(-g)) * x(_, slice(y.extent(1), none)));
}

void causal_mask(const arguments& given, int threads) {
  const auto x = as<float, 3>(given[1]);
  const auto t = fx::arange(x.extent(2));
  fx::assign(fx::cpu{threads}, as<float, 3>(given[0]), fx::where(t(_, newaxis) >= t, x * 0.125, -1e4));
}

void dequantize(const arguments& given, int threads) {
  const auto y = as<float, 2>(given[0]), scale = as<float, 2>(given[2]);
  const auto k = fx::arange(y.extent(1));
  fx::assign(fx::cpu{threads}, y,
             ((as<uint8_t, 2>(given[1])(_, k / 2) >> k % 2 * 4 & 15) - 8) * scale(_, k / 128));
}

void bilinear(const arguments& given, int threads) {
  const auto image = as<float, 3>(given[1]);
  const auto u = as<float, 2>(given[2]), v = as<float, 2>(given[3]);
  const auto i = fx::astype<int>(fx::floor(u)), j = fx::astype<int>(fx::floor(v));
  const auto a = (u - i)(ellipsis, newaxis), b = (v - j)(ellipsis, newaxis);
  fx::assign(fx::cpu{threads}, as<float, 3>(given[0]),
             (image(i, j) * (1 - b) + image(i, j + 1) * b) * (1 - a) +
                 (image(i + 1, j) * (1 - b) + image(i + 1, j + 1) * b) * a);
}

void periodic_laplace(const arguments& given, int threads) {
  const auto x = as<float, 3>(given[1]);
  const auto both_ways = [&](int axis) { return fx::roll(x, 1, axis) + fx::roll(x, -1, axis); };
  fx::assign(fx::cpu{threads}, as<float, 3>(given[0]), both_ways(0) + both_ways(1) + both_ways(2) - 6 * x);
}

void adam(const arguments& given, int threads) {
  const auto state = as<float, 2>(given[0]);
  const auto p = state(0), m = state(1), v = state(2), g = as<float, 1>(given[1]);
  const auto m1 = 0.9 * m + 0.1 * g;
  const auto v1 = 0.999 * v + 0.001 * g * g;
  fx::assign(fx::cpu{threads}, fx::tie(p, m, v), p - 0.001 * m1 / (fx::sqrt(v1) + 1e-3), m1, v1);
}

const registration family{fancy_statements,
                          {{"decode_image", decode_image},
                           {"rotary", rotary},
                           {"swiglu", swiglu},
                           {"causal_mask", causal_mask},
                           {"dequantize", dequantize},
                           {"bilinear", bilinear},
                           {"periodic_laplace", periodic_laplace},
                           {"adam", adam}}};

}  // namespace
}  // namespace bench::cpu
