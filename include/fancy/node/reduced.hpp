// The node that stands for the results of a reduction, in the statement that uses them.
#pragma once

#include <fancy/node/leaves.hpp>
#include <fancy/node/statement.hpp>

namespace fancy::detail {

struct pending_reduction;

/// What a reduction's rows may be, which decides the kernels that it gets.
enum class row_kind : std::uint8_t {
  one,
  many,
  pairs,  // or many of any other kind; see kernel/pair_kernel.hpp
};

/// Stands where a statement has its writer.
template <class Reducer, row_kind Rows>
struct reduce_with {
  static constexpr row_kind rows = Rows;

  Reducer reducer;
};

/// A reduction as a tree. It has the operand's shape, and the offset of its first leaf is the row-major
/// number of the result that an element belongs to.
template <class Reducer, row_kind Rows, class Operand, class Space>
using stage = statement<reduce_with<Reducer, Rows>, memory<typename Reducer::result, Space>, Operand>;

template <class Tree>
concept is_stage = requires(Tree root) { root.writer.reducer; };

template <class Stage>
using reducer_of = just<decltype(Stage::writer_type::reducer)>;

/// One leaf, whose offset is a result's number. A kernel that runs the stage itself holds the results in
/// registers. Any other finds them in scratch, where an earlier step has stored them.
template <class Stage>
struct reduced {
  using stored = typename Stage::target_type;
  using value_type = typename stored::value_type;
  using space = typename stored::space;
  static constexpr tree_facts facts{.leaves = 1, .widest = sizeof(value_type), .reductions = 1};

  stored scratch;
  pending_reduction* source;

  template <int First, class Cursor>
  FANCY_HD pack<value_type, Cursor::width> load(const Cursor& cursor) const {
    if constexpr (Cursor::mode::holds_results) {
      if (cursor.root().template holds<First>())
        return cursor.root().template held<Stage, First, Cursor::width>();
    }
    return scratch.template load<First>(cursor);
  }

  template <class Visitor>
  void visit(Visitor& visitor, int first, role use) {
    scratch.visit(visitor, first, use);
    visitor.reduction(source, first);
  }
};

}  // namespace fancy::detail
