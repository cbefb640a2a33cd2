// The `staged` strategy: the row that a gather runs along is copied to shared memory, and gathered from
// there.
#pragma once

#include <fancy/exec/block_walk.hpp>
#include <fancy/node/statement.hpp>

namespace fancy::detail {

template <class Statement, bool OnDevice, int Width, int Leaf>
class staged_kernel {
  using word = unsigned_of_size<Statement::value_node::facts.gathered_bytes>;

 public:
  static constexpr int phases = 2;

  staged_kernel(surveyed<Statement>& tree, const plan& chosen, fault_sink faults)
      : statement_(tree.node),
        items_(tree, chosen, faults),
        source_(reinterpret_cast<const word*>(chosen.blocks.outside.address) + chosen.blocks.outside.lowest),
        places_(static_cast<uint32_t>(chosen.blocks.places)),
        stride_(static_cast<uint32_t>(chosen.blocks.stride)),
        vectors_(chosen.blocks.outside.is_vector ? places_ / per_vector : 0) {}

  unsigned blocks() const { return items_.blocks(); }
  std::size_t shared_bytes() const { return places_ * sizeof(word); }

  template <int Phase>
  FANCY_HD void run(thread_id id, unsigned char* shared) const {
    if constexpr (Phase == 0) {
      const word* from = source_ + items_.origin(id);
      auto* row = reinterpret_cast<word*>(shared);
      for (uint32_t k = id.thread; k < vectors_; k += block_threads)
        copy_vector_to_shared(row + k * per_vector, from + k * per_vector);
      FANCY_NO_UNROLL
      for (uint32_t k = vectors_ * per_vector + id.thread; k < places_; k += block_threads)
        ::memcpy(row + k, from + k * stride_, sizeof(word));
      wait_for_copies_to_shared();
    } else {
      items_.template for_each_pack<narrow_mode<OnDevice, false, Leaf>, Width>(id, [&](auto cursor) {
        cursor.staged = shared;
        statement_.run(cursor);
      });
    }
  }

 private:
  static constexpr int per_vector = vector_bytes / sizeof(word);

  /// Asynchronous where the hardware can, so that a thread has all its copies in flight at once.
  static FANCY_HD void copy_vector_to_shared(word* to, const word* from) {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800
    asm volatile("cp.async.cg.shared.global [%0], [%1], 16;" ::"r"(
                     static_cast<unsigned>(::__cvta_generic_to_shared(to))),
                 "l"(::__cvta_generic_to_global(from))
                 : "memory");
#else
    detail::store_vector(to, detail::pack_of<word, per_vector>(detail::load_words<per_vector>(from)));
#endif
  }

  static FANCY_HD void wait_for_copies_to_shared() {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800
    asm volatile("cp.async.wait_all;" ::: "memory");
#endif
  }

  Statement statement_;
  block_walk<Statement> items_;
  const word* source_;
  uint32_t places_, stride_, vectors_;
};

}  // namespace fancy::detail
