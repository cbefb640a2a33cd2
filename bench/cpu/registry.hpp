// The statements that each library offers, by workload.
#pragma once

#include <map>

#include "cpu/stored_array.hpp"

namespace bench::cpu {

// Plain C++ has no half type, and these workloads only move their halves.
using half_bits = std::uint16_t;

// `threads` is 0 for all of them.
using statement = void (*)(const arguments&, int threads);
using statements = std::map<std::string, statement>;

inline statements fancy_statements, xtensor_statements;

struct registration {
  registration(statements& library, statements family) { library.merge(family); }
};

}  // namespace bench::cpu
