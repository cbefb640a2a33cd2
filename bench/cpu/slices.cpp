// Slices and transposes: no index array.
#include "cpu/views.hpp"

namespace bench::cpu {
namespace {

using namespace fancy::indexing;

void crop(const arguments& given, int threads) {
  const auto y = as<float, 2>(given[0]);
  const auto x = as<float, 2>(given[1]);
  fx::assign(fx::cpu{threads}, y, x("1:-1"_s, "1:-1"_s));
}

void flip_step(const arguments& given, int threads) {
  const auto y = as<float, 2>(given[0]);
  const auto x = as<float, 2>(given[1]);
  fx::assign(fx::cpu{threads}, y, x("::2"_s, "::-1"_s));
}

void nchw_to_nhwc(const arguments& given, int threads) {
  const auto y = as<half_bits, 4>(given[0]);
  const auto x = as<half_bits, 4>(given[1]);
  fx::assign(fx::cpu{threads}, y, fx::transpose(x, 0, 2, 3, 1));
}

void stencil(const arguments& given, int threads) {
  const auto y = as<float, 2>(given[0]);
  const auto x = as<float, 2>(given[1]);
  fx::assign(
      fx::cpu{threads}, y,
      (x(":-2"_s, "1:-1"_s) + x("2:"_s, "1:-1"_s) + x("1:-1"_s, ":-2"_s) + x("1:-1"_s, "2:"_s)) * 0.25);
}

const registration family{
    fancy_statements,
    {{"crop", crop}, {"flip_step", flip_step}, {"nchw_to_nhwc", nchw_to_nhwc}, {"stencil", stencil}}};

}  // namespace
}  // namespace bench::cpu
