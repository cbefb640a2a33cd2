// What the recipes of all producers share; see exec/producer.hpp.
#pragma once

#include <fancy/exec/producer.hpp>
#include <fancy/plan/reuse.hpp>
#include <fancy/view/deferred.hpp>

namespace fancy::detail {

/// Settles the recipe called `name`, whose producer `make()` gives.
template <purpose Purpose, int Rank, class Executor, class Make>
auto settle_producer(scheduler<Executor>& work, uint64_t name, const Make& make) {
  static_assert(Purpose != purpose::writing,
                "fancy: cannot write to a computed value, and a scan or a reduction is one");
  using producer = just<decltype(make())>;
  producer* source =
      detail::once_by_name(work, name, [&] { return &work.storage.template make<producer>(make()); });
  shape<Rank> extents;
  for (int d = 0; d < Rank; ++d) extents[d] = source->extents[max_rank - Rank + d];
  if constexpr (Purpose == purpose::producing) {
    return detail::make_expression(
        term<produced<producer>, Rank>{{{}, source}, extents, {{0, detail::row_major(extents)}}},
        owners<0>{});
  } else {
    return view<typename producer::result, Rank, typename Executor::space>(
        detail::store_results(work, *source, copy_statement<producer>{}), extents);
  }
}

}  // namespace fancy::detail
