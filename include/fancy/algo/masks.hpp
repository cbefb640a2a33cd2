// Everything that a mask selects by position: reading `x(mask)`, writing it from an array, nonzero and
// compact.
#pragma once

#include <array>

#include <fancy/algo/mask_positions.hpp>
#include <fancy/exec/reduction.hpp>
#include <fancy/kernel/reducers.hpp>
#include <fancy/op/generators.hpp>
#include <fancy/op/operators.hpp>
#include <fancy/op/reshape.hpp>
#include <fancy/plan/reuse.hpp>
#include <fancy/view/masked.hpp>

namespace fancy {
namespace detail {

/// A mask with its number of true elements. That decides a shape, so even fx::explain counts it.
template <class Mask>
struct counted {
  Mask mask;
  int64_t count;
};

/// `ForPositions` counts it in the way that gives those too.
template <bool ForPositions = false, class Executor, class Mask>
auto count_mask(scheduler<Executor>& work, const Mask& unsettled) {
  const auto its_steps = work.from_here();
  const auto mask = detail::lower(detail::settle(work, unsettled));
  const auto flags = detail::at_own_full_rank(mask);
  const int64_t count = detail::once_by_value(work, flags, nonzero_counter{}, 0, [&] {
    int64_t read = 0;
    if constexpr (ForPositions && runs_on_device<Executor>) {
      const packed_mask words = detail::packed(work, mask);
      if (words.word_count == 0) return read;
      work.add_read(&read, words.ends + words.word_count - 1, sizeof(read));
    } else {
      work.begin_operation("count", mask.shape(), access::arrays(mask));
      const auto total =
          detail::pending_results<0>(work, detail::at_full_rank(shape<0>{}), flags, nonzero_counter{});
      work.add_read(&read, detail::stored_results(work, total, "count the mask, and wait"), sizeof(read));
    }
    work.run_now(its_steps);
    return read;
  });
  return counted<std::remove_const_t<decltype(mask)>>{mask, count};
}

template <class Executor, class Mask>
view<int64_t, 1, typename Executor::space> listed_positions(scheduler<Executor>& work,
                                                            const counted<Mask>& by);

/// Puts the values, of the mask's shape, that it selects in what `allocate(shape)` gives.
template <class Executor, class Values, class Mask, class Allocate>
auto selected(scheduler<Executor>& work, const Values& values, const counted<Mask>& by,
              const Allocate& allocate) {
  const auto result = allocate(shape{by.count});
  work.begin_operation("select", values.shape(), access::arrays(values), access::arrays(by.mask),
                       access::arrays(detail::lower(result)));
  if (by.count == 0) {
    work.hold(detail::at_own_full_rank(values));  // a null pointer is still refused
  } else if constexpr (compiles_late<machine_of<Executor>>) {
    // CUB's selection would need nvcc.
    detail::add_fill<kernel_set::one_axis>(
        work, "select", result, fancy::ravel(values)(fancy::unchecked(detail::listed_positions(work, by))));
  } else {
    detail::add_selection<Mask::rank>(
        work, detail::at_own_full_rank(values), detail::at_own_full_rank(by.mask),
        selection_outputs<value_of<Values>, int64_t>{{result.data(), by.count}, {}});
  }
  return result;
}

/// The same in scratch, unless an equal selection is there already.
template <class Executor, class Values, class Mask>
auto selected(scheduler<Executor>& work, const Values& values, const counted<Mask>& by) {
  const auto both = detail::zipped(detail::at_own_full_rank(values), detail::at_own_full_rank(by.mask));
  return detail::once_by_value(work, both, by.count, 0, [&] {
    return detail::selected(work, values, by, [&](shape<1> length) {
      return detail::scratch_view<value_of<Values>>(work, length);
    });
  });
}

/// The row-major positions of a mask's true elements, in scratch if there is no `allocate`.
template <class Executor, class Mask, class... Allocate>
auto true_positions(scheduler<Executor>& work, const counted<Mask>& by, const Allocate&... allocate) {
  if constexpr (!runs_on_device<Executor>) {
    return detail::selected(work, fancy::linear_index(by.mask.shape()), by, allocate...);
  } else if constexpr (sizeof...(Allocate) == 0) {
    return detail::once_by_value(work, detail::at_own_full_rank(by.mask), by.count, 0, [&] {
      return detail::true_positions(
          work, by, [&](shape<1> length) { return detail::scratch_view<int64_t>(work, length); });
    });
  } else {
    const auto result = (allocate(shape{by.count}), ...);
    const packed_mask words = detail::packed(work, by.mask);
    work.begin_operation("select", by.mask.shape(), access::arrays(detail::lower(result)));
    detail::add_listing(work, words, result.data(), by.count);
    return result;
  }
}

template <class Executor, class Mask>
view<int64_t, 1, typename Executor::space> listed_positions(scheduler<Executor>& work,
                                                            const counted<Mask>& by) {
  return detail::true_positions(work, by);
}

/// The coordinates of a mask's true elements, as one lazy index for each axis over one array of positions.
template <class Executor, class Mask>
auto true_coordinates(scheduler<Executor>& work, const counted<Mask>& by) {
  const shape<Mask::rank> extents = by.mask.shape();
  const auto positions = detail::true_positions(work, by);
  if constexpr (Mask::rank == 1) {
    return detail::tuple_of(positions);
  } else {
    return detail::items_from<Mask::rank>(
        [&](int d) { return fancy::map(digit_of(detail::row_major(extents)[d], extents[d]), positions); });
  }
}

template <executor Executor>
struct mask_reads<Executor> {
  template <purpose Purpose, class E, class... Items>
  static auto settle(scheduler<Executor>& work, const masked<E, Items...>& recipe) {
    using subscript = masked<E, Items...>;
    if constexpr (Purpose == purpose::reading && subscript::is_lone_mask) {
      return evaluate(work, recipe);
    } else {
      const auto source = detail::lower(detail::settle<Purpose>(work, recipe.source));
      return [&]<std::size_t... Ks>(std::index_sequence<Ks...>) {
        return detail::subscript_groups(
            source, indices_for<subscript>(work, source.shape(), detail::part<Ks>(recipe.items),
                                           subscript::source_axis(Ks))...);
      }(std::index_sequence_for<Items...>{});
    }
  }

