// The nodes of a factored tree, which evaluates a formula once where the statement has it many times. Its
// kernels have neither code, tests nor offsets for the other uses; see plan/factor.hpp.
#pragma once

#include <fancy/node/fetch.hpp>
#include <fancy/node/twins.hpp>

namespace fancy::detail {

/// It decides which code runs, so fx::jit makes it a constant.
struct code_choice {
  uint32_t value;
};

/// What a kernel has evaluated for the picks of one type.
template <class Pick, class T, int Width, int Count>
struct picked_values {
  const code_choice* reached;  // see `factored`
  int first_leaf;              // of its body
  pack<T, Width> of_choice[Count];

  /// Whether the pick at a leaf takes that choice, or a later one.
  FANCY_HD bool reaches(int leaf, int choice) const {
    const int bit = leaf - first_leaf;
    return (reached[bit / 32 * (Count - 1) + choice - 1].value >> bit % 32 & 1) != 0;
  }
};

/// Stands where a subtree of type `Original` was, and takes one of the `Count` that the tree evaluates. No
/// offset is ever made for its leaf: that only moves where the subtree did, which plans and kernels test.
template <class Original, int Count>
struct pick {
  using value_type = typename Original::value_type;
  using space = typename Original::space;
  static constexpr tree_facts facts = tree_facts{.leaves = 1, .picks = 1}.with_widths_of(Original::facts);

  template <int Width>
  using values = picked_values<pick, value_type, Width, Count>;

  int choice;  // for plans; a kernel tests the bits of `factored`, several with one instruction

  template <int First, class Cursor>
  FANCY_HD pack<value_type, Cursor::width> load(const Cursor& cursor) const {
    if constexpr (std::is_base_of_v<values<Cursor::width>, Cursor>) {
      return chosen<First, Cursor::width>(cursor);
    } else {
      const auto all = load<First>(cursor.parent);
      return detail::generate<Cursor::width>([&](int lane) { return all[lane]; });
    }
  }

  template <class Visitor>
  void visit(Visitor& visitor, int /*first*/, role /*use*/) {
    visitor.parameter(choice);
  }

 private:
  /// Narrow lanes are chosen as words, since each would take a register.
  template <int Leaf, int Width>
  static FANCY_HD pack<value_type, Width> chosen(const values<Width>& picked) {
    const auto& among = picked.of_choice;
    if constexpr (Count > 1 && sizeof(value_type) < 4 && is_power_of_two(sizeof(among[0])) &&
                  !std::is_same_v<value_type, bool>) {
      auto words = detail::words_of(among[0]);
      FANCY_UNROLL
      for (int k = 1; k < Count; ++k) {
        const auto others = detail::words_of(among[k]);
        FANCY_FOR(word, int{sizeof(words) / words.word_bytes}) {
          take(picked.reaches(Leaf, k), others.words[word], words.words[word]);
        };
      }
      return detail::pack_of<value_type, Width>(words);
    } else {
      return detail::generate<Width>([&](int lane) {
        value_type result = among[0][lane];
        FANCY_UNROLL
        for (int k = 1; k < Count; ++k) take(picked.reaches(Leaf, k), among[k][lane], result);
        return result;
      });
    }
  }

  /// By value, or the optimiser would make an array in memory.
  template <class T>
  static FANCY_HD void take(bool is_taken, T other, T& so_far) {
    if (is_taken) so_far = other;
  }
};

template <class Cursor, class Pick>
struct picking_cursor : Cursor, Pick::template values<Cursor::width> {};

template <class Cursor, class Pick>
struct memory_of_twins<picking_cursor<Cursor, Pick>> : memory_of_twins<Cursor> {};

/// Whether a tree can be fetched before its picks have values.
template <class Node, int First, class Cursor>
inline constexpr bool fetches_no_pick = Node::facts.picks == 0 || is_pick<Node>;

template <class Parts, int First, class Cursor>
inline constexpr bool none_fetches_a_pick = false;
template <std::size_t... Ks, class... Parts, int First, class Cursor>
inline constexpr bool none_fetches_a_pick<tuple_parts<std::index_sequence<Ks...>, Parts...>, First, Cursor> =
    (fetches_no_pick<Parts, First + sum_of_first<Ks, leaves_of<Parts>...>, Cursor> && ...);

template <has_several_targets Node, int First, class Cursor>
inline constexpr bool fetches_no_pick<Node, First, Cursor> =
    none_fetches_a_pick<typename Node::part_list, First, Cursor>;
template <has_children Node, int First, class Cursor>
  requires computes_later<Node, First, Cursor>
inline constexpr bool fetches_no_pick<Node, First, Cursor> =
    none_fetches_a_pick<decltype(Node::children), First, Cursor>;

/// Evaluates the first `distinct` of its choices, and then a body whose picks take them. The body's leaves
/// come first.
template <class Pick, class Body, class... Choices>
struct factored {
  using value_type = typename Body::value_type;
  using space = typename Body::space;
  static constexpr tree_facts facts = (Body::facts + ... + Choices::facts).with_widths_of(Body::facts);

