// The half types under the flags that PyTorch gives an extension, which remove their operators and
// conversions. NOLINTBEGIN(bugprone-reserved-identifier)
#define __CUDA_NO_HALF_OPERATORS__
#define __CUDA_NO_HALF_CONVERSIONS__
#define __CUDA_NO_HALF2_OPERATORS__
#define __CUDA_NO_BFLOAT16_OPERATORS__
#define __CUDA_NO_BFLOAT16_CONVERSIONS__
#define __CUDA_NO_BFLOAT162_OPERATORS__
// NOLINTEND(bugprone-reserved-identifier)

#include <fancy/fancy.hpp>
// After fancy, which must not need them first.
#include <cuda_bf16.h>
#include <cuda_fp16.h>

#include <sstream>

#include "support/harness.hpp"

namespace pytorch_flags_test {

template <class E>
floats widened(const E& e) {
  return values_of(fx::astype<float>(fx::eval(gpu_like_executor{}, e)));
}

TEST_CASE_TEMPLATE("half types need none of their own operators", Half, __half, __nv_bfloat16) {
  const gpu_like_executor exec;
  const auto x = fx::eval(fx::astype<Half>(array_of({3.0, -1.0, 2.0})));
  const auto i = array_of({2, 2, 0});
  CHECK(widened(fx::where(x > 0, fx::sqrt(x * x) / 2 + 1, -x)) == floats{2.5, 1, 2});
  CHECK(widened(fx::pad(x(fx::or_fill(i * 2, 9)), 1)) == floats{0, 9, 9, 3, 0});
  CHECK(widened(x - fx::max(x) + fx::mean(x(":2"_s))) == floats{1, -3, 0});
  CHECK(widened(fx::cumulative_sum(fx::sort(x))) == floats{-1, 1, 4});
  const auto y = fx::eval(fx::full<Half>(3, 1) + fx::astype<Half>(i * 0));
  fx::add_at(exec, y(i), x);
  fx::maximum_at(exec, y(i), 2.5);
  CHECK(widened(y) == floats{3, 1, 3});
  std::ostringstream text;
  text << x;
  CHECK(text.str() == "[ 3. -1.  2.]");
}

}  // namespace pytorch_flags_test
