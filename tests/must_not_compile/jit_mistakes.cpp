// What fx::jit cannot do in a file that nvcc does not compile.
#include <fancy/jit.hpp>
#include <fancy/sort.hpp>

namespace fx = fancy;

void mistakes(const fx::view<float, 1, fx::device>& x) {
  x(fx::indexing::ellipsis) = 1;
#ifdef OWN_FUNCTION_WITHOUT_NVCC  // fancy: fx::jit cannot compile your own function.*nvcc
  x(fx::indexing::ellipsis) = fx::map([](auto value) { return value; }, x);
#endif
#ifdef SORT_WITHOUT_NVCC  // fancy: sorts.* call CUB, which needs a file compiled by nvcc
  fx::sort(x);
#endif
}
