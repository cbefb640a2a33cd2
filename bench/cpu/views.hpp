// fancy's view of a stored array.
#pragma once

#include <fancy/core.hpp>

#include <utility>

#include "cpu/registry.hpp"

namespace fx = fancy;

namespace bench::cpu {

template <class T, int Rank>
fx::view<T, Rank, fx::host> as(const stored_array& array) {
  T* elements = array.elements<T>(Rank);
  return [&]<int... Axes>(std::integer_sequence<int, Axes...>) {
    return fx::host_view(elements, array.extents()[Axes]...);
  }(std::make_integer_sequence<int, Rank>{});
}

}  // namespace bench::cpu
