// Misuse of iterators that must stop the compiler with a plain message.
#include <fancy/iterator.hpp>

namespace fx = fancy;

void mistakes([[maybe_unused]] fx::view<int, 1, fx::host> x) {
#ifdef ITERATOR_OVER_A_MASK  // fancy: an iterator owns nothing
  fx::add_at_iterator(x(x > 3));
#endif
}
