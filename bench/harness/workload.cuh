// A workload is a function that makes its data and returns a trial; a `registration` beside it names it.
#pragma once

#include <cuda_fp16.h>

#include <functional>
#include <optional>
#include <sstream>
#include <string>
#include <vector>

#include "harness/dataset.cuh"

namespace bench {

// The code under test. It is generic in its executor, so that it can be explained as well as run.
struct statement {
  template <class Body>
  statement(Body body)
      : run(body), explain([body](fx::gpu exec) {
          std::ostringstream text;
          text << fx::explain(exec, body);
          return text.str();
        }) {}

  std::function<void(fx::gpu)> run;
  std::function<std::string(fx::gpu)> explain;
};

// What a contiguous target must hold after one run, to within an absolute tolerance.
struct check {
  template <class View>
  check(const View& view, const double* expected, double tolerance = 0)
      : target(view.data()),
        target_bytes(bytes_of(view)),
        count_wrong([=] { return bench::count_wrong(view.data(), expected, view.size(), tolerance); }) {}

  void* target;
  int64_t target_bytes;
  std::function<int64_t()> count_wrong;
};

struct trial {
  bench::statement statement;
  bench::check check;
  int64_t compulsory_bytes;  // each distinct input element read once, each output element written once
};

struct workload {
  std::string name;
  std::optional<double> bar_microseconds;  // the time to reach on an H100 80GB HBM3
  trial (*prepare)(dataset&);
};

inline std::vector<workload>& workloads() {
  static std::vector<workload> registered;
  return registered;
}

struct registration {
  registration(std::initializer_list<workload> family) { workloads().insert(workloads().end(), family); }
};

}  // namespace bench
