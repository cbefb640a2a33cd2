// Rearrangements whose indices are computed.
#include "cpu/views.hpp"

namespace bench::cpu {
namespace {

using namespace fancy::indexing;

void concat_columns(const arguments& given, int threads) {
  const auto part = [&](int k) { return as<half_bits, 2>(given[k]); };
  fx::assign(fx::cpu{threads}, part(0), fx::concatenate(fx::axis{1}, part(1), part(2), part(3)));
}

void stack_last(const arguments& given, int threads) {
  const auto part = [&](int k) { return as<float, 1>(given[k]); };
  fx::assign(fx::cpu{threads}, as<float, 2>(given[0]), fx::stack(fx::axis{1}, part(1), part(2), part(3)));
}

void pad_zero(const arguments& given, int threads) {
  fx::assign(fx::cpu{threads}, as<half_bits, 3>(given[0]),
             fx::pad(as<half_bits, 3>(given[1]), {{0, 0}, {1, 1}, {1, 1}}));
}

void pad_reflect(const arguments& given, int threads) {
  fx::assign(fx::cpu{threads}, as<float, 3>(given[0]),
             fx::pad(as<float, 3>(given[1]), {{0, 0}, {3, 3}, {3, 3}}, fx::pad_mode::reflect));
}

void shifted_windows(const arguments& given, int threads) {
  const auto shifted = fx::roll(as<half_bits, 4>(given[1]), {-3, -3}, {1, 2});
  fx::assign(fx::cpu{threads}, as<half_bits, 6>(given[0]),
             fx::transpose(fx::reshape(shifted, -1, 8, 7, 8, 7, 96), 0, 1, 3, 2, 4, 5));
}

void roll_inner(const arguments& given, int threads) {
  fx::assign(fx::cpu{threads}, as<float, 2>(given[0]), fx::roll(as<float, 2>(given[1]), 5, 1));
}

void repeat_heads(const arguments& given, int threads) {
  fx::assign(fx::cpu{threads}, as<half_bits, 3>(given[0]), fx::repeat(as<half_bits, 3>(given[1]), 4, 0));
}

void tile_twice(const arguments& given, int threads) {
  fx::assign(fx::cpu{threads}, as<float, 2>(given[0]), fx::tile(as<float, 2>(given[1]), 2, 2));
}

void ravel_reversed(const arguments& given, int threads) {
  fx::assign(fx::cpu{threads}, as<float, 1>(given[0]), fx::ravel(as<float, 2>(given[1])("::-1"_s)));
}

void pixel_shuffle(const arguments& given, int threads) {
  const auto y = as<half_bits, 3>(given[0]);
  const auto cells = fx::reshape(as<half_bits, 3>(given[1]), -1, 2, 2, 128, 128);
  fx::assign(fx::cpu{threads}, y, fx::reshape(fx::transpose(cells, 0, 3, 1, 4, 2), y.shape()));
}

void upsample(const arguments& given, int threads) {
  fx::assign(fx::cpu{threads}, as<half_bits, 3>(given[0]),
             fx::repeat(fx::repeat(as<half_bits, 3>(given[1]), 2, 1), 2, 2));
}

void im2col(const arguments& given, int threads) {
  const auto y = as<float, 2>(given[0]);
  const auto padded = fx::pad(as<float, 3>(given[1]), {{0, 0}, {1, 1}, {1, 1}});
  fx::assign(fx::cpu{threads}, y,
             fx::reshape(fx::sliding_window_view(padded, fx::shape{56, 56}, {1, 2}), y.shape()));
}

void transpose_odd(const arguments& given, int threads) {
  fx::assign(fx::cpu{threads}, as<float, 2>(given[0]), fx::transpose(as<float, 2>(given[1])));
}

void transpose_small(const arguments& given, int threads) {
  fx::assign(fx::cpu{threads}, as<float, 3>(given[0]), fx::swapaxes(as<float, 3>(given[1]), 1, 2));
}

void periodic_laplace(const arguments& given, int threads) {
  const auto x = as<float, 3>(given[1]);
  const auto both_ways = [&](int axis) { return fx::roll(x, 1, axis) + fx::roll(x, -1, axis); };
  fx::assign(fx::cpu{threads}, as<float, 3>(given[0]), both_ways(0) + both_ways(1) + both_ways(2) - 6 * x);
}

const registration family{fancy_statements,
                          {{"concat_columns", concat_columns},
                           {"stack_last", stack_last},
                           {"pad_zero", pad_zero},
                           {"pad_reflect", pad_reflect},
                           {"shifted_windows", shifted_windows},
                           {"roll_inner", roll_inner},
                           {"repeat_heads", repeat_heads},
                           {"tile_twice", tile_twice},
                           {"ravel_reversed", ravel_reversed},
                           {"pixel_shuffle", pixel_shuffle},
                           {"upsample", upsample},
                           {"im2col", im2col},
                           {"transpose_odd", transpose_odd},
                           {"transpose_small", transpose_small},
                           {"periodic_laplace", periodic_laplace}}};

}  // namespace
}  // namespace bench::cpu
