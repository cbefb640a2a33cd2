// The nodes with which a statement runs inside the kernel of a scan or of a reduction by segment.
#pragma once

#include <fancy/node/leaves.hpp>
#include <fancy/node/statement.hpp>

namespace fancy::detail {

/// A cursor with the results that its kernel has just made.
template <class Cursor, class T>
struct holding_cursor : Cursor {
  pack<T, Cursor::width> just_made;
};

/// All that a kernel knows of a producer.
template <class Result, class Space>
struct results_of {
  using result = Result;
  using space = Space;
};

/// The results of a producer: see exec/producer.hpp. Only functions lie between it and its statement.
template <class Producer>
struct produced {
  using value_type = typename Producer::result;
  using space = typename Producer::space;
  static constexpr tree_facts facts{.leaves = 1, .widest = sizeof(value_type), .produced = 1};

  /// Null where the producer's own kernel holds the results.
  memory<value_type, space> stored;
  Producer* source;

  template <int First, class Cursor>
  FANCY_HD pack<value_type, Cursor::width> load(const Cursor& cursor) const {
    if constexpr (requires { cursor.just_made; }) {
      if (stored.data == nullptr) return cursor.just_made;
    }
    return stored.template load<First>(cursor);
  }

  template <class Visitor>
  void visit(Visitor& visitor, int first, role use) {
    stored.visit(visitor, first, stored.data == nullptr ? role::addressed : use);
    visitor.parameter(source);
  }
};

/// What a producer's kernel does with its results. Where the statement cannot run there, the same kernel
/// stores them, so that no second one is compiled.
template <class Statement, class Results>
struct epilogue {
  static constexpr tree_facts facts = Statement::facts + Results::facts;
  /// Such a statement stores them itself.
  static constexpr bool is_copy =
      std::is_same_v<Statement, statement<overwrite, decltype(Results::stored), Results>>;

  Statement then;
  Results instead;

  template <class Cursor, class T>
  FANCY_HD void run(const Cursor& cursor, const pack<T, Cursor::width>& results) const {
    if constexpr (is_copy) {
      then.write(cursor, results);
    } else if (instead.stored.data != nullptr) {
      detail::write_to<leaves_of<Statement>>(instead.stored, cursor, results, overwrite{});
    } else {
      then.run(holding_cursor<Cursor, T>{cursor, results});
    }
  }

  template <class Visitor>
  void visit(Visitor& visitor, int first, role use) {
    then.visit(visitor, first, use);
    instead.visit(visitor, first + leaves_of<Statement>, use);
  }
};

}  // namespace fancy::detail
