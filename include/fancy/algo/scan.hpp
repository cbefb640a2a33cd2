// cumsum: CUB's scan for long lines, and a thread a line where lines are many.
#pragma once

#if defined(__CUDACC__)
#include <cub/device/device_scan.cuh>
#endif

#include <fancy/algo/cub_call.hpp>
#include <fancy/exec/flattened.hpp>
#include <fancy/kernel/reducers.hpp>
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

/// Scans each line along the last axis. `Ordered` asks for the same bits on every run.
template <bool Ordered, class Executor, class Results, class E>
void add_running_sums(scheduler<Executor>& work, const Results& lines_of_results, const E& lines) {
  using total = compute_type<typename Results::value_type>;
  const int64_t size = lines.size();
  const int64_t length = lines.extent(E::rank - 1);
  const auto& values = work.hold(detail::at_own_full_rank(fancy::astype<total>(lines)));
  using results_type = flattened<memory<typename Results::value_type, typename Executor::space>, E::rank>;
  const scan_output<results_type> output{{detail::at_own_full_rank(detail::lower(lines_of_results)), {}}};

#if defined(__CUDACC__)
  // CUB's float sums depend on timing, so deterministic() keeps to lines.
  if constexpr (std::is_same_v<typename Executor::space, device> && !(Ordered && !integer<total>)) {
    const bool lines_are_neighbours = lines_of_results.stride(E::rank - 1) > 1;
    if (length > 32 && !(lines_are_neighbours && size / length >= 1 << 14)) {
      const auto line_of = detail::reader_of<1>(detail::at_own_full_rank(fancy::arange(size) / length), {});
      return detail::add_cub_call(
          work, "running sums", "cub::DeviceScan", size,
          [=, &values](const running<gpu>& now, void* storage, std::size_t& bytes) {
            return cub::DeviceScan::InclusiveScanByKey(
                storage, bytes, line_of, detail::reader_of<E::rank>(values.term(), now.machine.faults()),
                detail::writer_into<total>(output), plus{}, size, is_equal{}, now.exec.stream);
          });
    }
  }
#endif
  using values_type = flattened<std::remove_cvref_t<decltype(values.root())>, E::rank>;
  detail::add_items(work, "running sums", "lines", size / length, [=, &values](const running<Executor>& now) {
    return line_scan_kernel<values_type, results_type>{{values.term(), now.machine.faults()}, output, length};
  });
}

}  // namespace fancy::detail
