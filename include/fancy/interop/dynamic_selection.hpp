// A run-time subscript, lowered to the same placement rule, nodes, planner and kernels as a static one.
#pragma once

#include <fancy/algo/masks.hpp>
#include <fancy/interop/dynamic_view.hpp>
#include <fancy/node/any_integer.hpp>
#include <fancy/op/take.hpp>

namespace fancy {
namespace detail {

/// A subscript with its masks counted and its placement decided.
template <class T, class Space>
class resolved_subscript {
 public:
  template <class Executor>
  resolved_subscript(const Executor& exec, const dynamic_view<T, Space>& source,
                     const std::vector<dynamic_item<Space>>& items)
      : source_(detail::at_full_rank(source)), padding_(max_rank - source.rank()) {
    std::vector<item_info> infos;
    infos.reserve(items.size());
    for (const auto& item : items)
      infos.push_back(std::visit([](const auto& each) { return describe(each); }, access::item(item)));
    const placement where = detail::place_items(infos.data(), static_cast<int>(infos.size()), source.rank());
    if (where.ellipses > 1) throw_shape_error("subscript", "there can be only one ellipsis");
    if (where.spare_axes < 0)
      detail::throw_shape_error("subscript", "too many indices: ", source.rank() - where.spare_axes,
                                " for shape ", detail::tuple_text(source.shape()));
    rank_ = checked_rank("subscript", where.result_rank);
    block_end_ = max_rank - rank_ + where.block_axis + where.block_rank;

    selector<max_rank, max_rank> select(map_, source_.shape(), where, padding_, max_rank - rank_);
    for (const auto& item : items)
      std::visit([&](const auto& each) { this->take(exec, select, each); }, access::item(item));
    select.finish();

    full_shape block = at_full_rank(fancy::shape<0>{});
    for (int k = 0; k < count_; ++k) {
      const full_shape so_far = block;
      if (!broadcast_into(block, indices_[k].extents))
        detail::throw_shape_error("index arrays", "shapes ", tuple_text(so_far, where.block_rank), " ",
                                  tuple_text(indices_[k].extents, indices_[k].rank),
                                  " cannot be broadcast together");
    }
    for (int d = 1; d <= where.block_rank; ++d) map_.extents[block_end_ - d] = block[max_rank - d];
    checked_shape("subscript", map_.extents);
  }

  int rank() const { return rank_; }
  dynamic_shape shape() const { return unpadded(map_.extents, rank_); }

  /// Calls `use` with the subscript as an expression of rank 8. Each number of slots is a set of kernels,
  /// so there are only two, and the spare slots idle.
  template <class Use>
  auto visit(const Use& use) const {
    return count_ <= 2 ? use(gathered(std::make_index_sequence<2>{}))
                       : use(gathered(std::make_index_sequence<max_rank>{}));
  }

 private:
  using selector_type = selector<max_rank, max_rank>;
  using mask_type = dynamic_view<const bool, Space>;

  template <class Item>
  static item_info describe([[maybe_unused]] const Item& item) {
    if constexpr (std::is_same_v<Item, untyped_index>) {
      return {item_kind::array, item.rank};
    } else if constexpr (std::is_same_v<Item, mask_type>) {
      return {item_kind::mask, item.rank()};
    } else {
      return info_of<Item>();
    }
  }

  template <class Executor, basic_item Item>
  void take(const Executor& /*exec*/, selector_type& select, const Item& item) {
    select.take(item);
  }

  template <class Executor>
  void take(const Executor& /*exec*/, selector_type& select, const untyped_index& index) {
    indices_[count_] = index;
    axes_[count_++] = select.take_indexed();
  }

  template <class Executor>
  void take(const Executor& exec, selector_type& select, const mask_type& mask) {
    scheduler work(exec.plain());
    const auto by = detail::count_mask(work, detail::at_full_rank(mask));
    const auto positions = detail::selected(work, fancy::linear_index(by.mask.shape()), by);
    for (int d = max_rank - mask.rank(); d < max_rank; ++d) {
      const array<int64_t, 1, Space> along(work.exec, by.count);
      detail::add_fill<kernel_set::one_axis>(
          work, "fused", along,
          fancy::map(digit_of(detail::row_major(by.mask.shape())[d], by.mask.extent(d)), positions));
      take(exec, select, std::get<untyped_index>(access::item(dynamic_item<Space>(along))));
      if (by.mask.extent(d) != source_.extent(axes_[count_ - 1]))
        detail::throw_shape_error("subscript", "a mask of shape ", detail::tuple_text(mask.shape()),
                                  " does not match axis ", axes_[count_ - 1] - padding_, " of shape ",
                                  detail::tuple_text(source_.shape(), max_rank - padding_));
    }
    work.submit();
  }

  template <std::size_t... Ks>
  auto gathered(std::index_sequence<Ks...> /*slots*/) const {
    const auto bound = [&](int k) {
      const untyped_index& index = indices_[k];
      const full_term<any_integer<Space>> values{
          {index.data, index.bytes, index.is_signed}, index.extents, {{0, index.steps}}};
      return bound_index{detail::qualified(detail::make_expression(values, index.arrays)), axes_[k],
                         block_end_, k >= count_, padding_};
    };
    return detail::gather(source_, map_, bound(Ks)...);
  }

  subarray<T, max_rank, Space> source_;
  int padding_;
  axis_map<max_rank, max_rank> map_;
  untyped_index indices_[max_rank];
  int axes_[max_rank] = {};
  int count_ = 0;
  int rank_ = 0;
  int block_end_ = 0;
};

}  // namespace detail

/// A dynamic_view with a run-time subscript: a value or a target for eval, assign, the `*_at` functions and
/// offsets. Its mistakes throw fx::shape_error when it is used, and its masks are counted then.
template <class T, class Space>
class dynamic_selection {
 public:
  using value_type = std::remove_const_t<T>;
  using space = Space;

  dynamic_selection(const dynamic_view<T, Space>& source, std::vector<dynamic_item<Space>> items)
      : source_(source), items_(std::move(items)) {}
  dynamic_selection(const dynamic_selection&) = default;
  ~dynamic_selection() = default;

  dynamic_shape shape() const { return resolve(detail::default_executor<Space>()).shape(); }
  int rank() const { return static_cast<int>(shape().size()); }

  dynamic_selection& operator=(const dynamic_selection&) & = default;

  template <class Value>
  void operator=(const Value& value) const&& {
    detail::assigner<dynamic_selection>::run(*this, value);
  }

 private:
  friend struct detail::access;

  template <class Executor>
  detail::resolved_subscript<T, Space> resolve(const Executor& exec) const {
    return {exec, source_, items_};
  }

  dynamic_view<T, Space> source_;
  std::vector<dynamic_item<Space>> items_;
};

}  // namespace fancy
