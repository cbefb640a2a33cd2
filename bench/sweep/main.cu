// Checks and times the points that sweep.py writes to standard input, one a line. It takes --force,
// --explain and --batch-ms, and answers with a line of JSON for each point and variant.
#include <iomanip>
#include <iostream>
#include <sstream>

#include "harness/strategies.hpp"
#include "harness/timing.cuh"
#include "sweep/options.cuh"
#include "sweep/point.cuh"

namespace bench::sweep {
namespace {

point parse_point(const std::string& line) {
  std::istringstream in(line);
  point at;
  in >> at.name >> at.operation >> at.type >> at.distribution >> at.width >> at.count >> at.rows >> at.offset;
  if (!in || at.width < 1 || at.count < 1 || at.rows < 1 || at.offset < 0) {
    throw std::invalid_argument("not a point: '" + line + "'");
  }
  return at;
}

index_view make_index(dataset& data, const point& at) {
  int64_t* index = data.allocate<int64_t>(at.count + at.offset) + at.offset;
  if (at.distribution == "uniform" || at.distribution == "sorted") {
    fill_uniform(index, at.count, at.rows, 1);
    if (at.distribution == "sorted") bench::sort(index, at.count);
  } else if (at.distribution == "zipf") {
    fill_zipf(index, at.count, at.rows, 1);
  } else if (at.distribution == "equal") {
    for_each(at.count, [index, row = at.rows / 2] __device__(int64_t k) { index[k] = row; });
  } else {
    throw std::invalid_argument("no distribution is called '" + at.distribution + "'");
  }
  return fx::device_view(index, at.count);
}

job make_job(dataset& data, const point& at) {
  const index_view index = make_index(data, at);
  if (at.operation == "gather") {
    if (at.type == "uint8") return make_gather<uint8_t>(data, at, index);
    if (at.type == "float16") return make_gather<__half>(data, at, index);
    if (at.type == "float32") return make_gather<float>(data, at, index);
    if (at.type == "float64") return make_gather<double>(data, at, index);
  } else if (at.operation == "add") {
    if (at.type == "uint8") return make_scatter_add<uint8_t>(data, at, index);
    if (at.type == "float16") return make_scatter_add<__half>(data, at, index);
    if (at.type == "bfloat16") return make_scatter_add<__nv_bfloat16>(data, at, index);
    if (at.type == "float32") return make_scatter_add<float>(data, at, index);
    if (at.type == "float64") return make_scatter_add<double>(data, at, index);
  }
  throw std::invalid_argument("the sweep has no '" + at.operation + "' of '" + at.type + "'");
}

void measure(const point& at, const options& chosen) {
  dataset data;
  const job work = make_job(data, at);
  for (const variant& column : chosen.variants) {
    const fx::explanation plan = work.explain(column.exec);
    if (chosen.explain) std::cerr << at.name << ", " << column.label << ":\n" << plan << '\n';
    std::string time = "null";
    if (const int64_t wrong = work.count_wrong(column.exec); wrong != 0) {
      std::cerr << at.name << ", " << column.label << ": FAILED: " << wrong << " elements are wrong\n";
    } else {
      time = std::to_string(microseconds_per_call([&] { work.run(column.exec); }, chosen.batch_milliseconds));
      fx::sync(column.exec);
    }
    std::cout << "{\"point\": " << std::quoted(at.name) << ", \"variant\": " << std::quoted(column.label)
              << ", \"strategy\": " << std::quoted(strategies_of(plan)) << ", \"microseconds\": " << time
              << "}\n"
              << std::flush;
  }
}

}  // namespace
}  // namespace bench::sweep

int main(int argc, char** argv) try {
  const bench::sweep::options chosen = bench::sweep::parse_options({argv + 1, argv + argc});
  if (chosen.help) {
    std::cout << "Run this through bench/sweep.py, which supplies the points.\n";
    return 0;
  }
  for (std::string line; std::getline(std::cin, line);) {
    bench::sweep::measure(bench::sweep::parse_point(line), chosen);
  }
  return 0;
} catch (const std::exception& error) {
  std::cerr << "fancy_sweep: " << error.what() << '\n';
  return 2;
}
