// What every kernel of a sort knows: where a line's keys come from, and where its results go.
#pragma once

#include <fancy/base/arithmetic.hpp>
#include <fancy/kernel/line_tile.hpp>
#include <fancy/node/leaves.hpp>
#include <fancy/node/ordering.hpp>

namespace fancy::detail {

template <class Operand>
struct sorted_lines {
  using order_type = ordering<typename Operand::value_type>;
  using T = typename order_type::value;
  using tree_type = lined<iota<int64_t>, Operand>;  // the iota is the offset in the results
  using offsets = pack<uint64_t, leaves_of<tree_type>>;

  tree_type tree;
  tile_walk<leaves_of<tree_type>> walk;
  order_type order;
  T* values;           // or null
  int64_t* positions;  // or null
  int64_t kept;        // of each line

  template <bool OnDevice>
  FANCY_HD auto element(const offsets& line, uint64_t position) const {
    return tree.load(walk.template element<OnDevice>(walk.at(line, position)))[0];
  }

  FANCY_HD uint64_t result_at(const offsets& line, uint64_t rank) const {
    return line[0] + rank * walk.along[0];
  }

  /// Writes the element at `position` as a line's `rank`th. Its key, if it is known, mostly spares a gather.
  template <bool OnDevice>
  FANCY_HD void put(const offsets& line, uint64_t rank, uint64_t position, uint64_t key,
                    bool knows_key = true) const {
    if (positions != nullptr) positions[result_at(line, rank)] = detail::widen(position);
    if (values == nullptr) return;
    const auto own_key = static_cast<typename ordering<T>::key>(key);
    values[result_at(line, rank)] = knows_key && !order.is_shared(own_key)
                                        ? order.value_of(own_key)
                                        : order.value_in(element<OnDevice>(line, position));
  }
};

/// Numbers the places of some lines so that neighbours in memory are neighbours in the grid.
struct place_numbering {
  divider<uint64_t> by_minor;
  bool lines_are_minor;

  struct place {
    uint64_t line, position;
  };

  FANCY_HD place operator()(int64_t item) const {
    auto major = static_cast<uint64_t>(item);
    const uint64_t minor = by_minor.split_off(major);
    return lines_are_minor ? place{minor, major} : place{major, minor};
  }
};

struct with_group : ufunc {
  template <class T>
  FANCY_HD in_group<T> operator()(const T& value, int64_t group) const {
    return {value, group};
  }
};

}  // namespace fancy::detail
