// An indexed target whose subscripts have been evaluated into one key each, so that they can be sorted, or
// survive a write to the index itself.
#pragma once

#include <fancy/exec/scratch.hpp>
#include <fancy/node/address.hpp>
#include <fancy/node/bind.hpp>
#include <fancy/plan/overlap.hpp>

namespace fancy::detail {

/// The places `data + key * key_step + tail offset`. A key of `key_count` or more names none.
template <class T, class Space>
struct keyed_places {
  T* data;
  affine<max_rank> tail;  // no step along the axes that the keys vary along
  int64_t key_step;
  int64_t key_count;

  /// The target of shape `extents`, with its keys read from `keys`.
  auto with_keys(const full_term<memory<int64_t, Space>>& keys) const {
    using body = memory<T, Space>;
    using stored = slot<memory<int64_t, Space>, skip_policy, false, 1>;
    const bind<body, stored> node{{data},
                                  detail::tuple_of(stored{keys.node, {}, true, 0, key_count, {key_step}})};
    return detail::assemble(node, keys.extents, full_term<body>{{data}, keys.extents, {tail}}, keys);
  }
};

/// A target's shape with 1 along the axes that no index varies along.
template <class Target>
full_shape heads_of(const full_term<Target>& target) {
  return detail::without_repeats(target.extents, target.maps + 1, target.leaves - 1);
}

/// Keys are offsets: one for each coordinate of the `heads`.
template <class T, class Space>
struct keyed_target {
  scratch<int64_t, Space> keys;
  keyed_places<T, Space> places;
  full_shape extents;

  template <class Executor, class Target>
  FANCY_COLD keyed_target(scheduler<Executor>& work, const full_term<Target>& target, const full_shape& heads)
      : keys(work, heads),
        places{detail::data_of(target.node), target.maps[0], 1, 0},
        extents(target.extents) {
    full_term<Target> first_of_each = target;
    first_of_each.extents = heads;
    number_places(surveyed<Target>(first_of_each));
    detail::add_launch<kernel_set::fallback>(
        work, "read the indices", overwrite{}, keys.term(),
        detail::addresses_of(first_of_each, places.data + places.tail.base, places.key_count));
  }

  auto term() const { return places.with_keys(keys.broadcast(extents)); }

 private:
  FANCY_COLD void number_places(const census& heads) {
    const reach offsets = detail::reach_of(heads, 0);
    places.key_count = heads.is_empty(0) ? 0 : offsets.highest - offsets.lowest + 1;
    places.tail.base = offsets.lowest;
    for (int d = 0; d < max_rank; ++d)
      if (heads.extents[d] > 1) places.tail.step[d] = 0;
  }
};

template <class Executor, class Target>
auto keyed(scheduler<Executor>& work, const full_term<Target>& target, const full_shape& heads) {
  return keyed_target<typename Target::value_type, typename Executor::space>(work, target, heads);
}

}  // namespace fancy::detail
