#include "sweep/options.cuh"

#include <stdexcept>

#include "harness/tuning.hpp"

namespace bench::sweep {

options parse_options(const std::vector<std::string>& arguments) {
  options chosen;
  chosen.variants.push_back({"automatic", fancy::gpu{}});
  for (std::size_t k = 0; k < arguments.size(); ++k) {
    const std::string& argument = arguments[k];
    const auto take_value = [&] {
      if (++k == arguments.size()) throw std::invalid_argument(argument + " needs a value");
      return arguments[k];
    };
    if (argument == "--help") {
      chosen.help = true;
    } else if (argument == "--explain") {
      chosen.explain = true;
    } else if (argument == "--batch-ms") {
      chosen.batch_milliseconds = parse_count(take_value());
    } else if (argument == "--force") {
      const std::string settings = take_value();
      chosen.variants.push_back({settings, fancy::gpu{}.forcing(parse_tuning(settings))});
    } else {
      throw std::invalid_argument("no option is called '" + argument + "'; try --help");
    }
  }
  return chosen;
}

}  // namespace bench::sweep
