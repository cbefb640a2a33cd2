// The sweep's command line.
#pragma once

#include <fancy/core.hpp>

#include <string>
#include <vector>

namespace bench::sweep {

// One timed column: the planner's own choice, or a forced one.
struct variant {
  std::string label;
  fancy::gpu exec;
};

struct options {
  std::vector<variant> variants;  // the first is the planner's own choice
  double batch_milliseconds = 30;
  bool explain = false;
  bool help = false;
};

// Throws std::invalid_argument for anything it does not understand.
options parse_options(const std::vector<std::string>& arguments);

}  // namespace bench::sweep
