// A PyTorch operator and its backward pass: weighted sums of a table's rows, over bags of uneven length.
#include <ATen/ATen.h>
#include <c10/core/DeviceGuard.h>
#include <cuda_bf16.h>
#include <torch/library.h>

#include <fancy/segments.hpp>
#include <fancy/torch.hpp>

namespace fx = fancy;
using namespace fancy::indexing;

namespace {

/// Calls `work` with a value of the tensor's element type.
template <class Work>
void for_type_of(const at::Tensor& tensor, const Work& work) {
  switch (tensor.scalar_type()) {
    case at::kDouble:
      return work(double{});
    case at::kBFloat16:
      return work(__nv_bfloat16{});
    default:
      return work(float{});  // from_torch refuses any other
  }
}

auto bags_of(const at::Tensor& offsets, const at::Tensor& ids) {
  return fx::segments(fx::from_torch<const std::int64_t, 1>(offsets), ids.numel());
}

at::Tensor forward(const at::Tensor& table, const at::Tensor& ids, const at::Tensor& offsets,
                   const at::Tensor& weights) {
  const c10::DeviceGuard on_its_device(table.device());
  at::Tensor sums = table.new_empty({offsets.numel() - 1, table.size(-1)});
  for_type_of(table, [&]<class T>(T) {
    // [forward]
    const fx::scope in_order(fx::torch_gpu());
    const auto t = fx::from_torch<const T, 2>(table);
    const auto i = fx::from_torch<const std::int64_t, 1>(ids);
    const auto w = fx::from_torch<const T, 1>(weights);
    fx::from_torch<T, 2>(sums) = fx::sum(t(i) * w(_, newaxis), bags_of(offsets, ids));
    // [/forward]
  });
  return sums;
}

std::tuple<at::Tensor, at::Tensor> backward(const at::Tensor& upstream, const at::Tensor& table,
                                            const at::Tensor& ids, const at::Tensor& offsets,
                                            const at::Tensor& weights) {
  const c10::DeviceGuard on_its_device(table.device());
  const at::Tensor table_gradient = at::zeros_like(table);
  const at::Tensor weight_gradient = at::empty_like(weights);
  for_type_of(table, [&]<class T>(T) {
    const fx::scope in_order(fx::torch_gpu());
    const auto t = fx::from_torch<const T, 2>(table);
    const auto i = fx::from_torch<const std::int64_t, 1>(ids);
    const auto w = fx::from_torch<const T, 1>(weights);
    // [backward]
    const auto g = fx::from_torch<const T, 2>(upstream)(bags_of(offsets, ids));  // of each term
    fx::add_at(fx::from_torch<T, 2>(table_gradient)(i), g * w(_, newaxis));
    fx::from_torch<T, 1>(weight_gradient) = fx::sum(g * t(i), 1);
    // [/backward]
  });
  return {table_gradient, weight_gradient};
}

/// Waits for the current stream, and raises IndexError if it has met a bad id or offset.
void wait_and_report() {
  try {
    fx::sync(fx::torch_gpu());
  } catch (const fx::index_error& error) {
    TORCH_CHECK_INDEX(false, error.what());
  }
}

}  // namespace

TORCH_LIBRARY(fancy_bags, library) {
  library.def("forward(Tensor table, Tensor ids, Tensor offsets, Tensor weights) -> Tensor");
  library.def(
      "backward(Tensor upstream, Tensor table, Tensor ids, Tensor offsets, Tensor weights) -> (Tensor, "
      "Tensor)");
  library.def("sync", wait_and_report);
}

TORCH_LIBRARY_IMPL(fancy_bags, CUDA, library) {
  library.impl("forward", forward);
  library.impl("backward", backward);
}
