// The workloads that xtensor 0.24 can express, where it is installed. It gathers along one axis, by a flat
// list, and has no accumulating scatter but bincount.
#if __has_include(<xtensor/xview.hpp>) && !defined(__clang__)  // clang 19 rejects its headers
#include <algorithm>
#include <array>
#include <xtensor/xadapt.hpp>
#include <xtensor/xhistogram.hpp>
#include <xtensor/xindex_view.hpp>
#include <xtensor/xmanipulation.hpp>
#include <xtensor/xnoalias.hpp>
#include <xtensor/xview.hpp>

#include "cpu/registry.hpp"

namespace bench::cpu {
namespace {

using xt::range;
using xt::placeholders::_;

template <class T, std::size_t Rank>
auto as(const stored_array& array) {
  T* elements = array.elements<T>(Rank);
  std::array<std::size_t, Rank> shape{};
  std::copy_n(array.extents().begin(), Rank, shape.begin());
  return xt::adapt(static_cast<T*>(elements), array.bytes() / sizeof(T), xt::no_ownership(), shape);
}

void crop(const arguments& given, int /*threads*/) {
  auto y = as<float, 2>(given[0]);
  const auto x = as<float, 2>(given[1]);
  xt::noalias(y) = xt::view(x, range(1, -1), range(1, -1));
}

void flip_step(const arguments& given, int /*threads*/) {
  auto y = as<float, 2>(given[0]);
  const auto x = as<float, 2>(given[1]);
  xt::noalias(y) = xt::view(x, range(_, _, 2), range(_, _, -1));
}

void nchw_to_nhwc(const arguments& given, int /*threads*/) {
  auto y = as<half_bits, 4>(given[0]);
  const auto x = as<half_bits, 4>(given[1]);
  xt::noalias(y) = xt::transpose(x, {0, 2, 3, 1});
}

void stencil(const arguments& given, int /*threads*/) {
  auto y = as<float, 2>(given[0]);
  const auto x = as<float, 2>(given[1]);
  xt::noalias(y) = (xt::view(x, range(0, -2), range(1, -1)) + xt::view(x, range(2, _), range(1, -1)) +
                    xt::view(x, range(1, -1), range(0, -2)) + xt::view(x, range(1, -1), range(2, _))) *
                   0.25F;
}

void embed(const arguments& given, int /*threads*/) {
  auto y = as<half_bits, 2>(given[0]);
  const auto w = as<half_bits, 2>(given[1]);
  const auto ids = as<int64_t, 1>(given[2]);
  xt::noalias(y) = xt::view(w, xt::keep(ids), xt::all());
}

void take_random(const arguments& given, int /*threads*/) {
  auto y = as<float, 1>(given[0]);
  const auto x = as<float, 1>(given[1]);
  const auto i = as<int32_t, 1>(given[2]);
  xt::noalias(y) = xt::index_view(x, i);
}

void columns(const arguments& given, int /*threads*/) {
  auto y = as<float, 2>(given[0]);
  const auto x = as<float, 2>(given[1]);
  const auto i = as<int64_t, 1>(given[2]);
  xt::noalias(y) = xt::view(x, xt::all(), xt::keep(i));
}

void tiny(const arguments& given, int /*threads*/) {
  auto y = as<float, 2>(given[0]);
  const auto w = as<float, 2>(given[1]);
  const auto ids = as<int64_t, 1>(given[2]);
  const auto b = as<float, 1>(given[3]);
  xt::noalias(y) = xt::view(w, xt::keep(ids), xt::all()) + b;
}

void cache_write(const arguments& given, int /*threads*/) {
  auto cache = as<half_bits, 3>(given[0]);
  const auto slots = as<int64_t, 1>(given[1]);
  const auto keys = as<half_bits, 3>(given[2]);
  xt::noalias(xt::view(cache, xt::keep(slots), xt::all(), xt::all())) = keys;
}

void histogram(const arguments& given, int /*threads*/) {
  auto out = as<float, 1>(given[0]);
  const auto bins = as<int32_t, 1>(given[1]);
  const auto w = as<float, 1>(given[2]);
  xt::noalias(out) += xt::bincount(bins, w, out.size());
}

void mask_select(const arguments& given, int /*threads*/) {
  auto y = as<float, 1>(given[0]);
  const auto x = as<float, 1>(given[1]);
  xt::noalias(y) = xt::filter(x, x > 0);
}

void mask_assign(const arguments& given, int /*threads*/) {
  auto x = as<float, 1>(given[0]);
  const auto mask = as<bool, 1>(given[1]);
  xt::filtration(x, mask) = 0.0F;
}

const registration family{xtensor_statements,
                          {{"crop", crop},
                           {"flip_step", flip_step},
                           {"nchw_to_nhwc", nchw_to_nhwc},
                           {"stencil", stencil},
                           {"embed", embed},
                           {"take_random", take_random},
                           {"columns", columns},
                           {"tiny", tiny},
                           {"cache_write", cache_write},
                           {"histogram", histogram},
                           {"mask_select", mask_select},
                           {"mask_assign", mask_assign}}};

}  // namespace
}  // namespace bench::cpu
#endif
