#include "harness/options.cuh"

#include <algorithm>
#include <sstream>
#include <stdexcept>

#include "harness/workload.cuh"

namespace bench {
namespace {

int parse_count(const std::string& text) {
  std::istringstream in(text);
  int count = 0;
  if (!(in >> count) || !in.eof() || count < 0) throw std::invalid_argument("not a count: '" + text + "'");
  return count;
}

fx::detail::strategy parse_strategy(const std::string& name) {
  for (const auto strategy : fx::detail::gpu_strategies) {
    if (name == fx::detail::name_of(strategy)) return strategy;
  }
  throw std::invalid_argument("no strategy is called '" + name + "'");
}

fx::detail::tuning parse_tuning(const std::string& settings) {
  fx::detail::tuning tuning{};
  std::istringstream in(settings);
  for (std::string setting; std::getline(in, setting, ',');) {
    const auto equals = setting.find('=');
    if (equals == std::string::npos) throw std::invalid_argument("not KEY=VALUE: '" + setting + "'");
    const std::string key = setting.substr(0, equals);
    const std::string value = setting.substr(equals + 1);
    if (key == "strategy") {
      tuning.strategy = parse_strategy(value);
    } else if (key == "wide_offsets") {
      tuning.wide_offsets = parse_count(value) != 0;
    } else if (key == "trips") {
      tuning.trips = parse_count(value);
    } else if (key == "strip_bytes") {
      tuning.strip_bytes = parse_count(value);
    } else if (key == "patches") {
      tuning.patches = parse_count(value) != 0;
    } else {
      throw std::invalid_argument("--force has no key '" + key + "'");
    }
  }
  return tuning;
}

}  // namespace

options parse_options(const std::vector<std::string>& arguments) {
  options chosen;
  chosen.variants.push_back({"automatic", fx::gpu{}});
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
    } else if (argument == "--json") {
      chosen.json_path = take_value();
    } else if (argument == "--batch-ms") {
      chosen.batch_milliseconds = parse_count(take_value());
    } else if (argument == "--force") {
      const std::string settings = take_value();
      chosen.variants.push_back({settings, fx::gpu{}.forcing(parse_tuning(settings))});
    } else if (std::any_of(workloads().begin(), workloads().end(),
                           [&](const workload& known) { return known.name == argument; })) {
      chosen.names.push_back(argument);
    } else {
      throw std::invalid_argument("no option or workload is called '" + argument + "'; try --help");
    }
  }
  return chosen;
}

std::string usage() {
  std::ostringstream text;
  text << "Usage: fancy_bench [OPTION ...] [WORKLOAD ...]\n"
          "Checks, then times, each workload; all of them if none is named.\n\n"
          "  --json FILE            also write the results as JSON\n"
          "  --explain              print each plan\n"
          "  --batch-ms N           length of each of the five timed batches (default 30)\n"
          "  --force KEY=VALUE,...  add a column that overrides the planner; may be repeated\n"
          "                         keys: strategy, trips, strip_bytes, wide_offsets and patches (0 or 1)\n\n"
          "Strategies:";
  for (const auto strategy : fx::detail::gpu_strategies) text << ' ' << fx::detail::name_of(strategy);
  text << "\nWorkloads:";
  for (const workload& known : workloads()) text << ' ' << known.name;
  text << '\n';
  return text.str();
}

}  // namespace bench
