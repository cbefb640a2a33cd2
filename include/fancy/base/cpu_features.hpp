// What loops ask of the processor beyond portable C++: prefetches, and a CPU's wider vectors.
#pragma once

#include <fancy/base/config.hpp>

namespace fancy::detail {

inline constexpr int cpu_line_bytes = 64;

/// Asks the caches for a line. The address need not be valid.
FANCY_HD void ask_for([[maybe_unused]] const void* place, [[maybe_unused]] std::size_t bytes_on = 0) {
#if defined(__CUDA_ARCH__)
  asm volatile("prefetch.global.L2 [%0];" ::"l"(static_cast<const char*>(place) + bytes_on));
#else
  __builtin_prefetch(reinterpret_cast<const void*>(reinterpret_cast<std::uintptr_t>(place) + bytes_on));
  asm volatile("");  // or g++ drops the call of a function that does nothing but prefetch
#endif
}

/// The address need not be valid, so it is a number.
FANCY_HD void prefetch(std::uintptr_t first, uint64_t bytes = 1) {
  for (uint64_t at = 0; at < bytes; at += cpu_line_bytes) ask_for(reinterpret_cast<const void*>(first), at);
}

/// clang's `flatten` inlines only a function's own calls, so a large tree's lambdas would miss AVX2.
#if defined(__clang__)
inline constexpr bool flattens_all_calls = false;
#else
inline constexpr bool flattens_all_calls = true;
#endif

#if defined(__x86_64__) && !defined(__AVX2__) && !defined(__CUDA_ARCH__)

template <class Loop>
FANCY_FULL_SPEED [[gnu::target("avx2"), gnu::flatten]] void run_with_avx2(const Loop& loop) {
  loop();
}

template <class Loop>
FANCY_FULL_SPEED [[gnu::noinline, gnu::flatten]] void run_without_avx2(const Loop& loop) {
  loop();
}

/// Runs a loop with AVX2 where the processor has it, whatever the build's flags. AVX2 brings no fused
/// multiply-add, so the bits are the same either way. The loop is compiled twice. It should move no pack by
/// memcpy: g++ does that 16 bytes at a time, and a wider load of them stalls.
FANCY_MAY_CALL_HOST
template <class Loop>
FANCY_HD void with_wide_vectors(const Loop& loop) {
  if (__builtin_cpu_supports("avx2")) return detail::run_with_avx2(loop);
  detail::run_without_avx2(loop);
}

#else

FANCY_MAY_CALL_HOST
template <class Loop>
FANCY_HD void with_wide_vectors(const Loop& loop) {
  loop();
}

#endif

}  // namespace fancy::detail
