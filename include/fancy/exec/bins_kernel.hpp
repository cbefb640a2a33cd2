// The `bins` strategy: a block scatters into shared memory, then writes what it collected.
#pragma once

#include <fancy/exec/block_walk.hpp>
#include <fancy/node/address.hpp>
#include <fancy/node/statement.hpp>

namespace fancy::detail {

/// What a statement's values are until they meet the target: elements, or updates, which may be wider.
template <class Statement>
using pending_type =
    typename std::conditional_t<Statement::writer_type::accumulates, typename Statement::value_node,
                                typename Statement::target_type>::value_type;

/// What a bin holds. Sums of narrow elements are widened to a type that has atomics in shared memory.
template <class Statement, class T = pending_type<Statement>>
using bin_type = std::conditional_t<!Statement::writer_type::accumulates || sizeof(T) >= 4, T,
                                    std::conditional_t<half_float<T>, float, int>>;

/// An overwritten bin has a flag, so that places that no index named are left alone.
template <class Statement>
inline constexpr int bin_bytes = sizeof(bin_type<Statement>) + (Statement::writer_type::accumulates ? 0 : 1);

template <class Statement, bool OnDevice, int Width>
class bins_kernel {
  using writer = typename Statement::writer_type;
  using element = typename Statement::target_type::value_type;
  using pending = pending_type<Statement>;
  using bin = bin_type<Statement>;

 public:
  static constexpr int phases = 3;

  bins_kernel(surveyed<Statement>& tree, const plan& chosen, fault_sink faults)
      : statement_(tree.node),
        items_(tree, chosen, faults),
        target_(detail::data_of(tree.node.target)),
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
        const auto values = statement_.load(cursor);
        statement_.target.template locate<0>(cursor, [&](const auto& where) {
          const auto collect_lanes = [&](const warp_merger& merger) {
            detail::for_lanes<Width>(all_lanes<Width>, [&](int lane) {
              collect(merger, detail::has_lane(where.active(), lane), bins, written,
                      where.cursor.template at<0>(lane) - first_column,
                      detail::convert<bin>(detail::convert<pending>(values[lane])));
            });
          };
          if constexpr (writer::accumulates) {
            // One look stands for all the lanes, which are much alike. The other path has no trace of
            // merging.
            const warp_merger& merger = statement_.writer.merger;
            if (merger.is_useful(detail::has_lane(where.active(), 0), where.cursor.template at<0>(0)))
              return collect_lanes(merger);
          }
          collect_lanes({});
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
        detail::atomic_combine<OnDevice>(bins + k, value, op, block_scope_tag{});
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
      if (detail::bits_as<bits>(*collected) !=
          detail::bits_as<bits>(identity_of<typename writer::operation, bin>()))
        detail::atomic_combine_within(statement_.writer.bounds, target_ + offset,
                                      detail::convert<pending>(*collected), statement_.writer.op);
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