  template <int First, class Cursor>
  static constexpr bool may_skip_children = true;

  subtrees<Body, Choices...> children;
  code_choice distinct;
  /// For each 32 leaves of the body, and each choice but the first: the picks that take it, or a later one.
  code_choice reached[storage_for<(leaves_of<Body> + 31) / 32 * (int{sizeof...(Choices)} - 1)>] = {};

  template <int First, class Cursor>
  FANCY_HD auto load(const Cursor& cursor) const {
    picking_cursor<Cursor, Pick> picking{cursor, {reached, First, {}}};
    typename Pick::template values<Cursor::width>& own = picking;
    const Body& body = detail::part<0>(children);
    if constexpr (fetches_body_first<First, decltype(picking)>()) {
      const auto fetched = detail::fetch<First>(body, picking);
      evaluate<First + leaves_of<Body>, 0>(cursor, own.of_choice);
      return detail::computed(body, picking, fetched);
    } else {
      evaluate<First + leaves_of<Body>, 0>(cursor, own.of_choice);
      return body.template load<First>(picking);
    }
  }

  template <class Visitor>
  void visit(Visitor& visitor, int first, role use) {
    [&]<std::size_t... Ks>(std::index_sequence<Ks...>) {
      (detail::part<Ks>(children).visit(
           visitor, first + sum_of_first<Ks, leaves_of<Body>, leaves_of<Choices>...>, use),
       ...);
    }(std::index_sequence_for<Body, Choices...>{});
    visitor.parameter(distinct);
    for (code_choice& word : reached) visitor.parameter(word);
  }

 private:
  /// The few loads of a small body are then in flight while the choices wait for theirs.
  template <int First, class Cursor>
  static constexpr FANCY_HD bool fetches_body_first() {
    if constexpr (offsets_of<Body> <= 4 && !Cursor::mode::holds_results) {
      return fetches_no_pick<Body, First, Cursor>;
    } else {
      return false;
    }
  }

  template <int First, std::size_t K, class Cursor, class T, int Width>
  FANCY_HD void evaluate([[maybe_unused]] const Cursor& cursor, [[maybe_unused]] pack<T, Width>* to) const {
    if constexpr (K < sizeof...(Choices)) {
      // Every bind must resolve its own indices.
      if (K == 0 || Cursor::mode::resolves_indices || K < distinct.value) {
        to[K] = load_choice<First>(detail::part<K + 1>(children), cursor);
      } else {
        to[K] = detail::generate<Width>([](int) { return zero<T>(); });
      }
      evaluate<First + leaves_of<type_at<K, Choices...>>, K + 1>(cursor, to);
    }
  }

  /// One that stays along a run fills every lane, since a pick in an index reads the first even if it is off.
  template <int First, class Choice, class Cursor>
  static FANCY_HD pack<typename Choice::value_type, Cursor::width> load_choice(const Choice& choice,
                                                                               const Cursor& cursor) {
    if constexpr (Cursor::is_run) {
      if (detail::all_stay<First, leaves_of<Choice>>(cursor))
        return detail::in_every_lane<Cursor::width>(
            choice.template load<First>(detail::lead_cursor_of(cursor)));
    }
    return choice.template load<First>(cursor);
  }
};

template <class Pick, class Body, class... Choices, int First>
struct sites_in<factored<Pick, Body, Choices...>, First, false> : sites_in<Body, First, false> {};

}  // namespace fancy::detail
