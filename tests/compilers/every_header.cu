// A statement or two from each public header, for scripts/check-compilers. It favours code that differs
// between architectures: vector, half and 16-byte atomics, warp merging, and calls to CUB.
#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <thrust/iterator/counting_iterator.h>
#include <thrust/reduce.h>

#include <cstdio>
#include <cuda/std/complex>

// What <complex.h>, <windows.h> and Qt define.
#define I (__extension__ 1.0iF)
#define min(a, b) ((a) < (b) ? (a) : (b))
#define max(a, b) ((a) > (b) ? (a) : (b))
#define slots
#define signals public

#include <fancy/fancy.hpp>

#if __has_include(<dlpack/dlpack.h>)
#include <fancy/dlpack.hpp>
#endif

namespace fx = fancy;
using namespace fancy::indexing;

namespace {

int failures = 0;

void expect(const char* what, double found, double expected) {
  if (found == expected) return;
  std::printf("%s: %g, not %g\n", what, found, expected);
  ++failures;
}

template <class T, class Executor, class Index>
double sum_into_row_two(const Executor& exec, const Index& i) {
  const auto sums = fx::eval(exec, fx::full<T>({4, 8}, 0));
  fx::add_at(exec, sums(i), 1);
  return fx::item(exec, fx::astype<double>(sums(2, 0)));
}

template <class Executor>
void run(const Executor& exec) {
  using space = typename Executor::space;
  const auto x = fx::eval(exec, fx::arange<float>(4));
  const auto i = fx::eval(exec, fx::list(2, 0, 2));

  expect("float add_at", sum_into_row_two<float>(exec, i), 2);
  expect("half add_at", sum_into_row_two<__half>(exec, i), 2);
  expect("bfloat16 add_at", sum_into_row_two<__nv_bfloat16>(exec, i), 2);
  expect("complex add_at", sum_into_row_two<cuda::std::complex<double>>(exec, i), 2);

  expect("mask", fx::item(exec, fx::eval(exec, x(x > 1))(0)), 2);
  expect("sum", fx::item(exec, fx::sum(exec, x(i))), 4);
  expect("sort", fx::item(exec, fx::sort(exec, x("::-1"_s))(1)), 1);
  expect("cumsum", fx::item(exec, fx::cumsum(exec, x)(-1)), 6);
  expect("max", fx::item(exec, (fx::max)(x)), 3);
  expect("segments", fx::item(exec, fx::sum(x, fx::segments(fx::list(0, 1, 4), 4))(1)), 6);
  expect("search", fx::item(exec, fx::astype<double>(fx::searchsorted(x, x + 0.5F)(1))), 2);
  expect("join", fx::item(exec, fx::concatenate(std::vector{x, x})(5)), 1);

  const auto picked = x(i);
  expect("iterators", thrust::reduce(picked.begin(), picked.end()), 4);
  expect("Thrust operand", fx::item(exec, x(fx::view_of(thrust::counting_iterator<int>(1), 2))(1)), 2);
  expect("mdspan", static_cast<double>(fx::to_mdspan(x).extent(0)), 4);
  expect("run-time rank", fx::item(exec, fx::dynamic_view<float, space>(x).template with_rank<1>()(3)), 3);
#if __has_include(<dlpack/dlpack.h>)
  expect("DLPack", fx::item(exec, fx::from_dlpack<float, 1, space>(exec, fx::to_dlpack(exec, x))(3)), 3);
#endif

  fx::add_at(exec.deterministic(), x(i), 1.0F);
  fx::add_at(exec, x(fx::prepare(exec, i, 4)), 1.0F);
  expect("deterministic and prepared add_at", fx::item(exec, x(2)), 6);
}

}  // namespace

int main() {
  run(fx::cpu{});
  if (int count = 0; cudaGetDeviceCount(&count) == cudaSuccess) {
    run(fx::gpu{});
    std::puts("ran on the CPU and the GPU");
  } else {
    std::puts("ran on the CPU only");
  }
  return failures == 0 ? 0 : 1;
}
