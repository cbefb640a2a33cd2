// Every `*_at` function on the element types that come with the CUDA Toolkit.
#include <cuda_bf16.h>
#include <cuda_fp16.h>

#include <cuda/std/complex>
#include <functional>

#include "support/accumulation_checks.hpp"

TEST_CASE_TEMPLATE("16-bit floats", T, __half, __nv_bfloat16) {
  check_real_accumulations<T>();
  check_special_values<T>();
  check_sums_in_exact_memory(100, T(20), T(120));
}

TEST_CASE("a half sum may stall, but its neighbours keep even the sign of zero") {
  for_each_executor([](const auto& exec) {
    const auto h = array_of({__half(-0.0F), __half(0), __half(-0.0F)});
    fx::add_at(exec, h(upload(ints(2500, 1))), array_of({__half(1)}));
    const auto after = contents(h);
    CHECK(spelled(after[0]) == spelled(-0.0F));
    CHECK(spelled(after[2]) == spelled(-0.0F));
    // Rounding at each step gives NumPy's 2048; partial sums may be wider.
    CHECK(static_cast<float>(after[1]) >= 2048);
    CHECK(static_cast<float>(after[1]) <= 2500);
  });
}

TEST_CASE_TEMPLATE("complex numbers", T, float, double) {
  using complex = cuda::std::complex<T>;
  // Real parts repeat, so that imaginary parts decide some comparisons.
  const auto make = [](int k) { return complex(small<T>(k % 2), small<T>(k)); };
  const auto before = [](complex a, complex b) {
    return a.real() != b.real() ? a.real() < b.real() : a.imag() < b.imag();
  };
  check_accumulation(make, AT(add), std::plus<>{});
  check_accumulation(make, AT(multiply), std::multiplies<>{});
  check_accumulation(make, AT(maximum), [&](complex a, complex b) { return before(a, b) ? b : a; });
}
