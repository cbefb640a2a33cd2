// The types of the reductions under a tree, each once, and after those that it reads.
#pragma once

#include <fancy/kernel/looped.hpp>
#include <fancy/kernel/reduction_kernel.hpp>
#include <fancy/node/bind.hpp>
#include <fancy/node/bordered.hpp>

namespace fancy::detail {

/// The stage of each of a tree's own leaves that has one.
template <class Node>
struct stages_read : std::type_identity<type_list<>> {};
template <template <class...> class Node, class... Parts>
  requires holds_reductions<Node<Parts...>>
struct stages_read<Node<Parts...>>
    : std::type_identity<decltype((type_list<>{} + ... + typename stages_read<Parts>::type{}))> {};
template <class Index, class Policy, bool Unique, int BodyLeaves>
struct stages_read<slot<Index, Policy, Unique, BodyLeaves>> : stages_read<Index> {};
template <class Body, int Count, bool Corrects>
struct stages_read<bordered<Body, Count, Corrects>> : stages_read<Body> {};
template <class Stage>
struct stages_read<reduced<Stage>> : std::type_identity<type_list<Stage>> {};

template <class Stage>
struct stages_read<looped<Stage>> : std::type_identity<type_list<Stage>> {};

/// `List`, with room for `Most` reductions of type `Stage`.
template <class List, class Stage, int Most>
struct with_room;
template <class... Stages, int... Mosts, class Stage, int Most>
struct with_room<type_list<stage_room<Stages, Mosts>...>, Stage, Most> {
  using type = std::conditional_t<
      (std::is_same_v<Stages, Stage> || ...),
      type_list<stage_room<Stages, std::is_same_v<Stages, Stage> ? detail::largest(Mosts, Most) : Mosts>...>,
      type_list<stage_room<Stages, Mosts>..., stage_room<Stage, Most>>>;
};

/// Types cannot tell a reduction that is read twice from two, as in `sum(a * a) * sum(b * b)`. So there is
/// room for as many as one tree reads, up to this; further ones get launches of their own.
inline constexpr int most_instances = 3;

template <class List, class Read, class Left = Read>
struct with_stages : std::type_identity<List> {};
template <class List, class... Read, class Stage, class... Left>
struct with_stages<List, type_list<Read...>, type_list<Stage, Left...>>
    : with_stages<
          typename with_room<typename with_stages<List, typename stages_read<Stage>::type>::type, Stage,
                             detail::min_of((int{std::is_same_v<Read, Stage>} + ...), most_instances)>::type,
          type_list<Read...>, type_list<Left...>> {};

/// A list of stage_room.
template <class Statement>
using stages_under = typename with_stages<type_list<>, typename stages_read<Statement>::type>::type;

}  // namespace fancy::detail
