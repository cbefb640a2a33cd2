// Runs the cases of one generated pattern. A pattern is a statement's C++ types; its cases supply
// the shapes and values at run time, and so cost no compile time.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <type_traits>
#include <vector>

#include "cases.hpp"
#include "support/harness.hpp"

namespace fancy::test {

inline slice slice_of(const argument& bounds) {
  const std::int64_t step = bounds.step.value_or(1);
  if (bounds.start) {
    return bounds.stop ? slice(*bounds.start, *bounds.stop, step) : slice(*bounds.start, none, step);
  }
  return bounds.stop ? slice(none, *bounds.stop, step) : slice(none, none, step);
}

/// A case's arguments, by position, as operands in the backend's memory.
class inputs {
 public:
  explicit inputs(const numpy_case& source) : arguments_(&source.arguments) {}

  [[nodiscard]] int integer(std::size_t position) const {
    return static_cast<int>(arguments_->at(position).values.at(0));
  }

  [[nodiscard]] slice range(std::size_t position) const { return slice_of(arguments_->at(position)); }

  template <class T, int Rank>
  [[nodiscard]] auto indices(std::size_t position) const {
    std::vector<T> values;
    for (const std::int64_t value : arguments_->at(position).values) {
      values.push_back(static_cast<T>(value));
    }
    return upload(extents<Rank>(position), values);
  }

  template <int Rank>
  [[nodiscard]] auto mask(std::size_t position) const {
    return upload_mask(extents<Rank>(position), arguments_->at(position).values);
  }

  template <int Rank>
  [[nodiscard]] auto source() const {
    return counting_from<Rank>(0, 1);
  }

  template <int Rank>
  [[nodiscard]] auto value(std::size_t position) const {
    return counting_from<Rank>(position, 100000);
  }

 private:
  template <int Rank>
  [[nodiscard]] shape<Rank> extents(std::size_t position) const {
    shape<Rank> result{};
    int axis = 0;
    for (const std::int64_t extent : arguments_->at(position).shape) {
      result[axis++] = extent;
    }
    return result;
  }

  template <int Rank>
  [[nodiscard]] auto counting_from(std::size_t position, int first) const {
    std::int64_t size = 1;
    for (const std::int64_t extent : arguments_->at(position).shape) {
      size *= extent;
    }
    return upload(extents<Rank>(position), sequence(size, first));
  }

  const std::vector<argument>* arguments_;
};

template <int Rank>
std::string success(const array<int, Rank, space>& result) {
  return success(extents_of(result), contents(result));
}

/// A pattern's statement, compiled for each type of executor. Function pointers let the loops
/// over cases and executors be compiled once, and not again for every pattern.
class statement {
 public:
  template <class Lambda>
  explicit statement(Lambda lambda) : plain_(lambda), gpu_like_(lambda) {}

  template <class Executor>
  [[nodiscard]] std::string outcome(const Executor& exec, const inputs& in) const {
    try {
      if constexpr (std::is_same_v<Executor, plain_executor>) {
        return plain_(exec, in);
      } else {
        return gpu_like_(exec, in);
      }
    } catch (const index_error& error) {
      return bad_index(error);
    } catch (const shape_error&) {
      return "shape_error";
    }
  }

 private:
  std::string (*plain_)(const plain_executor&, const inputs&);
  std::string (*gpu_like_)(const gpu_like_executor&, const inputs&);
};

inline void check_cases(int pattern, const statement& under_test) {
  for (const numpy_case& expected : cases_of(pattern)) {
    INFO("case ", expected.line);
    for_each_executor(
        [&](const auto& exec) { CHECK(under_test.outcome(exec, inputs(expected)) == expected.outcome); });
  }
}

}  // namespace fancy::test
