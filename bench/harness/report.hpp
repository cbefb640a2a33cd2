// The results of a run, as a table and as JSON.
#pragma once

#include <optional>
#include <string>
#include <vector>

namespace bench {

// Times are in microseconds.
struct row {
  std::string workload;
  double floor;
  std::optional<double> bar;
  std::vector<std::optional<double>> times;  // one for each variant; empty where it failed
};

struct report {
  std::string card;
  double copy_bytes_per_microsecond;
  std::vector<std::string> variants;  // the first is the planner's own choice
  std::vector<row> rows;
};

void print_table(const report& results);
void write_json(const report& results, const std::string& path);

}  // namespace bench
