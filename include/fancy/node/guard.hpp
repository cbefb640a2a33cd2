// The node behind masked writes: a target whose lanes take part only where a condition holds.
#pragma once

#include <fancy/base/cpu_features.hpp>
#include <fancy/base/warp.hpp>
#include <fancy/node/leaves.hpp>

namespace fancy::detail {

/// The body's leaves come first, then the condition's.
template <class Body, class Condition>
struct guard {
  using value_type = typename Body::value_type;
  using space = common_space<typename Body::space, typename Condition::space>;
  static constexpr tree_facts facts = Body::facts + Condition::facts;
  static constexpr bool is_addressable = addressable<Body>;
  static constexpr bool is_writable = writable<Body>;
  static constexpr bool is_unique = names_places_once<Body>;
  static constexpr bool lacks_places = true;

  Body body;
  Condition condition;

  /// Only `x op= v` reads a guard, and its write drops the other lanes; reading them too keeps vector loads.
  template <int First, class Cursor>
  FANCY_HD auto load(const Cursor& cursor) const {
    return body.template load<First>(cursor);
  }

  template <int First, class Cursor, class Use>
  FANCY_HD void locate(const Cursor& cursor, const Use& use) const {
    const lane_mask active = detail::nonzero_lanes(condition.template load<First + leaves_of<Body>>(cursor));
    if constexpr (Cursor::mode::on_device && !Cursor::is_run && bare_memory<Body> &&
                  sizeof(value_type) <= 2) {
      // L2 must fetch a sector that a warp writes in part, and does so sooner on request. One look stands for
      // all the lanes.
      const auto where = detail::places_at<First>(body.data, cursor);
      if (anyone_in_warp(has_lane(active, 0)) && anyone_in_warp(!has_lane(active, 0)))
        detail::for_lanes<Cursor::width>(cursor.active & active,
                                         [&](int lane) { detail::ask_for(where[lane]); });
    }
    body.template locate<First>(moved_cursor<Cursor, First, 0, 1>{cursor, cursor.active & active, {}}, use);
  }

  template <class Visitor>
  void visit(Visitor& visitor, int first, role use) {
    body.visit(visitor, first, use);
    condition.visit(visitor, first + leaves_of<Body>, role::index);
  }
};

}  // namespace fancy::detail
