// Annotations, limits and memory spaces that every other header uses.
#pragma once

#include <fancy/base/standard.hpp>

#if defined(__CUDA_ARCH__)
#define FANCY_HD __host__ __device__ __forceinline__
#define FANCY_UNROLL _Pragma("unroll")
#define FANCY_NO_UNROLL _Pragma("unroll 1")
#elif defined(__CUDACC__)
#define FANCY_HD __host__ __device__ inline
#define FANCY_UNROLL
#define FANCY_NO_UNROLL
#else
#define FANCY_HD FANCY_HOST_INLINE
#define FANCY_UNROLL
#define FANCY_NO_UNROLL
#endif

// clang's `flatten` stops at a function's own calls, so it is told to inline each node of a tree. It does
// better to choose for itself where a function is only a loop over lanes.
#if defined(__clang__) && !defined(__CUDACC__) && defined(__OPTIMIZE__) && !defined(__OPTIMIZE_SIZE__)
#define FANCY_HOST_INLINE __attribute__((always_inline)) inline
#define FANCY_LANE_LOOP inline
#else
#define FANCY_HOST_INLINE inline
#define FANCY_LANE_LOOP FANCY_HD
#endif

// g++ makes vector code of a short loop only if it has not unrolled it first.
#if defined(__GNUC__) && !defined(__clang__) && !defined(__CUDACC__)
#define FANCY_VECTOR_LOOP _Pragma("GCC unroll 1")
#else
#define FANCY_VECTOR_LOOP FANCY_UNROLL
#endif

// FANCY_FULL_SPEED marks a CPU's vector loop, which g++ at -O2 would leave scalar, with its lanes in memory.
// FANCY_PREFER_VECTORS is the same for whole packs: g++ also overrates the cost of vectors in a formula with
// shared parts. The build's other flags still hold. "O3" would undo -Ofast, which needs no such help.
#if !defined(__GNUC__) || defined(__clang__) || defined(__CUDA_ARCH__)
#define FANCY_FULL_SPEED
#define FANCY_PREFER_VECTORS
#elif defined(__OPTIMIZE__) && !defined(__OPTIMIZE_SIZE__) && !defined(__FAST_MATH__)
#define FANCY_FULL_SPEED [[gnu::optimize("O3")]]
#define FANCY_PREFER_VECTORS [[gnu::optimize("O3", "vect-cost-model=unlimited")]]
#else
#define FANCY_FULL_SPEED
#define FANCY_PREFER_VECTORS [[gnu::optimize("vect-cost-model=unlimited")]]
#endif

// Host code on the path of every launch, with so many callers that a copy in each would slow the build. g++
// would also make a copy for each constant argument.
#if defined(__clang__)
#define FANCY_OUT_OF_LINE [[gnu::noinline]]
#else
#define FANCY_OUT_OF_LINE [[gnu::noinline, gnu::noclone]]
#endif

// Host code that seldom runs, or is brief beside the work that it plans. Optimising it for speed, in each
// caller, would be over a fifth of a file's compile time.
#define FANCY_COLD FANCY_OUT_OF_LINE [[gnu::cold]]

// Marks a variable, or a function with a static one, that must be one for the whole process, even among
// shared libraries that hide their symbols. The tag keeps releases apart: change it with the layout of
// anything so shared.
#define FANCY_PROCESS_WIDE __attribute__((visibility("default"), abi_tag("fancy2")))

// Marks a template that calls host-only code, but only in instances that run on the host.
#if defined(__NVCC__)
#define FANCY_MAY_CALL_HOST _Pragma("nv_exec_check_disable")
#else
#define FANCY_MAY_CALL_HOST
#endif

namespace fancy {

inline constexpr int max_rank = 8;

/// Memory spaces.
struct host {};
struct device {};

namespace detail {

using std::int64_t;
using std::uint32_t;
using std::uint64_t;

/// The space of generators, lists and scalars, which take their partners'.
struct anywhere {};

template <class T, class... Ts>
inline constexpr bool is_one_of = (std::is_same_v<T, Ts> || ...);

template <class... Spaces>
inline constexpr bool mixes_spaces = is_one_of<host, Spaces...> && is_one_of<device, Spaces...>;

template <class... Spaces>
using common_space = std::conditional_t<is_one_of<device, Spaces...>, device,
                                        std::conditional_t<is_one_of<host, Spaces...>, host, anywhere>>;

template <class... Spaces>
constexpr void require_one_space() {
  static_assert(!mixes_spaces<Spaces...>,
                "fancy: host and device data are mixed; move one with fx::to_device or fx::to_host");
}

/// For an alias of a decltype whose members are named. nvcc 12.4 confuses such aliases with each other.
template <class T>
using just = typename std::type_identity<T>::type;

template <class...>
inline constexpr bool never = false;

template <class T>
concept integer = std::is_integral_v<T> && !std::is_same_v<std::remove_cv_t<T>, bool>;

template <class T>
FANCY_HD constexpr T min_of(T a, T b) {
  return b < a ? b : a;
}

template <class T>
FANCY_HD constexpr T max_of(T a, T b) {
  return a < b ? b : a;
}

/// The greatest of some counts, or 0.
template <class... Values>
FANCY_HD constexpr int largest(Values... values) {
  int result = 0;
  ((result = max_of(result, static_cast<int>(values))), ...);
  return result;
}

FANCY_HD constexpr int64_t magnitude(int64_t value) { return value < 0 ? -value : value; }

/// C++ has no arrays of length zero.
template <int Count>
inline constexpr int storage_for = Count > 0 ? Count : 1;

}  // namespace detail
}  // namespace fancy
