// What a node of the expression tree is.
//
// A node knows no rank and no shape. Its leaves are numbered depth first, and whoever evaluates the tree
// hands it a cursor.
#pragma once

#include <fancy/base/config.hpp>
#include <fancy/node/cursor.hpp>

namespace fancy::detail {

/// What a statement does with a leaf.
enum class role : std::uint8_t { value, index, written, addressed };

constexpr const char* name_of(role use) {
  return use == role::written ? "target" : use == role::index ? "index" : "value";
}

/// What is known of a tree from its type.
struct tree_facts {
  int leaves = 0;
  int slots = 0;
  int widest = 0;          // bytes of the widest element that is read as a value
  int widest_index = 0;    // and as an index
  int gathered_leaf = -1;  // the first memory leaf that an index array is applied to directly
  int gathered_bytes = 0;
  uint64_t indexed_leaves = 0;  // a bit for each of the first 64 leaves that an index moves
  int reductions = 0;           // leaves that are the results of a reduction
  int narrowest = 0;            // bytes of the narrowest element, other than bool, that is read as a value
  int borders = 0;
  int produced = 0;  // leaves that are the results of a scan, or of a reduction by segment
  int segment_searches = 0;
  int work = 0;                  // in cheap operations, roughly
  bool has_wide_counts = false;  // an iota of 64 bits is a value
  bool slides = false;           // a gather of values may; see sliding.hpp
  int picks = 0;                 // leaves that have no offset; see factored.hpp
  int loops = 0;                 // see kernel/looped.hpp
  int corrected_leaves = 0;      // the most that one border moves

  /// The facts of two trees side by side.
  constexpr tree_facts operator+(const tree_facts& other) const {
    const bool gathers_later = gathered_leaf < 0 && other.gathered_leaf >= 0;
    return {
        leaves + other.leaves,
        slots + other.slots,
        largest(widest, other.widest),
        largest(widest_index, other.widest_index),
        gathers_later ? leaves + other.gathered_leaf : gathered_leaf,
        gathers_later ? other.gathered_bytes : gathered_bytes,
        indexed_leaves | (leaves < 64 ? other.indexed_leaves << leaves : 0),
        reductions + other.reductions,
        narrowest == 0 || (other.narrowest != 0 && other.narrowest < narrowest) ? other.narrowest : narrowest,
        borders + other.borders,
        produced + other.produced,
        segment_searches + other.segment_searches,
        work + other.work,
        has_wide_counts || other.has_wide_counts,
        slides || other.slides,
        picks + other.picks,
        loops + other.loops,
        largest(corrected_leaves, other.corrected_leaves)};
  }

  /// The same, as if its elements were those of another tree.
  constexpr tree_facts with_widths_of(const tree_facts& other) const {
    tree_facts own = *this;
    own.widest = other.widest;
    own.widest_index = other.widest_index;
    own.narrowest = other.narrowest;
    own.has_wide_counts = other.has_wide_counts;
    return own;
  }
};

/// Every node also has:
///   load<First>(cursor)           its pack at the cursor, where First is the number of its first leaf
///   visit(visitor, first, role)   shows its leaves, slots and other parameters to host code
template <class N>
concept node = requires {
  typename N::value_type;
  typename N::space;
  N::facts.leaves;
};

template <class N>
inline constexpr int leaves_of = N::facts.leaves;

/// Those that a kernel keeps an offset for.
template <class N>
inline constexpr int offsets_of = N::facts.leaves - N::facts.picks;

// What only some nodes can do. A node claims each with the member that the concept names.

/// It stands for places in memory, which is its first leaf. `locate<First>(cursor, use)` calls `use` with
/// them.
template <class N>
concept addressable = N::is_addressable;

template <class N>
concept writable = N::is_writable;

/// It holds an index array. A constant index adds no leaf, so counting those does not tell.
template <class N>
concept indexed = N::facts.slots > 0;

/// It tests positions against the ends of a source; see bordered.hpp.
template <class N>
concept has_borders = N::facts.borders > 0;

/// It reads the results of a reduction that may not have run yet.
template <class N>
concept holds_reductions = N::facts.reductions > 0;

/// Its statement may run in the kernel that makes some of its leaves; see produced.hpp.
template <class N>
concept holds_produced = N::facts.produced > 0;

/// It reads nothing but the results of reductions, so it has one value wherever they have.
template <class N>
concept only_reductions = holds_reductions<N> && N::facts.reductions == leaves_of<N>;

template <class N>
concept bare_memory = addressable<N> && leaves_of<N> == 1 && !indexed<N>;

/// It is memory under nothing but index arrays.
template <class N>
concept plain_gather = N::only_moves;

/// It names no place twice through its indices: it has none, or the caller has promised.
template <class N>
concept names_places_once = !indexed<N> || N::is_unique;

/// An element may rightly have no place, because its index skips or its mask is false.
template <class N>
concept may_lack_place = N::lacks_places;

/// Such an element reads other than zero.
template <class N>
concept has_fill = N::fills;

/// It is tied targets, and has `write_each<First>(cursor, values, writer)` in place of `locate`.
template <class N>
concept has_several_targets = requires(N target) { target.parts; };

/// It takes its elements from `body`.
template <class N>
concept has_body = requires(N wrapper) { wrapper.body; };

/// It moves `body` by the indices in the tuple `slots`.
template <class N>
concept has_slots = requires(N gather) { gather.slots; };

/// It is one of those slots.
template <class N>
concept has_index = requires(N slot) { slot.index; };

/// It computes its elements from those of the tuple `children`, at the same cursor.
template <class N>
concept has_children = requires(N parent) { parent.children; };

}  // namespace fancy::detail