  /// `x(mask)`, in scratch if there is no `allocate`.
  template <class E, class Mask, class... Allocate>
  static auto evaluate(scheduler<Executor>& work, const masked<E, Mask>& recipe,
                       const Allocate&... allocate) {
    const auto source = detail::lower(detail::settle(work, recipe.source));
    const auto by = detail::count_mask(work, detail::part<0>(recipe.items));
    masked<E, Mask>::check_mask(source.shape(), by.mask.shape(), 0);
    return detail::selected(work, source, by, allocate...);
  }

 private:
  template <class Subscript, int Rank, class Item>
  static auto indices_for(scheduler<Executor>& work, const shape<Rank>& extents, const Item& item,
                          [[maybe_unused]] int axis) {
    if constexpr (is_mask<Item>) {
      const auto by = detail::count_mask<true>(work, item);
      Subscript::check_mask(extents, by.mask.shape(), axis);
      // Still checked, in case the mask changed after it was counted. Alone, a mask names nothing twice.
      return detail::unpack(detail::true_coordinates(work, by), [](const auto&... each) {
        if constexpr (Subscript::has_predicate) {
          return detail::tuple_of(fancy::assume_unique(each)...);
        } else {
          return detail::tuple_of(each...);
        }
      });
    } else {
      return detail::tuple_of(detail::settle(work, item));
    }
  }
};

/// CUB allows neither of its outputs to meet the other, or an input, and it cannot be turned back at a bad
/// index. In those cases it writes to scratch.
template <int Rank, bool Validated, class Executor, class Out, class Count, class Value, class Mask>
void add_compaction(scheduler<Executor>& work, const Out& out, const Count& count,
                    const full_term<Value>& values, const full_term<Mask>& flags, int64_t row_size) {
  using outputs = selection_outputs<typename Out::element_type, typename Count::element_type>;
  const census& all_out = work.hold(detail::at_own_full_rank(detail::lower(out)));
  const auto counter = detail::at_own_full_rank(detail::lower(count));
  const census& the_count = work.hold(counter);
  const auto inputs = detail::zipped(values, flags);
  const surveyed read(inputs);
  if (!Validated && detail::is_row_major(out) && !detail::overlaps(all_out, read) &&
      !detail::overlaps(the_count, read) && !detail::overlaps(the_count, all_out))
    return detail::add_selection<Rank>(work, values, flags,
                                       outputs{{out.data(), out.size()}, {count.data(), row_size}});

  const auto packed = detail::scratch_view<typename Out::element_type>(work, out.shape());
  const auto kept = detail::scratch_view<typename Count::element_type>(work, shape<0>{});
  if constexpr (Validated)
    detail::add_check(work, detail::at_full_rank(detail::lower(kept), values.extents), inputs);
  detail::add_selection<Rank>(work, values, flags,
                              outputs{{packed.data(), packed.size()}, {kept.data(), row_size}});
  // The other rows of `packed` were never written, so they are not read either.
  const auto rows = fancy::linear_index(out.extent(0));
  const auto filled = fancy::assume_unique(fancy::or_skip(fancy::where(rows < kept, rows, -1)));
  detail::add_fill<kernel_set::fallback>(work, "write", detail::lower(out)(filled), packed(filled));
  detail::add_fill<kernel_set::fallback>(work, "write the count", count, kept);
}

}  // namespace detail

/// The coordinates of the elements that are not zero, in row-major order: one array for each axis. It waits.
template <detail::executor Executor, detail::operand E>
auto nonzero(const Executor& exec, const E& source) {
  static_assert(E::rank > 0, "fancy: nonzero needs at least one axis");
  detail::require_executor_for<Executor, typename E::space>();
  detail::scheduler work(exec.plain());
  const auto by = detail::count_mask<true>(work, detail::converted<bool>(source));
  const auto allocate = [&](shape<1> length) {
    return array<std::int64_t, 1, typename Executor::space>(work.exec, length);
  };
  const auto finish = [&](const auto&... each) {
    work.submit();
    return std::array{detail::published(exec, each)...};
  };
  if constexpr (E::rank == 1) {
    return finish(detail::true_positions(work, by, allocate));
  } else {
    const auto filled = [&](const auto& coordinate) {
      const auto result = allocate(coordinate.shape());
      detail::add_fill<detail::kernel_set::one_axis>(work, "fused", result, coordinate);
      return result;
    };
    return detail::unpack(detail::true_coordinates(work, by),
                          [&](const auto&... each) { return finish(filled(each)...); });
  }
}

template <detail::operand E>
auto nonzero(const E& source) {
  return fancy::nonzero(detail::executor_of<E>(), source);
}

/// Writes `source(mask)` to the start of `out`, and its length to `count`, with no wait. The mask covers the
/// source's leading axes. What does not fit in `out` is dropped, but still counted.
template <detail::executor Executor, class Out, class Count, detail::operand E, detail::operand Mask>
void compact(const Executor& exec, const Out& out, const Count& count, const E& source, const Mask& mask) {
  using namespace detail;
  using T = typename Out::element_type;
  static_assert(std::is_same_v<value_of<Mask>, bool>, "fancy: a mask must have bool elements");
  static_assert(Mask::rank > 0 && Out::rank == E::rank - Mask::rank + 1,
                "fancy: compact needs an output of the rank of source(mask)");
  static_assert(integer<typename Count::element_type>,
                "fancy: compact needs a view or array of one integer for the count");
  require_executor_for<Executor, space_of<Out>, space_of<Count>, space_of<E>, space_of<Mask>>();
  scheduler work(exec);
  const auto values = detail::lower(detail::converted<T>(detail::settle(work, source)));
  const auto flags = detail::lower(detail::settle(work, mask));
  masked<E, Mask>::check_mask(values.shape(), flags.shape(), 0);
  int64_t row_size = 1;
  for (int d = 1; d < Out::rank; row_size *= out.extent(d++))
    if (out.extent(d) != values.extent(Mask::rank - 1 + d))
      detail::throw_shape_error("compact", "rows of shape ", values.shape(),
                                " do not fit an output of shape ", out.shape());
  if (count.size() != 1 || !detail::fits<typename Count::element_type>(flags.size()))
    detail::throw_shape_error("compact", "the count must be one integer that can hold ", flags.size(),
                              "; its shape is ", count.shape());
  if (row_size == 0) detail::throw_shape_error("compact", "the rows of shape ", values.shape(), " are empty");

  work.begin_operation("compact", values.shape(), access::arrays(detail::lower(out)),
                       access::arrays(detail::lower(count)), access::arrays(values), access::arrays(flags));
  detail::add_compaction<E::rank, is_validated<Executor>>(
      work, out, count, detail::at_own_full_rank(values),
      detail::at_own_full_rank(
          detail::remap_settled(flags, detail::broadcast_map(flags.shape(), values.shape(), Mask::rank))),
      row_size);
  work.submit();
}

template <detail::operand Out, class Count, detail::operand E, detail::operand Mask>
void compact(const Out& out, const Count& count, const E& source, const Mask& mask) {
  fancy::compact(detail::executor_of<Out>(), out, count, source, mask);
}

}  // namespace fancy
