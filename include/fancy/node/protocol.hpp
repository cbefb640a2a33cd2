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

  /// The facts of two trees side by side.
  constexpr tree_facts operator+(const tree_facts& other) const {
    const bool gathers_later = gathered_leaf < 0 && other.gathered_leaf >= 0;
    return {leaves + other.leaves,
            slots + other.slots,
            largest(widest, other.widest),
            largest(widest_index, other.widest_index),
            gathers_later ? leaves + other.gathered_leaf : gathered_leaf,
            gathers_later ? other.gathered_bytes : gathered_bytes,
            indexed_leaves | (leaves < 64 ? other.indexed_leaves << leaves : 0)};
  }
};

/// Besides these, a node has:
///   load<First>(cursor)           its pack at the cursor, where First is the number of its first leaf
///   visit(visitor, first, role)   shows its leaves and slots to host code
/// and, if it is addressable, with its memory as its first leaf:
///   locate<First>(cursor, use)    calls `use` with the places that its lanes stand for
template <class N>
concept node = requires {
  typename N::value_type;
  typename N::space;
  N::facts.leaves;
  N::addressable;
  N::writable;
};

template <class N>
inline constexpr int leaves_of = N::facts.leaves;

/// Whether a tree is a bare memory leaf. A constant index adds no leaf, so counting those does not tell.
template <class N>
inline constexpr bool is_memory = N::addressable && leaves_of<N> == 1 && N::facts.slots == 0;

/// Whether a target has one place for each element, as all but tied ones do.
template <class N>
inline constexpr bool has_one_place = !requires(N target) { target.parts; };

/// Whether a tree is memory under nothing but index arrays.
template <class N>
inline constexpr bool is_plain_gather = requires { requires N::only_moves; };

/// Whether a tree promises that it names no place twice.
template <class N>
inline constexpr bool promises_unique = requires { requires N::unique; };

/// Whether an element of an addressable tree may rightly have no place, and then read other than zero.
template <class N>
inline constexpr bool may_lack_place = requires { requires N::lacks_places; };
template <class N>
inline constexpr bool has_fill = requires { requires N::fills; };

}  // namespace fancy::detail
