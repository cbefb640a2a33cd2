// What differs in a kernel that fx::jit specialises. Such a kernel has its own copy of its body, with most
// fields set to constants. The optimiser finds them only if it can take that copy apart at its first try,
// before it has unrolled any loop. So no loop may index the body's tables.
#pragma once

#include <fancy/base/config.hpp>

namespace fancy::detail {

#if defined(FANCY_SPECIALISED)

/// A test of the tables is then free.
inline constexpr bool is_specialised = true;

/// Calls a function for each of the first `count` numbers below `Most`, with no loop.
template <int Most>
struct written_out {
  int count = Most;

  template <class F>
  FANCY_HD void operator<<(const F& f) const {
    call_each(f, std::make_integer_sequence<int, Most>{});
  }

  template <class F, int... Ks>
  FANCY_HD void call_each(const F& f, std::integer_sequence<int, Ks...> /*each*/) const {
    ((Ks < count ? f(Ks) : void()), ...);
  }
};

// Each heads a block, which a semicolon follows. The second is for a count that other kernels do not know.
#define FANCY_FOR(k, count) written_out<(count)>{} << [&](const int k) __attribute__((always_inline))
#define FANCY_FOR_TABLE(k, most, count) \
  written_out<(most)>{count} << [&](const int k) __attribute__((always_inline))

#else

inline constexpr bool is_specialised = false;

// NOLINTBEGIN(bugprone-macro-parentheses): k is declared
#define FANCY_FOR(k, count) FANCY_UNROLL for (int k = 0; k < (count); ++k)
#define FANCY_FOR_TABLE(k, most, count) FANCY_NO_UNROLL for (int k = 0; k < (count); ++k)
// NOLINTEND(bugprone-macro-parentheses)

#endif

// For the loops over a row's lines and packs, and over a short axis. fx::jit unrolls them where it has fixed
// their lengths, and they are short.
#if defined(FANCY_UNROLLS_ROWS)
inline constexpr bool unrolls_rows = true;
#define FANCY_ROW_LOOP FANCY_UNROLL
#else
inline constexpr bool unrolls_rows = false;
#define FANCY_ROW_LOOP FANCY_NO_UNROLL
#endif
#if defined(FANCY_UNROLLS_AXES)
#define FANCY_AXIS_LOOP FANCY_UNROLL
#else
#define FANCY_AXIS_LOOP FANCY_NO_UNROLL
#endif

}  // namespace fancy::detail
