// Everything that a mask selects by position: reading `x(mask)`, writing it from an array, nonzero and
// compact.
#pragma once

#include <array>

#include <fancy/algo/compaction.hpp>
#include <fancy/op/operators.hpp>
#include <fancy/op/reshape.hpp>
#include <fancy/view/masked.hpp>

namespace fancy {
namespace detail {

template <class T, class E>
auto converted(const E& source) {
  if constexpr (std::is_same_v<value_of<E>, T>) {
    return source;
  } else {
    return fancy::astype<T>(source);
  }
}

/// A mask with its number of true elements. That decides a shape, so it is counted even in a dry run.
template <class Mask>
struct counted {
  Mask mask;
  int64_t count;
};

template <class Executor, class Mask>
auto count_mask(const Executor& exec, const Mask& unsettled) {
  recorder* dry_run = exec.plain().settings.dry_run();
  const recording_scope suspended(nullptr);
  auto for_real = exec.plain();
  for_real.settings.recording = nullptr;
  const auto mask = detail::lower(detail::settle(for_real, unsettled));
  detail::require_memory(for_real, detail::at_own_full_rank(mask));
  int64_t count = 0;
  detail::submit(for_real, "count", mask.shape(), access::arrays(mask),
                 [&] { count = detail::count_true<Mask::rank>(for_real, detail::at_own_full_rank(mask)); });
  if (dry_run != nullptr) dry_run->step("count the mask, and wait", "count", mask.size());
  return counted<std::remove_const_t<decltype(mask)>>{mask, count};
}

/// The values, of the mask's shape, that it selects.
template <class Executor, class Values, class Mask>
auto selected(const Executor& exec, const Values& values, const counted<Mask>& by) {
  detail::require_memory(exec, detail::at_own_full_rank(values));
  const array<value_of<Values>, 1, typename Executor::space> result(exec.plain(), by.count);
  detail::submit(exec, "select", values.shape(),
                 detail::join(access::arrays(values), access::arrays(by.mask)), [&] {
                   if (by.count > 0)
                     detail::select_flagged<Mask::rank>(exec.plain(), detail::at_own_full_rank(values),
                                                        detail::at_own_full_rank(by.mask),
                                                        {result.data(), by.count}, count_output<int64_t>{});
                 });
  return result;
}

/// The coordinates of a mask's true elements, as one lazy index for each axis over one array of positions.
template <class Executor, class Mask>
auto true_coordinates(const Executor& exec, const counted<Mask>& by) {
  const shape<Mask::rank> extents = by.mask.shape();
  const auto positions = detail::selected(exec, fancy::linear_index(extents), by);
  if constexpr (Mask::rank == 1) {
    return detail::tuple_of(positions);
  } else {
    return detail::items_from<Mask::rank>(
        [&](int d) { return fancy::map(digit_of(detail::row_major(extents)[d], extents[d]), positions); });
  }
}

template <class Space>
struct mask_reads {
  template <purpose Purpose, class Executor, class E, class... Items>
  static auto settle(const Executor& exec, const masked<E, Items...>& recipe) {
    using subscript = masked<E, Items...>;
    const auto source = detail::lower(detail::settle<Purpose>(exec, recipe.source));
    if constexpr (Purpose == purpose::reading && subscript::is_lone_mask) {
      const auto by = detail::count_mask(exec, detail::part<0>(recipe.items));
      subscript::check_mask(source.shape(), by.mask.shape(), 0);
      return detail::selected(exec, source, by);
    } else {
      return [&]<std::size_t... Ks>(std::index_sequence<Ks...>) {
        return detail::subscript_groups(
            source, indices_for<subscript>(exec, source.shape(), detail::part<Ks>(recipe.items),
                                           subscript::source_axis(Ks))...);
      }(std::index_sequence_for<Items...>{});
    }
  }

