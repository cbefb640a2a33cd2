// Reads through index arrays.
#include "cpu/views.hpp"

namespace bench::cpu {
namespace {

using namespace fancy::indexing;

void embed(const arguments& given, int threads) {
  const auto y = as<half_bits, 2>(given[0]);
  const auto w = as<half_bits, 2>(given[1]);
  const auto ids = as<int64_t, 1>(given[2]);
  fx::assign(fx::cpu{threads}, y, w(ids));
}

void embed_fused(const arguments& given, int threads) {
  const auto y = as<float, 3>(given[0]);
  const auto w = as<float, 2>(given[1]);
  const auto p = as<float, 2>(given[2]);
  const auto ids = as<int64_t, 2>(given[3]);
  fx::assign(fx::cpu{threads}, y, w(ids) * 27.7 + p(newaxis));
}

void points(const arguments& given, int threads) {
  const auto y = as<float, 3>(given[0]);
  const auto p = as<float, 2>(given[1]);
  const auto nbr = as<int32_t, 2>(given[2]);
  fx::assign(fx::cpu{threads}, y, p(nbr) - p(_, newaxis));
}

void take_random(const arguments& given, int threads) {
  const auto y = as<float, 1>(given[0]);
  const auto x = as<float, 1>(given[1]);
  const auto i = as<int32_t, 1>(given[2]);
  fx::assign(fx::cpu{threads}, y, x(i));
}

void lut(const arguments& given, int threads) {
  const auto y = as<uint8_t, 2>(given[0]);
  const auto table = as<uint8_t, 1>(given[1]);
  const auto image = as<uint8_t, 2>(given[2]);
  fx::assign(fx::cpu{threads}, y, table(image));
}

void take_along(const arguments& given, int threads) {
  const auto y = as<float, 2>(given[0]);
  const auto x = as<float, 2>(given[1]);
  const auto i = as<int64_t, 2>(given[2]);
  fx::assign(fx::cpu{threads}, y, fx::take_along_axis(x, i, 1));
}

void columns(const arguments& given, int threads) {
  const auto y = as<float, 2>(given[0]);
  const auto x = as<float, 2>(given[1]);
  const auto i = as<int64_t, 1>(given[2]);
  fx::assign(fx::cpu{threads}, y, x(_, i));
}

void split_axes(const arguments& given, int threads) {
  const auto y = as<float, 3>(given[0]);
  const auto x = as<float, 4>(given[1]);
  const auto i = as<int64_t, 1>(given[2]);
  const auto j = as<int64_t, 1>(given[3]);
  fx::assign(fx::cpu{threads}, y, x(i, _, j, _));
}

void paged_read(const arguments& given, int threads) {
  const auto y = as<half_bits, 4>(given[0]);
  const auto cache = as<half_bits, 4>(given[1]);
  const auto table = as<int32_t, 2>(given[2]);
  const auto t = as<int32_t, 1>(given[3]);
  fx::assign(fx::cpu{threads}, y, cache(table(_, t / 16), t % 16));
}

void tiny(const arguments& given, int threads) {
  const auto y = as<float, 2>(given[0]);
  const auto w = as<float, 2>(given[1]);
  const auto ids = as<int64_t, 1>(given[2]);
  const auto b = as<float, 1>(given[3]);
  fx::assign(fx::cpu{threads}, y, w(ids) + b);
}

const registration family{fancy_statements,
                          {{"embed", embed},
                           {"embed_fused", embed_fused},
                           {"points", points},
                           {"take_random", take_random},
                           {"lut", lut},
                           {"take_along", take_along},
                           {"columns", columns},
                           {"split_axes", split_axes},
                           {"paged_read", paged_read},
                           {"tiny", tiny}}};

}  // namespace
}  // namespace bench::cpu
