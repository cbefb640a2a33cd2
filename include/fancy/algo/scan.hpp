// cumsum: CUB's scan for long lines, and a thread a line where lines are many.
#pragma once

#if defined(__CUDACC__)
#include <cub/device/device_scan.cuh>
#endif

#include <fancy/algo/cub_call.hpp>
#include <fancy/algo/reducers.hpp>
#include <fancy/exec/flattened.hpp>
#include <fancy/op/evaluate.hpp>
#include <fancy/op/generators.hpp>
#include <fancy/op/operators.hpp>

namespace fancy::detail {

/// Writes a running total, rounded to the result's type.
template <class Results>
struct scan_output {
  Results results;

  template <class Total>
  FANCY_HD void operator()(int64_t position, const Total& total) const {
    *results.locate(position) = detail::convert<typename Results::value_type>(total);
  }
};

template <class Values, class Results>
struct line_scan_kernel {
  Values values;
  scan_output<Results> output;
  int64_t length;

  FANCY_HD void operator()(int64_t line) const {
    auto total = values.load(line * length);
    output(line * length, total);
    for (int64_t k = line * length + 1; k < (line + 1) * length; ++k)
      output(k, total = plus{}(total, values.load(k)));
  }
};

template <class Executor, class E>
auto running_sums(const Executor& strict_exec, const E& source, int axis) {
  using result_type = total_type<typename E::value_type>;
  using total = compute_type<result_type>;
  const auto& exec = strict_exec.plain();
  const array<result_type, E::rank, typename Executor::space> result(exec, source.shape());
  const int64_t size = source.size();
  if (size == 0) return result;
  const int64_t length = source.extent(axis);
  const auto values = detail::at_own_full_rank(fancy::moveaxis(fancy::astype<total>(source), axis, -1));
  detail::require_memory(exec, values);
  using values_type = flattened<typename decltype(values)::node_type, E::rank>;
  using results_type = flattened<memory<result_type, typename Executor::space>, E::rank>;
  const scan_output<results_type> output{
      {detail::at_own_full_rank(detail::lower(fancy::moveaxis(result, axis, -1))), {}}};

  detail::submit(exec, "cumsum", source.shape(), access::arrays(source), [&] {
#if defined(__CUDACC__)
    // CUB's float sums depend on timing, so deterministic() keeps to lines.
    if constexpr (std::is_same_v<typename Executor::space, device> &&
                  !(is_deterministic<Executor> && !integer<total>)) {
      const bool lines_are_neighbours = result.stride(axis) > 1;
      if (length > 32 && !(lines_are_neighbours && size / length >= 1 << 14)) {
        const auto line_of = reader_of<1>(at_own_full_rank(arange(size) / length), {});
        return detail::call_cub(
            exec, "running sums", "cub::DeviceScan", size, [&](void* storage, std::size_t& bytes) {
              return cub::DeviceScan::InclusiveScanByKey(
                  storage, bytes, line_of, detail::reader_of<E::rank>(values, gpu_machine(exec).faults()),
                  detail::writer_into<total>(output), plus{}, size, is_equal{}, exec.stream);
            });
      }
    }
#endif
    detail::for_each_item(exec, "running sums", "lines", size / length, [&](fault_sink faults) {
      return line_scan_kernel<values_type, results_type>{{values, faults}, output, length};
    });
  });
  return detail::published(exec, result);
}

}  // namespace fancy::detail
