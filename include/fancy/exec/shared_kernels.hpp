// The kernel bodies that go through shared memory. Each runs in phases, with a barrier between two.
#pragma once

#include <fancy/exec/walk.hpp>
#include <fancy/node/address.hpp>
#include <fancy/node/statement.hpp>
#include <fancy/plan/shared_memory.hpp>

namespace fancy::detail {

template <bool OnDevice, bool UniformIndices, int StagedLeaf = -1>
using narrow_mode = walk_mode<uint32_t, OnDevice, true, UniformIndices, StagedLeaf>;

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
        tiles_along_(ceil_div(writing_.columns, along)),
        tiles_across_(ceil_div(reading_.columns, across)),
        planes_(static_cast<unsigned>(row_count(tree) / writing_.columns)) {}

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
        const auto values =
            statement_.value.template load<Statement::value_leaf>(reading_.template pack_at<mode, Width>(
                plane * writing_.columns + first_along + a, (first_across + b) / Width));
        store_vector<true>(tile + position(a, b),
                           generate<Width>([&](int lane) { return convert<element>(values[lane]); }));
      } else {
        // A warp takes eight packs from each of four rows: whole cache lines, and no bank twice.
        const unsigned a = (item % 8 + item / (8 * across) * 8) * Width;
        const unsigned b = item / 8 % across;
        if (first_across + b >= reading_.columns || first_along + a >= writing_.columns) continue;
        const element* column = tile + position(a, b);
        const auto cursor = writing_.template pack_at<mode, Width>(
            plane * reading_.columns + first_across + b, (first_along + a) / Width);
        write_to<0>(statement_.target, cursor,
                    generate<Width>([&](int lane) { return column[lane * across]; }), statement_.writer);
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

/// What `staged` and `bins` share: which items a block takes, and where its stretch of global memory starts.
template <class Statement>
class block_walk {
 public:
  block_walk(const census& tree, const plan& chosen, fault_sink faults)
      : path_(tree, chosen, faults),
        outside_(walk_of(tree, chosen)),
        strips_(static_cast<uint32_t>(chosen.strips)),
        chunks_(static_cast<uint32_t>(ceil_div(chosen.blocks.group_items, chosen.blocks.chunk_items))),
        group_items_(static_cast<uint32_t>(chosen.blocks.group_items)),
        chunk_items_(static_cast<uint32_t>(chosen.blocks.chunk_items)) {}

  unsigned blocks() const { return path_.items / group_items_ * chunks_.divisor() * strips_.divisor(); }
  FANCY_HD uint32_t strip(thread_id id) const { return strips_.remainder(id.block); }
  FANCY_HD uint32_t column_step() const { return outside_.run.step[0]; }

  /// The offset of the moved leaf in global memory, at the first column of the block's group.
  FANCY_HD uint32_t origin(thread_id id) const {
    const uint32_t row =
        path_.strip_items.quotient(chunks_.quotient(strips_.quotient(id.block)) * group_items_);
    return outside_.template pack_at<narrow_mode<false, true>, 1, true>(row, 0).first[0];
  }

  template <class Mode, int Width, class Body>
  FANCY_HD void for_each_pack(thread_id id, const Body& body) const {
    uint32_t group = id.block;
    const uint32_t first_pack = strips_.split_off(group) * path_.strip_items.divisor();
    const uint32_t begin = chunks_.split_off(group) * chunk_items_;
    const uint32_t end = group * group_items_ + lesser(begin + chunk_items_, group_items_);
    FANCY_NO_UNROLL
    for (uint32_t item = group * group_items_ + begin + id.thread; item < end; item += block_threads) {
      uint32_t row = item;
      const uint32_t pack = path_.strip_items.split_off(row) + first_pack;
      body(path_.template pack_at<Mode, Width>(row, pack));
    }
  }

 private:
  static walk<uint32_t, 1> walk_of(const census& tree, plan chosen) {
    return {census{tree.extents, {&chosen.blocks.outside, 1}, {}}, chosen, {}};
  }

  walk<uint32_t, leaves_of<Statement>> path_;
  walk<uint32_t, 1> outside_;
  divider<uint32_t> strips_, chunks_;
  uint32_t group_items_, chunk_items_;
};

/// The row that a gather runs along is copied to shared memory with whole vectors, and gathered from there.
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
        memcpy(row + k, from + k * stride_, sizeof(word));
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
                     static_cast<unsigned>(__cvta_generic_to_shared(to))),
                 "l"(__cvta_generic_to_global(from))
                 : "memory");
#else
    store_vector<true>(to, pack_of<word, per_vector>(load_words<true, per_vector>(from)));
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

