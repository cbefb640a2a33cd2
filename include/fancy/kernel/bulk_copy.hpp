// Copying whole aligned vectors to shared memory. Hopper's copy engine needs one thread for that; elsewhere a
// block's threads take turns. The engine could copy them back too, but compute-sanitizer's initcheck would
// then take the caller's results for unwritten.
#pragma once

#include <fancy/base/warp.hpp>
#include <fancy/kernel/parking.hpp>

namespace fancy::detail {

/// Of shared memory, through which the engine tells that a copy has arrived.
inline constexpr int arrival_bytes = 8;

/// The engine is fastest where both ends of a copy are equally far into such a line.
inline constexpr int bulk_line_bytes = 128;

#if __CUDA_ARCH__ == 900

/// The *copiers* of a copy all call these, with their numbers.
struct bulk_copy {
  static constexpr unsigned copiers = warp_threads;

  static __device__ void start(unsigned copier, parked_place to, const unsigned char* from, unsigned bytes,
                               parked_place arrival) {
    if (copier != 0 || bytes == 0) return;
    asm volatile(
        "mbarrier.init.shared.b64 [%3], 1; fence.proxy.async.shared::cta;"
        " mbarrier.arrive.expect_tx.shared.b64 _, [%3], %2;"
        " cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes [%0], [%1], %2, [%3];" ::"r"(to),
        "l"(from), "r"(bytes), "r"(arrival)
        : "memory");
  }

  /// `finish_parking` is due too.
  static __device__ void finish(unsigned copier, unsigned bytes, parked_place arrival) {
    for (unsigned has_arrived = copier != 0 || bytes == 0; has_arrived == 0;)
      asm volatile("{.reg .pred p; mbarrier.try_wait.parity.shared.b64 p, [%1], 0; selp.b32 %0, 1, 0, p;}"
                   : "=r"(has_arrived)
                   : "r"(arrival)
                   : "memory");
  }
};

#else

struct bulk_copy {
  static constexpr unsigned copiers = block_threads;

  static FANCY_HD void start(unsigned copier, parked_place to, const unsigned char* from, unsigned bytes,
                             parked_place /*arrival*/) {
    FANCY_NO_UNROLL
    for (unsigned place = copier * vector_bytes; place < bytes; place += copiers * vector_bytes)
      detail::start_copy<vector_bytes>(to + place, from + place);
  }

  static FANCY_HD void finish(unsigned /*copier*/, unsigned /*bytes*/, parked_place /*arrival*/) {}
};

#endif

}  // namespace fancy::detail
