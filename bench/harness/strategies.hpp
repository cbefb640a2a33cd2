// A plan on one line, such as "rows/3+flat": each launch's strategy, and its strips if it has several.
#pragma once

#include <fancy/core.hpp>

#include <sstream>
#include <string>

namespace bench {

inline std::string strategies_of(const fancy::explanation& plan) {
  std::ostringstream names;
  for (const auto& launch : plan.launches) {
    names << (names.tellp() == 0 ? "" : "+") << launch.strategy;
    if (launch.strips > 1) names << '/' << launch.strips;
  }
  return names.str();
}

}  // namespace bench