/// What a bin holds. Sums of narrow elements are widened to a type that has atomics in shared memory.
template <class Writer, class T>
using bin_type = std::conditional_t<!Writer::accumulates || sizeof(T) >= 4, T,
                                    std::conditional_t<half_float<T>, float, int>>;

/// An overwritten bin has a flag, so that places that no index named are left alone.
template <class Writer, class T>
inline constexpr int bin_bytes = sizeof(bin_type<Writer, T>) + (Writer::accumulates ? 0 : 1);

template <class Statement, bool OnDevice, int Width>
class bins_kernel {
  using writer = typename Statement::writer_type;
  using element = typename Statement::target_type::value_type;
  using bin = bin_type<writer, element>;

 public:
  static constexpr int phases = 3;

  bins_kernel(surveyed<Statement>& tree, const plan& chosen, fault_sink faults)
      : statement_(tree.node),
        items_(tree, chosen, faults),
        target_(data_of(tree.node.target)),
        columns_(chosen.blocks.columns),
        count_(static_cast<uint32_t>(chosen.blocks.places) * chosen.blocks.columns),
        stride_(static_cast<uint32_t>(chosen.blocks.stride)) {}

  unsigned blocks() const { return items_.blocks(); }
  std::size_t shared_bytes() const { return flag_bytes() + count_ * sizeof(bin); }

  template <int Phase>
  FANCY_HD void run(thread_id id, unsigned char* shared) const {
    unsigned char* written = shared;
    auto* bins = reinterpret_cast<bin*>(shared + flag_bytes());
    const uint32_t first_column = items_.strip(id) * columns_.divisor();
    if constexpr (Phase == 0) {
      for (uint32_t k = id.thread; k < count_; k += block_threads) {
        if constexpr (writer::accumulates) {
          bins[k] = identity_of<typename writer::operation, bin>();
        } else {
          written[k] = 0;
        }
      }
    } else if constexpr (Phase == 1) {
      items_.template for_each_pack<narrow_mode<OnDevice, false>, Width>(id, [&](const auto& cursor) {
        const auto values = statement_.value.template load<Statement::value_leaf>(cursor);
        statement_.target.template locate<0>(cursor, [&](const auto& where) {
          warp_merger merger;
          if constexpr (writer::accumulates)
            merger = statement_.writer.merger.if_useful(has_lane(where.active(), 0),
                                                        where.cursor.template at<0>(0));
          for_lanes<Width>(all_lanes<Width>, [&](int lane) {
            collect(merger, has_lane(where.active(), lane), bins, written,
                    where.cursor.template at<0>(lane) - first_column,
                    convert<bin>(convert<element>(values[lane])));
          });
        });
      });
    } else {
      const uint32_t origin = items_.origin(id);
      for (uint32_t k = id.thread; k < count_; k += block_threads) {
        uint32_t place = k;
        const uint32_t column = columns_.split_off(place) + first_column;
        deliver(origin + place * stride_ + column * items_.column_step(), bins + k, written + k);
      }
    }
  }

 private:
  FANCY_HD uint32_t flag_bytes() const { return writer::accumulates ? 0 : (count_ + 7) / 8 * 8; }

  FANCY_HD void collect([[maybe_unused]] const warp_merger& merger, bool active, bin* bins,
                        [[maybe_unused]] unsigned char* written, uint32_t k, bin value) const {
    if constexpr (writer::accumulates) {
      const auto& op = statement_.writer.op;
      if (merger.leads(active, k, value, op))
        atomic_combine<OnDevice>(bins + k, value, op, block_scope_tag{});
    } else if (active) {
      // Of several writers of a bin, the one that sets its flag wins.
      const unsigned flag = 1U << k % 4 * 8;
      if ((atomic_or(reinterpret_cast<unsigned*>(written) + k / 4, flag, block_scope_tag{}) & flag) == 0)
        bins[k] = value;
    }
  }

  FANCY_HD void deliver(uint32_t offset, const bin* collected,
                        [[maybe_unused]] const unsigned char* written) const {
    if constexpr (writer::accumulates) {
      using bits = unsigned_of_size<sizeof(bin)>;
      if (bits_as<bits>(*collected) != bits_as<bits>(identity_of<typename writer::operation, bin>()))
        atomic_combine_within(statement_.writer.bounds, target_ + offset, convert<element>(*collected),
                              statement_.writer.op);
    } else if (*written != 0) {
      target_[offset] = *collected;
    }
  }

  Statement statement_;
  block_walk<Statement> items_;
  element* target_;
  divider<uint32_t> columns_;
  uint32_t count_, stride_;
};

}  // namespace fancy::detail
