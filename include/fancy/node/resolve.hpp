// Evaluating a tree's indices once, for many cursors that share them.
#pragma once

#include <fancy/node/cursor.hpp>

namespace fancy::detail {

/// Each bind or border adds the distance that it moves its leaves to `resolved`, or notes in `missed` that no
/// one distance will do.
template <class Mode>
struct resolving : Mode {
  static constexpr bool resolves_indices = true;
};

template <class Mode, int Leaves>
struct resolving_cursor : run_cursor<resolving<Mode>, 1, Leaves> {
  typename Mode::offset* resolved;
  bool* missed;
  /// Along the row, for which what was found holds. Only a border ends a piece before the row does.
  mutable uint64_t piece_columns = UINT64_MAX;

  FANCY_HD const resolving_cursor& root() const { return *this; }
};

/// The cursor includes those distances, so each bind passes it straight to its body.
template <class Mode>
struct already_resolved : Mode {
  static constexpr bool indices_are_resolved = true;
  static constexpr bool may_be_missed = true;
};

}  // namespace fancy::detail
