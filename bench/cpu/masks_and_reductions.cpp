// The workloads that need more than the core header.
#include <fancy/masks.hpp>
#include <fancy/reduce.hpp>

#include "cpu/views.hpp"

namespace bench::cpu {
namespace {

void mask_select(const arguments& given, int threads) {
  const auto y = as<float, 1>(given[0]);
  const auto x = as<float, 1>(given[1]);
  int64_t count = 0;
  fx::compact(fx::cpu{threads}, y, fx::host_view(&count, 1), x, x > 0);
  if (count != y.size()) throw std::runtime_error("mask_select counted wrongly");
}

void mask_assign(const arguments& given, int threads) {
  const auto x = as<float, 1>(given[0]);
  const auto mask = as<bool, 1>(given[1]);
  fx::assign(fx::cpu{threads}, x(mask), 0);
}

void embed_bag(const arguments& given, int threads) {
  const auto y = as<float, 2>(given[0]);
  const auto w = as<float, 2>(given[1]);
  const auto ids = as<int64_t, 2>(given[2]);
  fx::assign(fx::cpu{threads}, y, fx::sum(w(ids), 1));
}

const registration family{
    fancy_statements, {{"mask_select", mask_select}, {"mask_assign", mask_assign}, {"embed_bag", embed_bag}}};

}  // namespace
}  // namespace bench::cpu
