// Every pointwise function and cast of the Toolkit's types, against NumPy on their edge values.
#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <thrust/complex.h>

#include <complex>
#include <cuda/std/complex>
#include <stdexcept>

#include "support/edge_grid.hpp"
#include "support/harness.hpp"

namespace cuda_edge_values_test {
namespace {

using complex64 = cuda::std::complex<float>;
using complex128 = cuda::std::complex<double>;

}  // namespace

TEST_CASE_TEMPLATE("edge values of a Toolkit type", T, __half, __nv_bfloat16, complex64, complex128) {
  edge_grid<T> grid;
  grid.check_exact_functions();
  grid.check_float_functions();
  grid.check_weak_scalars();
  grid.template check_casts_to_built_in_types<__half, __nv_bfloat16, complex64, complex128>();
}

TEST_CASE_TEMPLATE("edge values cast to the Toolkit's types", T, bool, std::int32_t, std::uint64_t, float,
                   double) {
  edge_grid<T>().template check_casts<__half, __nv_bfloat16, complex64, complex128>();
}

// The formulas see only the two parts, so a sample shows that another library's type reaches them.
TEST_CASE("edge values of other libraries' complex types") {
  edge_grid<thrust::complex<float>>().check_second_names();
#ifndef TESTS_DEVICE
  edge_grid<std::complex<double>>().check_second_names();
#endif
}

TEST_CASE("a half or complex scalar must fit an integer target") {
  const auto x = zeros<std::int8_t>(2);
  CHECK_THROWS_AS(x(_) = __half(NAN), std::overflow_error);
  CHECK_THROWS_AS(x(_) = __nv_bfloat16(128), std::overflow_error);
  CHECK_THROWS_AS(x(_) = complex64(-129, 0), std::overflow_error);
  x(_) = __half(-128.5F);
  CHECK(contents(x) == std::vector<std::int8_t>{-128, -128});
}

}  // namespace cuda_edge_values_test
