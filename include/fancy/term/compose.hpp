// The terms of the nodes that wrap targets.
#pragma once

#include <fancy/node/address.hpp>
#include <fancy/node/guard.hpp>
#include <fancy/node/statement.hpp>
#include <fancy/node/zip.hpp>
#include <fancy/term/term.hpp>

namespace fancy::detail {

template <class Target, int Rank>
term<address<Target>, Rank> addresses_of(const term<Target, Rank>& target,
                                         const typename Target::value_type* anchor, int64_t absent) {
  return detail::assemble(address<Target>{target.node, anchor, absent}, target.extents, target);
}

template <class Body, class Condition, int Rank, int ConditionRank>
term<guard<Body, Condition>, Rank> guarded(const term<Body, Rank>& target,
                                           const term<Condition, ConditionRank>& condition) {
  return detail::assemble(guard<Body, Condition>{target.node, condition.node}, target.extents, target,
                          condition.broadcast(target.extents));
}

template <class First, class... Rest>
auto zipped(const full_term<First>& first, const full_term<Rest>&... rest) {
  return detail::assemble(zip<First, Rest...>{detail::tuple_of(first.node, rest.node...)}, first.extents,
                          first, rest...);
}

template <class Writer, class Target, class Value>
auto make_statement(const Writer& writer, const full_term<Target>& target, const full_term<Value>& value) {
  return detail::assemble(statement<Writer, Target, Value>{writer, target.node, value.node}, target.extents,
                          target, value);
}

}  // namespace fancy::detail
