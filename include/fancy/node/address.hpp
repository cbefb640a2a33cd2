// The node that tells where an addressable tree's elements are, without touching them.
#pragma once

#include <fancy/node/protocol.hpp>

namespace fancy::detail {

template <class Target>
struct address {
  using value_type = int64_t;
  using space = typename Target::space;
  static constexpr tree_facts facts{Target::facts.leaves, Target::facts.slots, 0, Target::facts.widest_index};

  Target target;
  const typename Target::value_type* anchor;  // the element whose offset is 0
  int64_t absent;                             // the offset given where an index skips or misses

  template <int First, class Cursor>
  FANCY_HD pack<int64_t, Cursor::width> load(const Cursor& cursor) const {
    pack<int64_t, Cursor::width> result;
    target.template locate<First>(cursor, [&](const auto& where) {
      result = detail::generate<Cursor::width>([&](int lane) -> int64_t {
        return detail::has_lane(where.active, lane) ? where[lane] - anchor : absent;
      });
    });
    return result;
  }

  template <class Visitor>
  void visit(Visitor& visitor, int first, role /*use*/) {
    target.visit(visitor, first, role::addressed);
    visitor.parameter(anchor);
    visitor.parameter(absent);
  }
};

/// The pointer in an addressable tree's memory leaf.
template <class Target>
auto* data_of(const Target& target) {
  if constexpr (has_body<Target>) {
    return detail::data_of(target.body);
  } else {
    return target.data;
  }
}

}  // namespace fancy::detail
