// A term is a tree and a shape, with an affine map from coordinates to each leaf's offset.
// Slices, transposes and broadcasts rewrite those maps and leave the tree alone.
#pragma once

#include <fancy/node/leaves.hpp>
#include <fancy/node/mapped.hpp>
#include <fancy/node/protocol.hpp>
#include <fancy/term/shape.hpp>

namespace fancy::detail {

/// offset = base + sum(step[d] * coordinate[d])
template <int Rank>
struct affine {
  int64_t base = 0;
  strides<Rank> step;
};

/// Says which element of a source each coordinate of a result stands for:
/// source[s] = start[s] + sum(scale[r][s] * result[r]).
template <int From, int To>
struct axis_map {
  shape<To> extents;
  int64_t start[storage_for<From>] = {};
  int64_t scale[storage_for<To>][storage_for<From>] = {};

  /// Makes result axis `to` walk source axis `from`. An axis of one element never moves, so it keeps
  /// only its step's sign: a huge slice step would overflow.
  FANCY_HD constexpr void connect(int to, int from, int64_t extent, int64_t step = 1) {
    extents[to] = extent;
    scale[to][from] = extent > 1 ? step : int{step > 0} - int{step < 0};
  }

  FANCY_HD constexpr affine<To> operator()(const affine<From>& source) const {
    affine<To> result{source.base, {}};
    FANCY_UNROLL
    for (int s = 0; s < From; ++s) {
      result.base += start[s] * source.step[s];
      FANCY_UNROLL
      for (int r = 0; r < To; ++r) result.step[r] += scale[r][s] * source.step[s];
    }
    return result;
  }
};

/// Broadcasts `source` over `extents`, with its last axis just before axis `end`. Axes that would fall
/// before the first must have one element.
template <int From, int To>
axis_map<From, To> broadcast_map(const shape<From>& source, const shape<To>& extents, int end = To) {
  axis_map<From, To> map{extents};
  for (int s = largest(From - end); s < From; ++s) map.scale[end - From + s][s] = source[s] != 1 ? 1 : 0;
  return map;
}

template <int Rank>
axis_map<Rank, Rank> block_map(const coordinates<Rank>& start, const shape<Rank>& extents) {
  axis_map<Rank, Rank> map{extents};
  for (int d = 0; d < Rank; ++d) {
    map.start[d] = start[d];
    map.connect(d, d, extents[d]);
  }
  return map;
}

template <int From, int To>
FANCY_OUT_OF_LINE void remap_leaves(const affine<From>* from, int leaves, const axis_map<From, To>& map,
                                    affine<To>* to) {
  for (int leaf = 0; leaf < leaves; ++leaf) to[leaf] = map(from[leaf]);
}

/// Every statement comes here, and a map would multiply by a matrix of mostly zeros. `to` must be zeroed.
template <int From, int To>
FANCY_OUT_OF_LINE void broadcast_leaves(const affine<From>* from, int leaves, const shape<From>& extents,
                                        affine<To>* to) {
  for (int leaf = 0; leaf < leaves; ++leaf) {
    to[leaf].base = from[leaf].base;
    for (int d = largest(From - To); d < From; ++d)
      to[leaf].step[To - From + d] = extents[d] != 1 ? from[leaf].step[d] : 0;
  }
}

template <class Node, int Rank>
struct term {
  using node_type = Node;
  static constexpr int leaves = leaves_of<Node>;

  Node node;
  shape<Rank> extents;
  affine<Rank> maps[storage_for<leaves>];

  template <int To>
  term<Node, To> remapped(const axis_map<Rank, To>& map) const {
    term<Node, To> result{node, map.extents, {}};
    detail::remap_leaves(maps, leaves, map, result.maps);
    return result;
  }

  template <int To>
  term<Node, To> broadcast(const shape<To>& to) const {
    term<Node, To> result{node, to, {}};
    detail::broadcast_leaves(maps, leaves, extents, result.maps);
    return result;
  }

  /// The cursor of one element.
  template <bool OnDevice>
  FANCY_HD auto cursor_at(const coordinates<Rank>& position, const fault_sink& faults) const {
    spread_cursor<walk_mode<uint64_t, OnDevice, false, false>, 1, leaves> cursor{faults, 1, {}};
    FANCY_UNROLL
    for (int leaf = 0; leaf < leaves; ++leaf) {
      int64_t offset = maps[leaf].base;
      FANCY_UNROLL
      for (int d = 0; d < Rank; ++d) offset += position[d] * maps[leaf].step[d];
      cursor.offsets[0][leaf] = static_cast<uint64_t>(offset);
    }
    return cursor;
  }
};

/// The term of `node`, whose leaves are those of `parts` in order. All parts have the shape `extents`.
template <class Node, int Rank, class... Nodes>
term<Node, Rank> assemble(const Node& node, const shape<Rank>& extents, const term<Nodes, Rank>&... parts) {
  static_assert(leaves_of<Node> == (leaves_of<Nodes> + ... + 0));
  term<Node, Rank> result{node, extents, {}};
  [[maybe_unused]] affine<Rank>* next = result.maps;
  ((::memcpy(next, parts.maps, leaves_of<Nodes> * sizeof(*next)), next += leaves_of<Nodes>), ...);
  return result;
}

/// Planners and executors see every term at the highest rank, so that they are compiled once for a tree.
template <class Node>
using full_term = term<Node, max_rank>;
using full_shape = shape<max_rank>;

template <int Rank>
full_shape at_full_rank(const shape<Rank>& extents) {
  full_shape result{1, 1, 1, 1, 1, 1, 1, 1};
  for (int d = 0; d < Rank; ++d) result[max_rank - Rank + d] = extents[d];
  return result;
}

}  // namespace fancy::detail
