// What both of the consumer's programs do.
#pragma once

#include <cstdio>
#include <fancy/core.hpp>

namespace fx = fancy;

/// Whether `(arange(4) * 10)[[3, 1]]` comes out as [30, 10].
template <class Executor>
bool gathers(const Executor& exec) {
  const auto picked = fx::to_host(exec, (fx::arange(4) * 10)(fx::list(3, 1)));
  return picked[0] == 30 && picked[1] == 10;
}

inline void print_threading() {
#ifdef _OPENMP
  std::puts("with OpenMP");
#else
  std::puts("without OpenMP");
#endif
}
