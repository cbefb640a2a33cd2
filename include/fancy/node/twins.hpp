// Evaluating a subtree once where a statement has it several times.
//
// Types tell which subtrees may be equal, and the host finds which are (plan/twins.hpp). A kernel keeps the
// values of the first few subtrees of each such type, and a later one may take any of those.
#pragma once

#include <fancy/base/invoke.hpp>
#include <fancy/base/tuple.hpp>
#include <fancy/node/protocol.hpp>

namespace fancy::detail {

/// A statement's `twins` has two bits for each site: 0, or one more than the place of its twin.
inline constexpr int most_sites = 32, most_kept_sites = 3;

/// A subtree that is evaluated at the statement's own cursor, and costs more than the test for its twin.
template <class Node, int First, bool InIndex>
struct site {};

/// The test for a twin keeps a bind from loading all its indices at once, so an index must cost more. So must
/// a condition, which would be kept as bytes.
template <class Node, bool InIndex>
concept may_hold_sites = leaves_of<Node> > 0 && !only_reductions<Node> &&
                         leaves_of<Node> + Node::facts.work + 3 * Node::facts.slots >=
                             (InIndex || std::is_same_v<typename Node::value_type, bool> ? 6 : 4);

/// `Node`'s sites, in the order of their evaluation.
template <class Node, int First, bool InIndex>
struct sites_in : std::type_identity<type_list<>> {};

template <int First, bool InIndex, class Parts>
struct sites_among;
template <int First, bool InIndex, std::size_t... Ks, class... Parts>
struct sites_among<First, InIndex, tuple_parts<std::index_sequence<Ks...>, Parts...>>
    : std::type_identity<decltype((
          type_list<>{} + ... +
          typename sites_in<Parts, First + sum_of_first<Ks, leaves_of<Parts>...>, InIndex>::type{}))> {};

template <class Function, class Children, int First, bool InIndex>
struct sites_below : sites_among<First, InIndex, Children> {};

/// Two factors of one type are most likely a square's.
template <class T, has_children Factor, int First>
  requires may_hold_sites<Factor, false> && (offsets_of<Factor> > 0)
struct sites_below<in_type<multiplies, T>, tuple_parts<std::index_sequence<0, 1>, Factor, Factor>, First,
                   false> {
  template <int Own>
  using of_factor = decltype(type_list<site<Factor, Own, false>>{} +
                             typename sites_below<decltype(Factor::function), decltype(Factor::children), Own,
                                                  false>::type{});
  using type = decltype(of_factor<First>{} + of_factor<First + leaves_of<Factor>>{});
};

/// Other cheap operations over a site are done again: they seldom repeat, and each site takes registers.
template <has_children Node, int First, bool InIndex>
  requires may_hold_sites<Node, InIndex>
struct sites_in<Node, First, InIndex> {
  using below =
      typename sites_below<decltype(Node::function), decltype(Node::children), First, InIndex>::type;
  using type = std::conditional_t<(std::is_same_v<below, type_list<>> && offsets_of<Node> > 0) ||
                                      costly<decltype(Node::function)>,
                                  decltype(type_list<site<Node, First, InIndex>>{} + below{}), below>;
};

/// A body is evaluated at a cursor of its own.
template <has_slots Node, int First, bool InIndex>
struct sites_in<Node, First, InIndex>
    : std::type_identity<decltype(type_list<site<Node, First, InIndex>>{} +
                                  typename sites_among<First + leaves_of<decltype(Node::body)>, true,
                                                       decltype(Node::slots)>::type{})> {};

template <has_index Slot, int First>
struct sites_in<Slot, First, true> : sites_in<typename Slot::index_type, First, true> {};

template <has_several_targets Node, int First>
struct sites_in<Node, First, false> : sites_among<First, false, typename Node::part_list> {};

/// What is known of a site from the types. Its kind is the number of the first site that is like it.
struct site_facts {
  int number = -1;  // or -1, if no other is like it
  int kind = -1;
  int place = 0;  // among those of its kind
  int kept = 0;   // how many of those are kept
  bool in_index = false;
};

template <class Sites>
struct site_table;

template <class... Nodes, int... Firsts, bool... InIndex>
struct site_table<type_list<site<Nodes, Firsts, InIndex>...>> {
  template <class Node>
  static constexpr FANCY_HD site_facts find(int first) {
    constexpr int count = detail::min_of<int>(sizeof...(Nodes), most_sites);
    const bool has_type[] = {std::is_same_v<Node, Nodes>..., false};
    const bool in_index[] = {InIndex..., false};
    const int firsts[] = {Firsts..., 0};
    int number = 0;
    while (number < count && !(has_type[number] && firsts[number] == first)) ++number;
    int kind = -1, alike = 0, place = 0;
    for (int k = count - 1; k >= 0 && number < count; --k) {
      if (!has_type[k] || in_index[k] != in_index[number]) continue;
      kind = k;
      ++alike;
      place += k < number ? 1 : 0;
    }
    const int kept = alike > 4 ? most_kept_sites : detail::min_of(alike - 1, 2);
    return alike > 1 ? site_facts{number, kind, place, kept, in_index[number]} : site_facts{};
  }

