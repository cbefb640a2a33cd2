// One rank's part of an embedding table that is split by rows. Every rank sees all of the ids.
#pragma once

#include <algorithm>
#include <cstdint>
#include <fancy/core.hpp>

namespace sharded_embedding {

namespace fx = fancy;

/// The rows from `first` to `first + rows`. The last ranks may have fewer than the others, or none.
struct shard {
  std::int64_t first;
  std::int64_t rows;

  shard(std::int64_t vocabulary, int ranks, int rank)
      : first(std::min(vocabulary, rank * fx::ceil_div(vocabulary, ranks))),
        rows(std::min(vocabulary - first, fx::ceil_div(vocabulary, ranks))) {}

  // [statements]
  /// Rows that other ranks hold read as zero, so the sum of `out` over the ranks is table[ids].
  void look_up(auto exec, const auto& out, const auto& my_rows, const auto& ids) const {
    fx::assign(exec, out, my_rows(fx::or_skip(ids - first)));
  }

  /// Updates of other ranks' rows are dropped, so the gradient needs no communication.
  void add_gradient(auto exec, const auto& my_gradient, const auto& ids, const auto& upstream) const {
    fx::add_at(exec, my_gradient(fx::or_skip(ids - first)), upstream);
  }
  // [/statements]
};

}  // namespace sharded_embedding
