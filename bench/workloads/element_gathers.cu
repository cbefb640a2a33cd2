// Gathers in which each element has an index of its own.
#include "workloads/problems.cuh"

namespace bench {
namespace {

using namespace fancy::indexing;

trial take_random(dataset& data) {
  const take_random_problem p = make_take_random(data);
  return {[=](auto exec) { fx::assign(exec, p.y, p.x(p.i)); }, p.check, p.compulsory_bytes};
}

trial lut(dataset& data) {
  constexpr int64_t side = 16384;
  const auto table = data.uniform<uint8_t>(256, 256);
  const auto image = data.uniform<uint8_t>(256, side, side);
  const auto y = data.poisoned<uint8_t>(side, side);
  const auto reference = [table = table.data(), image = image.data()]
      __device__(int64_t k) { return table[image[k]]; };
  return {.statement = [=](auto exec) { fx::assign(exec, y, table(image)); },
          .check = {y, data.tabulate(y.size(), reference)},
          .compulsory_bytes = bytes_of(image, y)};
}

trial take_along(dataset& data) {
  constexpr int64_t rows = 16384, width = 4096;
  const auto x = data.normal<float>(rows, width);
  const auto i = data.permutations(rows, width);
  const auto y = data.poisoned<float>(rows, width);
  const auto reference = [x = x.data(), i = i.data()]
      __device__(int64_t k) { return x[k / width * width + i[k]]; };
  return {.statement = [=](auto exec) { fx::assign(exec, y, fx::take_along_axis(x, i, 1)); },
          .check = {y, data.tabulate(y.size(), reference)},
          .compulsory_bytes = bytes_of(x, i, y)};
}

trial columns(dataset& data) {
  constexpr int64_t rows = 16384, width = 4096;
  const auto x = data.normal<float>(rows, width);
  const auto i = data.sample<int64_t>(width, width);
  const auto y = data.poisoned<float>(rows, width);
  const auto reference = [x = x.data(), i = i.data()]
      __device__(int64_t k) { return x[k / width * width + i[k % width]]; };
  return {.statement = [=](auto exec) { fx::assign(exec, y, x(_, i)); },
          .check = {y, data.tabulate(y.size(), reference)},
          .compulsory_bytes = bytes_of(x, y)};
}

const registration family{
    {"take_random", 2200, take_random},
    {"lut", 187, lut},
    {"take_along", 360, take_along},
    {"columns", 200, columns},
};

}  // namespace
}  // namespace bench