 private:
  template <class Subscript, class Executor, int Rank, class Item>
  static auto indices_for(const Executor& exec, const shape<Rank>& extents, const Item& item,
                          [[maybe_unused]] int axis) {
    if constexpr (is_mask<Item>) {
      const auto by = detail::count_mask(exec, item);
      Subscript::check_mask(extents, by.mask.shape(), axis);
      // Still checked, in case the mask changed after it was counted. Alone, a mask names nothing twice.
      return detail::unpack(detail::true_coordinates(exec, by), [](const auto&... each) {
        if constexpr (Subscript::has_predicate) {
          return detail::tuple_of(fancy::assume_unique(each)...);
        } else {
          return detail::tuple_of(each...);
        }
      });
    } else {
      return detail::tuple_of(detail::settle(exec, item));
    }
  }
};

}  // namespace detail

/// The coordinates of the elements that are not zero, in row-major order: one array for each axis. It waits.
template <detail::executor Executor, detail::operand E>
auto nonzero(const Executor& exec, const E& source) {
  static_assert(E::rank > 0, "fancy: nonzero needs at least one axis");
  detail::require_executor_for<Executor, typename E::space>();
  return detail::unpack(detail::true_coordinates(exec, detail::count_mask(exec, fancy::astype<bool>(source))),
                        [&](const auto&... each) {
                          if constexpr (E::rank == 1) {
                            return std::array{detail::published(exec, each)...};
                          } else {
                            return std::array{fancy::eval(exec, each)...};
                          }
                        });
}

template <detail::operand E>
auto nonzero(const E& source) {
  return fancy::nonzero(detail::executor_of<E>(), source);
}

/// Writes `source(mask)` to the start of `out`, and its length to `count`, with no wait. The mask covers the
/// source's leading axes. What does not fit in `out` is dropped, but still counted.
template <detail::executor Executor, class Out, class Count, detail::operand E, detail::operand Mask>
void compact(const Executor& executor, const Out& out, const Count& count, const E& source,
             const Mask& mask) {
  using namespace detail;
  using T = typename Out::element_type;
  using space = typename Executor::space;
  static_assert(std::is_same_v<value_of<Mask>, bool>, "fancy: a mask must have bool elements");
  static_assert(Mask::rank > 0 && Out::rank == E::rank - Mask::rank + 1,
                "fancy: compact needs an output of the rank of source(mask)");
  static_assert(integer<typename Count::element_type>,
                "fancy: compact needs a view or array of one integer for the count");
  require_executor_for<Executor, space_of<Out>, space_of<Count>, space_of<E>, space_of<Mask>>();
  const validation checks(executor);
  const auto exec = checks.executor().plain();
  const auto values = detail::lower(detail::converted<T>(detail::settle(exec, source)));
  const auto flags = detail::lower(detail::settle(exec, mask));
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

  const auto all_out = detail::at_own_full_rank(detail::lower(out));
  const auto all_values = detail::at_own_full_rank(values);
  const auto all_flags = detail::at_own_full_rank(
      detail::remap_settled(flags, detail::broadcast_map(flags.shape(), values.shape(), Mask::rank)));
  const auto counter = detail::at_own_full_rank(detail::lower(count));
  detail::require_memory(exec, all_out, counter, all_values, all_flags);
  using counts = count_output<typename Count::element_type>;
  // CUB allows neither of its outputs to meet the other, or an input.
  const auto is_read = [&](const auto& written) {
    return detail::overlaps(written, all_values) || detail::overlaps(written, all_flags);
  };
  detail::submit(
      exec, "compact", values.shape(),
      detail::join(access::arrays(detail::lower(out)), access::arrays(detail::lower(count)),
                   access::arrays(values), access::arrays(flags)),
      [&] {
        // CUB cannot be vetoed, so under validated() it too writes to scratch.
        if (!checks.is_active && detail::is_row_major(out) && !is_read(all_out) && !is_read(counter) &&
            !detail::overlaps(counter, all_out))
          return detail::select_flagged<E::rank>(exec, all_values, all_flags, {out.data(), out.size()},
                                                 counts{count.data(), row_size});
        checks.check(all_values, all_flags);
        const array<T, Out::rank, space> staged(exec, out.shape());
        const array<typename Count::element_type, 0, space> kept(exec);
        detail::select_flagged<E::rank>(exec, all_values, all_flags, {staged.data(), staged.size()},
                                        counts{kept.data(), row_size});
        // The other rows of `staged` were never written, so they are not read either.
        const auto rows = fancy::linear_index(out.extent(0));
        const auto filled = fancy::assume_unique(fancy::or_skip(fancy::where(rows < kept, rows, -1)));
        const auto writer = checks.writer().plain();
        detail::launch<breadth::general>(writer, "write", overwrite{},
                                         detail::at_own_full_rank(detail::lower(out)(filled)),
                                         detail::at_own_full_rank(detail::lower(staged)(filled)));
        detail::launch<breadth::general>(writer, "write the count", overwrite{}, counter,
                                         detail::at_own_full_rank(detail::lower(kept)));
      });
}

template <detail::operand Out, class Count, detail::operand E, detail::operand Mask>
void compact(const Out& out, const Count& count, const E& source, const Mask& mask) {
  fancy::compact(detail::executor_of<Out>(), out, count, source, mask);
}

}  // namespace fancy
