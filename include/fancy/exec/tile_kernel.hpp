// The `tile` strategy: a block turns a tile round in shared memory.
#pragma once

#include <fancy/exec/walk.hpp>
#include <fancy/node/statement.hpp>
#include <fancy/plan/shared_memory.hpp>

namespace fancy::detail {

/// The value is evaluated in packs along its own contiguous axis, and written in packs along the target's.
template <class Statement, bool OnDevice, int Width>
class tile_kernel {
  using element = typename Statement::target_type::value_type;
  using mode = narrow_mode<OnDevice, true>;
  using path = walk<uint32_t, leaves_of<Statement>>;
  static constexpr unsigned packs_across = tile_packs_across(Width);
  static constexpr unsigned across = packs_across * Width;      // elements along the value's axis
  static constexpr unsigned along = tile_packs / packs_across;  // and along the target's

 public:
  static constexpr int phases = 2;

  tile_kernel(surveyed<Statement>& tree, const plan& chosen, fault_sink faults)
      : statement_(tree.node),
        writing_(tree, chosen, faults),
        reading_(turned(tree, chosen, faults)),
        tiles_along_(fancy::ceil_div(writing_.columns, along)),
        tiles_across_(fancy::ceil_div(reading_.columns, across)),
        planes_(static_cast<unsigned>(detail::row_count(tree) / writing_.columns)) {}

  unsigned blocks() const { return planes_ * tiles_along_.divisor() * tiles_across_.divisor(); }
  static std::size_t shared_bytes() { return tile_packs * sizeof(pack<element, Width>); }

  template <int Phase>
  FANCY_HD void run(thread_id id, unsigned char* shared) const {
    unsigned plane = id.block;
    const unsigned first_across = tiles_across_.split_off(plane) * across;
    const unsigned first_along = tiles_along_.split_off(plane) * along;
    auto* tile = reinterpret_cast<element*>(shared);
// Unrolling gains 1%, which is worth the compile time only for a plain copy.
#if defined(__CUDA_ARCH__)
#pragma unroll(leaves_of<Statement> == 2 ? tile_packs / block_threads : 1)
#endif
    for (unsigned trip = 0; trip < tile_packs / block_threads; ++trip) {
      const unsigned item = trip * block_threads + id.thread;
      if constexpr (Phase == 0) {
        const unsigned a = item / packs_across;
        const unsigned b = item % packs_across * Width;
        if (first_along + a >= writing_.columns) break;
        const auto values = statement_.load(reading_.template pack_at<mode, Width>(
            plane * writing_.columns + first_along + a, (first_across + b) / Width));
        detail::store_vector(tile + position(a, b), detail::generate<Width>([&](int lane) {
                               return detail::convert<element>(values[lane]);
                             }));
      } else {
        // A warp takes eight packs from each of four rows: whole cache lines, and no bank twice.
        const unsigned a = (item % 8 + item / (8 * across) * 8) * Width;
        const unsigned b = item / 8 % across;
        if (first_across + b >= reading_.columns || first_along + a >= writing_.columns) continue;
        const element* column = tile + position(a, b);
        const auto cursor = writing_.template pack_at<mode, Width>(
            plane * reading_.columns + first_across + b, (first_along + a) / Width);
        statement_.write(cursor, detail::generate<Width>([&](int lane) { return column[lane * across]; }));
      }
    }
  }

 private:
  /// The packs of each row are shuffled, differently every `Width` rows, to spread a column over the banks.
  static FANCY_HD unsigned position(unsigned a, unsigned b) {
    return a * across + (b ^ (a / Width % 8 * Width));
  }

  /// Swaps the last two axes of the tree, and walks it that way.
  static path turned(census& tree, plan chosen, fault_sink faults) {
    swap_axes(tree, inner_axis - 1, inner_axis);
    cut_into_packs(tree, chosen, 0);
    mark_vectors(tree, chosen, true);
    return {tree, chosen, faults};
  }

  Statement statement_;
  path writing_, reading_;
  divider<uint32_t> tiles_along_, tiles_across_;
  unsigned planes_;
};

}  // namespace fancy::detail