  static constexpr int kinds = detail::largest((find<Nodes>(Firsts).kind + 1)...);
  static constexpr int widest =
      detail::largest((find<Nodes>(Firsts).kind >= 0 ? sizeof(typename Nodes::value_type) : 0)...);
};

template <class Value, int First>
using sites_of = site_table<typename sites_in<Value, First, false>::type>;

/// Bytes that hold a pack of any type. The optimiser puts those that are used in registers.
template <std::size_t Bytes>
struct kept_bytes {
  alignas(8) unsigned char bytes[Bytes];

  template <class Pack>
  FANCY_HD void keep(const Pack& values) {
    static_assert(sizeof(Pack) <= Bytes);
    ::memcpy(bytes, static_cast<const void*>(&values), sizeof(Pack));
  }

  template <class Pack>
  FANCY_HD Pack as() const {
    Pack values;
    ::memcpy(static_cast<void*>(&values), bytes, sizeof(Pack));
    return values;
  }
};

template <class Cursor, class Sites>
struct remembering_cursor : Cursor {
  uint64_t twins;
  kept_bytes<Sites::widest * Cursor::width> (&kept)[Sites::kinds][most_kept_sites];
};

template <class Cursor>
struct memory_of_twins {
  template <class Node, int First>
  static constexpr bool covers = false;
};

template <class Cursor, class Sites>
struct memory_of_twins<remembering_cursor<Cursor, Sites>> {
  using sites = Sites;
  static constexpr bool is_run = Cursor::is_run;
  static constexpr int width = Cursor::width;

  /// Where only the plan knows whether a run has one index or many, its indices are not kept. Nor is a
  /// subtree that is little more than a load once its indices and borders are resolved.
  template <class Node, int First>
  static constexpr bool covers =
      Sites::template find<Node>(First).number >= 0 &&
      !(Cursor::mode::indices_are_resolved &&
        (plain_gather<Node> || leaves_of<Node> - Node::facts.borders + Node::facts.work < 4)) &&
      !(Sites::template find<Node>(First).in_index && is_run && !Cursor::mode::uniform_indices);

  static FANCY_HD const auto& at(const remembering_cursor<Cursor, Sites>& cursor) { return cursor; }
};

template <class Parent>
struct memory_of_twins<lead_cursor<Parent>> : memory_of_twins<Parent> {
  static FANCY_HD const auto& at(const lead_cursor<Parent>& cursor) {
    return memory_of_twins<Parent>::at(cursor.parent);
  }
};

template <class Node, int First, class Cursor>
concept may_have_twin = memory_of_twins<Cursor>::template covers<Node, First>;

/// `node.load<First>(cursor)`, unless an equal subtree has been evaluated. One lane may stand for a run here
/// or there, but only where the first lane of the run is on.
template <int First, class Node, class Cursor>
FANCY_HD pack<typename Node::value_type, Cursor::width> load_or_recall(const Node& node,
                                                                       const Cursor& cursor) {
  using memory = memory_of_twins<Cursor>;
  constexpr site_facts own = memory::sites::template find<Node>(First);
  constexpr int lanes = own.in_index && memory::is_run ? 1 : memory::width;
  using T = typename Node::value_type;
  // Narrow lanes are kept and chosen among as words. One by one, each would take a register.
  constexpr bool as_words =
      Cursor::mode::on_device && memory::is_run && sizeof(T) < 4 && sizeof(T) * lanes >= 4;
  constexpr bool chooses_words = as_words && Cursor::width == lanes;
  const auto& root = memory::at(cursor);
  auto& kept = root.kept[own.kind];
  const uint32_t twin = own.place == 0 ? 0 : root.twins >> 2 * own.number & 3;
  const auto as_choice = [](const pack<T, Cursor::width>& values) {
    if constexpr (chooses_words) {
      return detail::words_of(values);
    } else {
      return values;
    }
  };
  const auto recalled = [&](int place) {
    const auto earlier = kept[place].template as<pack<T, lanes>>();
    return as_choice(detail::generate<Cursor::width>([&](int lane) { return earlier[lane]; }));
  };
  // A computed kind's first value has arrived already, and is the usual twin.
  constexpr bool tries_first = own.place > (Cursor::mode::holds_results ? 0 : 1) && !has_slots<Node>;
  auto choice = as_choice(detail::generate<Cursor::width>([](int) { return zero<T>(); }));
  if (tries_first && twin == 1) {
    choice = recalled(0);
  } else {
    if (twin == 0 || (tries_first && own.place == 1))
      choice = as_choice(node.template load<First, true>(cursor));
    // Chosen afterwards. A copy made before the test would wait for the twin's load, and hold up this one's.
    const auto place = static_cast<int>(detail::made_afresh(twin)) - 1;
    FANCY_UNROLL
    for (int k = tries_first ? 1 : 0; k < detail::min_of(own.place, own.kept); ++k)
      if (place == k) choice = recalled(k);
  }
  pack<T, Cursor::width> result;
  ::memcpy(static_cast<void*>(&result), &choice, sizeof(result));
  if constexpr (own.place < own.kept) {
    const auto all = detail::generate<lanes>([&](int lane) { return result[Cursor::width == 1 ? 0 : lane]; });
    if constexpr (as_words) {
      kept[own.place].keep(detail::words_of(all));
    } else {
      kept[own.place].keep(all);
    }
  }
  return result;
}

}  // namespace fancy::detail
