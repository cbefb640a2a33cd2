// Division that rounds up.
#pragma once

#include <fancy/base/element.hpp>

namespace fancy {

/// `a / b` rounded up. It never overflows, unlike `(a + b - 1) / b`.
template <detail::integer A, detail::integer B>
FANCY_HD constexpr auto ceil_div(A a, B b) {
  using common = std::common_type_t<A, B>;
  const auto dividend = static_cast<common>(a);
  const auto divisor = static_cast<common>(b);
  const bool rounded_down =
      dividend % divisor != 0 && detail::is_negative(dividend) == detail::is_negative(divisor);
  return static_cast<common>(dividend / divisor + rounded_down);
}

}  // namespace fancy
