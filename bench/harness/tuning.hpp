// Reads what --force says: KEY=VALUE,... as overrides of the planner.
#pragma once

#include <fancy/core.hpp>

#include <sstream>
#include <stdexcept>
#include <string>

namespace bench {

inline int parse_count(const std::string& text) {
  std::istringstream in(text);
  int count = 0;
  if (!(in >> count) || !in.eof() || count < 0) throw std::invalid_argument("not a count: '" + text + "'");
  return count;
}

inline std::string_view parse_strategy(const std::string& name) {
  if (name == "along_rows") return fancy::detail::along_rows;
  if (name == "down_columns") return fancy::detail::down_columns;
  // Older headers have no names for these.
  if (name == "in_sheets") return "reduce in sheets";
  if (name == "in_pairs") return "reduce in pairs";
  std::string known = " along_rows down_columns in_sheets in_pairs";
  for (const auto strategy : fancy::detail::gpu_strategies::names) {
    if (name == strategy) return strategy;
    known.append(" ").append(strategy);
  }
  throw std::invalid_argument("no strategy is called '" + name + "'; there are:" + known);
}

inline fancy::detail::tuning parse_tuning(const std::string& settings) {
  fancy::detail::tuning tuning{};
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
    } else if (key == "unstraightened") {
      tuning.unstraightened = parse_count(value) != 0;
    } else if (key == "trips") {
      tuning.trips = parse_count(value);
    } else if (key == "strip_bytes") {
      tuning.strip_bytes = parse_count(value);
    } else if (key == "members") {
      tuning.members = parse_count(value);
    } else if (key == "splits") {
      tuning.splits = parse_count(value);
    } else if (key == "uncached") {
      tuning.uncached = parse_count(value) != 0;
    } else if (key == "patches") {
      tuning.patches = parse_count(value) != 0;
    } else {
      throw std::invalid_argument("--force has no key '" + key + "'");
    }
  }
  return tuning;
}

}  // namespace bench
