// y = x[index], for elements of 1, 2, 4 and 8 bytes.
#include "sweep/point.cuh"

namespace bench::sweep {
namespace {

template <class T>
int64_t count_wrong_rows(const T* y, int64_t size, const int64_t* index, int64_t width) {
  return count_mismatches(
      y, size, [=] __device__(int64_t k) { return noise<T>(index[k / width] * width + k % width); });
}

}  // namespace

template <class T>
job make_gather(dataset& data, const point& at, index_view index) {
  const auto x = allocate_rows<T>(data, at, at.rows);
  const auto y = allocate_rows<T>(data, at, at.count);
  fill_noise(x.data(), x.size());
  const auto statement = [=](auto exec) { fx::assign(exec, y, x(index)); };
  return {.run = statement,
          .explain = [=](fx::gpu exec) { return fx::explain(exec, statement); },
          .count_wrong =
              [=](fx::gpu exec) {
                require(cudaMemset(y.data(), 0xff, bytes_of(y)));
                statement(exec);
                fx::sync(exec);
                return count_wrong_rows(y.data(), y.size(), index.data(), y.extent(1));
              }};
}

template job make_gather<uint8_t>(dataset&, const point&, index_view);
template job make_gather<__half>(dataset&, const point&, index_view);
template job make_gather<float>(dataset&, const point&, index_view);
template job make_gather<double>(dataset&, const point&, index_view);

}  // namespace bench::sweep
