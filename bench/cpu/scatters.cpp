// Writes and accumulations through index arrays.
#include "cpu/views.hpp"

namespace bench::cpu {
namespace {

using namespace fancy::indexing;

void cache_write(const arguments& given, int threads) {
  const auto cache = as<half_bits, 3>(given[0]);
  const auto slots = as<int64_t, 1>(given[1]);
  const auto keys = as<half_bits, 3>(given[2]);
  fx::assign(fx::cpu{threads}, cache(slots), keys);
}

void put_along(const arguments& given, int threads) {
  const auto out = as<float, 3>(given[0]);
  const auto i = as<int64_t, 3>(given[1]);
  const auto v = as<float, 3>(given[2]);
  fx::assign(fx::cpu{threads}, fx::take_along_axis(out, i, 1), v);
}

void message_pass(const arguments& given, int threads) {
  const auto out = as<float, 2>(given[0]);
  const auto x = as<float, 2>(given[1]);
  const auto src = as<int64_t, 1>(given[2]);
  const auto dst = as<int64_t, 1>(given[3]);
  const auto w = as<float, 1>(given[4]);
  fx::add_at(fx::cpu{threads}, out(dst), x(src) * w(_, newaxis));
}

void embed_grad(const arguments& given, int threads) {
  const auto out = as<float, 2>(given[0]);
  const auto ids = as<int64_t, 1>(given[1]);
  const auto g = as<float, 2>(given[2]);
  fx::add_at(fx::cpu{threads}, out(ids), g);
}

void histogram(const arguments& given, int threads) {
  const auto out = as<float, 1>(given[0]);
  const auto bins = as<int32_t, 1>(given[1]);
  const auto w = as<float, 1>(given[2]);
  fx::add_at(fx::cpu{threads}, out(bins), w);
}

void segment_max(const arguments& given, int threads) {
  const auto out = as<float, 1>(given[0]);
  const auto segment = as<int64_t, 1>(given[1]);
  const auto v = as<float, 1>(given[2]);
  fx::maximum_at(fx::cpu{threads}, out(segment), v);
}

const registration family{fancy_statements,
                          {{"cache_write", cache_write},
                           {"put_along", put_along},
                           {"message_pass", message_pass},
                           {"embed_grad", embed_grad},
                           {"histogram", histogram},
                           {"segment_max", segment_max}}};

}  // namespace
}  // namespace bench::cpu
