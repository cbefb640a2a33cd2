// Sums along an axis and of everything, the latter beside CUB's.
#include <cub/device/device_reduce.cuh>
#include <fancy/reduce.hpp>

#include "harness/opaque.cuh"
#include "workloads/problems.cuh"

namespace bench {
namespace {

using namespace fancy::indexing;

trial embed_bag(dataset& data) {
  constexpr int64_t vocabulary = 4 * mebi, width = 128, bags = 32768, bag_size = 32;
  const auto w = data.normal<float>(vocabulary, width);
  const auto ids = data.uniform<int64_t>(vocabulary, bags, bag_size);
  const auto y = data.poisoned<float>(bags, width);
  const auto reference = [w = w.data(), ids = ids.data()] __device__(int64_t k) {
    double total = 0;
    for (int64_t j = 0; j < bag_size; ++j) total += w[ids[k / width * bag_size + j] * width + k % width];
    return total;
  };
  return {.statement = [=](auto exec) { fx::assign(exec, y, fx::sum(w(ids), 1)); },
          .check = {y, data.tabulate(y.size(), reference), 1e-4},
          .compulsory_bytes = count_distinct(ids) * (bytes_of(w) / vocabulary) + bytes_of(ids, y)};
}

// Result k adds `length` elements that lie `step` apart, from element k * spacing.
template <class T>
double* line_sums(dataset& data, const T* x, int64_t results, int64_t spacing, int64_t length, int64_t step) {
  return data.tabulate(results, [=] __device__(int64_t k) {
    double total = 0;
    for (int64_t j = 0; j < length; ++j) total += x[k * spacing + j * step];
    return total;
  });
}

struct full_sum_problem {
  tensor<float, 1> y, x;
  bench::check check;
};

full_sum_problem make_full_sum(dataset& data) {
  constexpr int64_t side = 16384;
  const auto x = data.normal<float>(side * side);
  const auto y = data.poisoned<float>(1);
  const double* columns = line_sums(data, x.data(), side, 1, side, side);
  return {y, x, {y, line_sums(data, columns, 1, 0, side, 1), 0.5}};  // the sum is of the order of 16,000
}

trial full_sum(dataset& data) {
  const full_sum_problem p = make_full_sum(data);
  return {[=](auto exec) { fx::assign(exec, p.y(0), fx::sum(p.x)); }, p.check, bytes_of(p.x)};
}

trial full_sum_cub(dataset& data) {
  const full_sum_problem p = make_full_sum(data);
  const auto count = static_cast<int>(p.x.size());
  std::size_t bytes = 0;
  require(cub::DeviceReduce::Sum(nullptr, bytes, p.x.data(), p.y.data(), count));
  char* storage = data.allocate<char>(static_cast<int64_t>(bytes));
  const auto sum = [=](fx::gpu exec) mutable {
    require(cub::DeviceReduce::Sum(storage, bytes, p.x.data(), p.y.data(), count, exec.stream));
  };
  return {opaque(sum), p.check, bytes_of(p.x)};
}

trial matrix_sums(dataset& data, int axis) {
  constexpr int64_t rows = 16384, width = 4096;
  const auto x = data.normal<float>(rows, width);
  const auto y = data.poisoned<float>(axis == 1 ? rows : width);
  const double* expected = axis == 1 ? line_sums(data, x.data(), rows, width, width, 1)
                                     : line_sums(data, x.data(), width, 1, rows, width);
  return {.statement = [=](auto exec) { fx::assign(exec, y, fx::sum(x, axis)); },
          .check = {y, expected, 1e-3},
          .compulsory_bytes = bytes_of(x, y)};
}

const registration family{
    {"embed_bag", 210, embed_bag},
    {"full_sum", std::nullopt, full_sum},
    {"full_sum_cub", std::nullopt, full_sum_cub},
    // A tenth above the floor.
    {"row_sums", 98, [](dataset& data) { return matrix_sums(data, 1); }},
    {"column_sums", 98, [](dataset& data) { return matrix_sums(data, 0); }},
};

}  // namespace
}  // namespace bench
