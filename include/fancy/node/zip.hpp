// The node that holds several trees side by side, so that one statement has several targets and values.
#pragma once

#include <fancy/base/tuple.hpp>
#include <fancy/node/statement.hpp>

namespace fancy::detail {

template <class... Parts>
struct zip {
  using value_type = tuple<typename Parts::value_type...>;
  using space = common_space<typename Parts::space...>;
  static constexpr tree_facts facts = (Parts::facts + ...);
  static constexpr bool is_addressable = (addressable<Parts> && ...);
  static constexpr bool is_writable = (writable<Parts> && ...);

  template <std::size_t K>
  static constexpr int leaves_before = sum_of_first<K, leaves_of<Parts>...>;

  using part_list = subtrees<Parts...>;

  tuple<Parts...> parts;

  /// A tuple of packs, all loaded before the first is written.
  template <int First, class Cursor>
  FANCY_HD auto load(const Cursor& cursor) const {
    return load_parts<First>(cursor, std::index_sequence_for<Parts...>{});
  }

  template <class Cursor, class... Packs>
  static FANCY_HD tuple<Packs...> applied(const Cursor& /*cursor*/, const Packs&... packs) {
    return {{{packs}...}};
  }

  template <int First, std::size_t K = 0, class Cursor, class Values, class Writer>
  FANCY_HD void write_each(const Cursor& cursor, const Values& values, const Writer& writer) const {
    if constexpr (K < sizeof...(Parts)) {
      constexpr int leaf = First + leaves_before<K>;
      if constexpr (Cursor::mode::holds_results && !Cursor::mode::resolves_indices) {
        const moved_cursor<Cursor, leaf, 0, 1> writing{cursor, cursor.template writing_lanes<leaf>(), {}};
        if (writing.active != 0)
          detail::write_to<leaf>(detail::part<K>(parts), writing, detail::part<K>(values), writer);
      } else {
        detail::write_to<leaf>(detail::part<K>(parts), cursor, detail::part<K>(values), writer);
      }
      write_each<First, K + 1>(cursor, values, writer);
    }
  }

  template <class Visitor>
  void visit(Visitor& visitor, int first, role use) {
    [&]<std::size_t... Ks>(std::index_sequence<Ks...>) {
      (detail::part<Ks>(parts).visit(visitor, first + leaves_before<Ks>, use), ...);
    }(std::index_sequence_for<Parts...>{});
  }

 private:
  template <int First, class Cursor, std::size_t... Ks>
  FANCY_HD auto load_parts(const Cursor& cursor, std::index_sequence<Ks...> /*each*/) const {
    return tuple<pack<typename Parts::value_type, Cursor::width>...>{
        {{detail::part<Ks>(parts).template load<First + leaves_before<Ks>>(cursor)}...}};
  }
};

}  // namespace fancy::detail
