// concatenate and stack of parts that are in a container or in braces.
#pragma once

#include <vector>

#include <fancy/node/part_reader.hpp>
#include <fancy/op/join.hpp>
#include <fancy/plan/reuse.hpp>
#include <fancy/view/view_of.hpp>

namespace fancy {
namespace detail {

template <class Parts>
concept operand_container = !operand<Parts> && operand<content_of<Parts>>;

template <class T, int Rank, class Space>
struct joined_parts {
  using function = part_reader<T, Rank, Space>;
  using part = typename function::part;

  int along;
  shape<Rank> first = {}, extents = {};
  std::vector<part> table = {};
  std::vector<owner> arrays = {};
  uint64_t name = detail::new_name();

  template <class Part>
  void add(const char* operation, const Part& source, bool is_first) {
    const shape<Rank> own = source.shape();
    const int64_t start = extents[along];
    if (is_first) extents = first = own;
    detail::require_joinable(operation, first, own, along);
    extents[along] = start + own[along];
    detail::checked_shape(operation, extents);
    if (source.size() == 0) return;
    part& added = table.emplace_back(part{source.data(), start, extents[along], {}});
    for (int k = 0; k < Rank; ++k) added.step[k] = source.stride(axis_at(k));
    const auto owning = detail::lower(source);
    arrays.insert(arrays.end(), access::arrays(owning).begin(), access::arrays(owning).end());
  }

  template <purpose Purpose, class Executor>
  auto settle(scheduler<Executor>& work) const {
    static_assert(Purpose != purpose::writing, "fancy: cannot write to a computed value, and a join is one");
    const function read = detail::once_by_name(work, name, [&] { return reader(work); });
    return [&]<int... Ks>(std::integer_sequence<int, Ks...>) {
      return fancy::map(read, detail::ramp_along(axis_at(Ks), extents)...);
    }(std::make_integer_sequence<int, Rank>{});
  }

 private:
  int axis_at(int k) const { return k == 0 ? along : k - (k <= along ? 1 : 0); }

  template <class Executor>
  function reader(scheduler<Executor>& work) const {
    const auto count = static_cast<int64_t>(table.size());
    function read{{&work.unseen}, {}, count, count == extents[along], nullptr, {}};
    work.keep(arrays.data(), arrays.data() + arrays.size());
    for (const part& each : table) note_reach(work, each);
    if (count <= function::most_held) {
      for (int64_t k = 0; k < count; ++k) read.held[k] = table[k];
    } else {
      read.stored = stored_table(work);
    }
    return read;
  }

  void note_reach(schedule& work, const part& each) const {
    reach offsets{0, 0};
    for (int k = 0; k < Rank; ++k)
      (each.step[k] < 0 ? offsets.lowest : offsets.highest) +=
          each.step[k] * ((k == 0 ? each.stop - each.start : extents[axis_at(k)]) - 1);
    const auto address = reinterpret_cast<std::uintptr_t>(each.data);
    work.unseen = &work.storage.make<unseen_read>(unseen_read{address, offsets.lowest * int64_t{sizeof(T)},
                                                              (offsets.highest + 1) * int64_t{sizeof(T)} - 1,
                                                              work.unseen});
  }

  template <class Executor>
  const part* stored_table(scheduler<Executor>& work) const {
    const std::size_t bytes = table.size() * sizeof(part);
    const owner on_host(new host_buffer(bytes));
    ::memcpy(on_host.data<void>(), table.data(), bytes);
    if constexpr (std::is_same_v<Space, host>) {
      return work.storage.template make<owner>(on_host).template data<part>();
    } else {
      const array<part, 1, device> on_device(work.exec, table.size());
      work.begin_operation(nullptr, extents, access::arrays(on_device));
      work.add({.purpose = "list the parts", .method = "copy", .kind = step_kind::copy},
               [=](const running<Executor>& now) {
                 backend<Executor>::copy_to_device(now.exec, on_device.data(), on_host, bytes,
                                                   "a graph cannot hold a join of more than 64 parts");
               });
      return on_device.data();
    }
  }
};

/// A few parts whose number is in the type are joined as separate arguments are, so they may be lazy.
template <bool Stacks, class Parts>
auto join_all(axis along, const Parts& parts) {
  using E = content_of<Parts>;
  if constexpr (fixed_length<Parts> > 0 && (fixed_length<Parts> <= 8 || !own_view<E>)) {
    return [&]<std::size_t... Ks>(std::index_sequence<Ks...>) {
      if constexpr (Stacks) {
        return fancy::stack(along, parts[Ks]...);
      } else {
        return fancy::concatenate(along, parts[Ks]...);
      }
    }(std::make_index_sequence<fixed_length<Parts>>{});
  } else if constexpr (!own_view<E> || E::rank + Stacks == 0) {
    static_assert(own_view<E>, "fancy: the parts in a container must be views or arrays; fx::eval makes one");
    static_assert(E::rank > 0 || !own_view<E>, "fancy: concatenate needs operands of one rank, at least 1");
    return after_an_error<value_of<E>, E::rank + Stacks, space_of<E>>();
  } else {
    const char* operation = Stacks ? "stack" : "concatenate";
    using recipe = joined_parts<value_of<E>, E::rank + Stacks, space_of<E>>;
    recipe all{detail::checked_axis(operation, along.value, E::rank + Stacks)};
    bool is_first = true;
    for (const E& each : parts) {
      if constexpr (Stacks) {
        all.add(operation, fancy::expand_dims(each, all.along), std::exchange(is_first, false));
      } else {
        all.add(operation, each, std::exchange(is_first, false));
      }
    }
    if (is_first) detail::throw_shape_error(operation, "there must be at least one part");
    return deferred<recipe, value_of<E>, E::rank + Stacks, space_of<E>>(all);
  }
}

}  // namespace detail

/// `name([axis{a},] parts)`, and NumPy's `name(parts, a)`.
#define FANCY_DEFINE_JOIN_OF(name, stacks, parameter, ...)        \
  template <__VA_ARGS__>                                          \
  auto name(axis along, parameter) {                              \
    return detail::join_all<stacks>(along, parts);                \
  }                                                               \
  template <__VA_ARGS__, class Axis = int>                        \
    requires(detail::integer<Axis> || std::is_same_v<Axis, axis>) \
  auto name(parameter, Axis along = 0) {                          \
    return detail::join_all<stacks>(axis{along}, parts);          \
  }
#define FANCY_DEFINE_JOIN(name, stacks)                                                   \
  FANCY_DEFINE_JOIN_OF(name, stacks, const Parts& parts, detail::operand_container Parts) \
  FANCY_DEFINE_JOIN_OF(name, stacks, const E(&parts)[Count], detail::operand E, std::size_t Count)

FANCY_DEFINE_JOIN(concatenate, false)
FANCY_DEFINE_JOIN(concat, false)
FANCY_DEFINE_JOIN(stack, true)

#undef FANCY_DEFINE_JOIN
#undef FANCY_DEFINE_JOIN_OF

}  // namespace fancy
