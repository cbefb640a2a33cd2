// Each kind of statement on random operands, against plain loops.
#pragma once

#include <fancy/masks.hpp>
#include <fancy/reduce.hpp>

#include "subscripts.hpp"
#include "support/ordering.hpp"

namespace fancy::test {

inline int trial_count() { return trial_count(is_jit ? 12 : std::is_same_v<space, device> ? 66 : 100); }

inline constexpr auto every_executor = [](const auto& body) { for_each_executor(body); };
inline constexpr auto every_ordering = [](const auto& body) { for_each_ordering(body); };

/// Runs `trial(scene, extents)` for each seed, and checks that the draws reached the given strategies.
/// The bytes of an index or a mask make no sense as floats, so only other scenes overlap.
template <class T>
void run_trials(int first_seed, void (*trial)(scene&, const shape4&),
                [[maybe_unused]] std::initializer_list<std::string> strategies) {
  std::set<std::string> reached;
  for (int seed = first_seed; seed != first_seed + trial_count(); ++seed) {
    scene at(seed, !std::is_floating_point_v<T>, reached);
    trial(at, draw_shape(at.random, at.large));
  }
#if defined(TESTS_DEVICE) || !defined(_OPENMP)
  reached.insert("threads");  // which this build does not use
#endif
  // Under fx::jit the forced strategies take turns, so the draws may miss one.
  if constexpr (!is_jit) {
    for (const std::string& strategy : strategies) CHECK_MESSAGE(reached.contains(strategy), strategy);
  }
}

template <class T>
std::vector<T> sums_of(std::vector<T> a, const std::vector<T>& b) {
  const T* next = b.data();
  for (T& value : a) value = sum_of(value, *next++);
  return a;
}

/// Some masks hold in long runs, so that whole packs are on or off.
inline drawn_operand<bool> draw_mask(scene& at, const shape4& extents, bytes& flags) {
  const auto mask = at.draw<std::uint8_t>(extents, false);
  const int64s positions = mask.where.positions();
  if (!at.overlapping) {
    const auto run = static_cast<int>(at.random.one_of({1, 3, 50}));
    std::uint8_t* each = mask.in(mask.home->before);
    bool holds = at.random.one_in(2);
    for (const std::int64_t position : positions) each[position] = (holds ^= at.random.one_in(run + 1));
  }
  flags = mask.at(positions);
  return {mask.home, mask.start, mask.where};
}

inline int64s only_where(int64s places, const bytes& flags) {
  const std::uint8_t* flag = flags.data();
  for (std::int64_t& place : places) place = *flag++ != 0 ? place : nowhere;
  return places;
}

template <class T, class From = T>
void copy_trial(scene& at, const shape4& extents) {
  const auto to = at.draw<T>(extents, true);
  const auto from = at.draw<From>(extents, false);
  const auto values = from.values();
  at.check(every_executor, to, to.where.positions(), std::vector<T>(values.begin(), values.end()),
           duplicates::any_wins, [&](auto exec) { fancy::assign(exec, to.writable(), from.readable()); });
}

template <class T>
void update_trial(scene& at, const shape4& extents) {
  const auto to = at.draw<T>(extents, true);
  const auto from = at.draw<T>(extents, false);
  at.check(every_executor, to, to.where.positions(), sums_of(to.values(), from.values()),
           duplicates::any_wins, [&](auto exec) { update(exec, to.writable(), from.readable(), plus{}); });
}

template <class T, class Subscript>
void gather_trial(scene& at, const shape4& extents) {
  const auto to = at.draw<T>(extents, true);
  const Subscript subscript(at, extents, false);
  const auto& table = subscript.sliced.source;
  at.check(every_executor, to, to.where.positions(), table.at(subscript.sliced.places), duplicates::any_wins,
           [&](auto exec) { fancy::assign(exec, to.writable(), subscript.of(table.readable())); });
}

template <class T, class Subscript, bool Ordered = false>
void scatter_trial(scene& at, const shape4& extents) {
  const Subscript subscript(at, extents, true);
  const auto& to = subscript.sliced.source;
  const int64s& places = subscript.sliced.places;
  const auto from = at.draw<T>(extents, false);
  const std::vector<T> values = from.values();
  const auto target = subscript.of(to.writable());
  const auto write = [&](auto exec) { fancy::assign(exec, target, from.readable()); };
  const auto accumulate = [&](auto exec) { add_at(exec, target, from.readable()); };
  if constexpr (Ordered) {
    at.check(every_ordering, to, places, values, duplicates::last_wins, write);
    at.check(every_ordering, to, places, values, duplicates::add_up, accumulate);
  } else {
    at.check(every_executor, to, places, values, duplicates::any_wins, write);
    at.check(every_executor, to, places, values, duplicates::add_up, accumulate);
  }
}

template <class T, class Subscript>
void indexed_update_trial(scene& at, const shape4& extents) {
  const Subscript subscript(at, extents, true);
  const auto& to = subscript.sliced.source;
  const int64s& places = subscript.sliced.places;
  const auto from = at.draw<T>(extents, false);
  at.check(every_executor, to, places, sums_of(to.at(places), from.values()), duplicates::any_wins,
           [&](auto exec) { update(exec, subscript.of(to.writable()), from.readable(), plus{}); });
}

template <class T>
void masked_copy_trial(scene& at, const shape4& extents) {
  const auto to = at.draw<T>(extents, true);
  const auto from = at.draw<T>(extents, false);
  bytes flags;
  const auto mask = draw_mask(at, extents, flags);
  at.check(every_executor, to, only_where(to.where.positions(), flags), from.values(), duplicates::any_wins,
           [&](auto exec) { copy_where(exec, to.writable(), from.readable(), mask.readable()); });
}

template <class T, class Subscript>
void masked_scatter_trial(scene& at, const shape4& extents) {
  const Subscript subscript(at, extents, true);
  if (at.error != "no error") return;  // An index that the mask hides need not be checked.
  const auto& to = subscript.sliced.source;
  bytes flags;
  const auto mask = draw_mask(at, extents, flags);
  at.check(every_executor, to, only_where(subscript.sliced.places, flags), std::vector<T>(flags.size(), 3),
           duplicates::add_up,
           [&](auto exec) { add_at(exec, subscript.of(to.writable())(mask.readable()), 3); });
}

template <class T>
void selection_trial(scene& at, const shape4& extents) {
  const auto from = at.draw<T>(extents, false);
  bytes flags;
  const auto mask = draw_mask(at, extents, flags);
  int64s chosen = only_where(from.where.positions(), flags);
  std::erase(chosen, nowhere);
  const auto to = at.draw<T>({1, 1, 1, chosen.size()}, true);
  at.check(every_executor, to, to.where.positions(), from.at(chosen), duplicates::any_wins,
           [&](auto exec) { fancy::assign(exec, to.writable()(0, 0, 0), from.readable()(mask.readable())); });
}

/// Sums `source`, whose elements are `values`, over any two axes.
template <class T, class Source>
void check_sums(scene& at, const Source& source, const std::vector<T>& values) {
  int axes[] = {0, 1, 2, 3};
  at.random.shuffle(axes, 4);
  const int outer = std::min(axes[2], axes[3]);
  const int inner = std::max(axes[2], axes[3]);
  layout results{source.shape(), {}, 0};
  results.steps[outer] = source.extent(inner);
  results.steps[inner] = 1;
  int64s totals(source.extent(outer) * source.extent(inner));
  const T* next = values.data();
  for (const std::int64_t result : results.positions()) totals[result] += *next++;
  const auto to = at.draw<std::int64_t>({1, 1, source.extent(outer), source.extent(inner)}, true);
  at.check(every_executor, to, to.where.positions(), totals, duplicates::any_wins,
           [&](auto exec) { fancy::assign(exec, to.writable()(0, 0), sum(source, axes[0], axes[1])); });
}

template <class T>
void sum_trial(scene& at, const shape4& extents) {
  const auto from = at.draw<T>(extents, false);
  check_sums(at, from.readable(), from.values());
}

template <class T, class Subscript>
void gathered_sum_trial(scene& at, const shape4& extents) {
  const Subscript subscript(at, extents, false);
  const auto& table = subscript.sliced.source;
  check_sums(at, subscript.of(table.readable()), table.at(subscript.sliced.places));
}

}  // namespace fancy::test
