// The caller's global templates share names with the library's internals. Argument-dependent lookup would
// find them through __half, or through the caller's own functors. scripts/check_lookup.py covers every other
// name.
#include <cuda_fp16.h>

#define CALLERS_TEMPLATE(name) \
  template <class... Ts>       \
  void name(Ts&&...) = delete;

CALLERS_TEMPLATE(lower)
CALLERS_TEMPLATE(settle)
CALLERS_TEMPLATE(launch)
CALLERS_TEMPLATE(submit)
CALLERS_TEMPLATE(join)
CALLERS_TEMPLATE(unpack)
CALLERS_TEMPLATE(map)
CALLERS_TEMPLATE(assign)
CALLERS_TEMPLATE(eval)
CALLERS_TEMPLATE(subscript)
CALLERS_TEMPLATE(make_expression)
CALLERS_TEMPLATE(convert)
CALLERS_TEMPLATE(lift)

#include <fancy/masks.hpp>
#include <fancy/reduce.hpp>

#include "support/harness.hpp"

struct doubled {
  HOST_DEVICE float operator()(__half value) const { return 2 * __half2float(value); }
};

TEST_CASE("the caller's names capture no call") {
  const auto x = fx::eval(fx::astype<__half>(counting(4)));
  fx::add_at(x(array_of({0, 0})), x("2:"_s));
  const auto twice = fx::map(doubled{}, x);
  CHECK(values_of(twice(twice > 3)) == floats{10, 4, 6});
  CHECK(fx::item(fx::sum(twice)) == 22);
}
