// NumPy's rules for a subscript: where the result's axes come from, and where the index arrays' block goes.
#pragma once

#include <fancy/host/error.hpp>
#include <fancy/term/term.hpp>
#include <fancy/view/slice.hpp>

namespace fancy::detail {

enum class item_kind : std::uint8_t { integer, slice, newaxis, ellipsis, array, mask, invalid };

struct item_info {
  item_kind kind = item_kind::invalid;
  int rank = 0;  // of an array or a mask

  FANCY_HD constexpr int axes_taken() const {
    if (kind == item_kind::mask) return rank;
    return kind == item_kind::newaxis || kind == item_kind::ellipsis ? 0 : 1;
  }
};

struct placement {
  int result_rank = 0;
  int block_axis = 0;  // where the index arrays' common shape goes
  int block_rank = 0;
  int spare_axes =
      0;  // those that the ellipsis, or else the end of the subscript, stands for; < 0 if too few
  int ellipses = 0;
};

/// Once there is an index array, integers count as arrays too. The block stands where they do if they are
/// adjacent as written, and first otherwise.
FANCY_HD constexpr placement place_items(const item_info* items, int count, int source_rank) {
  placement result{.spare_axes = source_rank};
  for (int k = 0; k < count; ++k) {
    result.spare_axes -= items[k].axes_taken();
    result.ellipses += items[k].kind == item_kind::ellipsis;
    if (items[k].kind == item_kind::array) result.block_rank = largest(result.block_rank, items[k].rank);
    if (items[k].kind == item_kind::mask) result.block_rank = largest(result.block_rank, 1);
  }
  int basic_axes = 0;
  int groups = 0;
  bool in_group = false;
  for (int k = 0; k < count; ++k) {
    const item_kind kind = items[k].kind;
    const bool advanced = kind == item_kind::integer || kind == item_kind::array || kind == item_kind::mask;
    if (advanced && !in_group) result.block_axis = ++groups == 1 ? basic_axes : 0;
    if (!advanced) basic_axes += kind == item_kind::ellipsis ? result.spare_axes : 1;
    in_group = advanced;
  }
  result.result_rank = basic_axes + result.block_rank + (result.ellipses == 0 ? result.spare_axes : 0);
  return result;
}

/// Turns the basic items of a subscript, one after the other, into an axis map. Device code is unchecked.
/// The source and the result may be padded with leading axes, which `from` and `to` skip.
template <int From, int To>
class selector {
 public:
  /// `map` must be empty. As a member it would keep the counters that index it in local memory on the device.
  FANCY_HD selector(axis_map<From, To>& map, const shape<From>& source, const placement& where, int from = 0,
                    int to = 0)
      : source_(source), where_(where), map_(map), padding_(from), from_(from), to_(to) {
    where_.block_axis += to;
    for (int d = 0; d < to; ++d) map_.extents[d] = 1;
  }

  template <integer I>
  FANCY_HD void take(I index) {
    const int64_t extent = source_[from_];
    const int64_t position = static_cast<int64_t>(+index) + (detail::is_negative(index) ? extent : 0);
#if !defined(__CUDA_ARCH__)
    if (position < 0 || position >= extent) throw index_error(fault::of(index, from_ - padding_, extent));
#endif
    map_.start[from_++] = position;
  }

  FANCY_HD void take(const slice& range) {
#if !defined(__CUDA_ARCH__)
    if (range.step.given && range.step.value == 0)
      throw_shape_error("subscript", "the slice on axis ", from_ - padding_, " has a step of zero");
#endif
    const progression taken = detail::resolve(range, source_[from_]);
    map_.start[from_] = taken.start;
    map_.connect(next_result_axis(), from_++, taken.count, taken.step);
  }

  FANCY_HD void take(whole_axis /*all*/) {
    const int to = next_result_axis();
    map_.extents[to] = source_[from_];
    map_.scale[to][from_++] = 1;
  }

  FANCY_HD void take(newaxis_tag /*newaxis*/) { map_.extents[next_result_axis()] = 1; }
  FANCY_HD void take(none_tag /*none*/) { take(newaxis_tag{}); }

  FANCY_HD void take(ellipsis_tag /*ellipsis*/) {
    FANCY_UNROLL
    for (int d = 0; d < From; ++d)
      if (d < where_.spare_axes) take(whole_axis{});
  }

  /// Leaves the next source axis to an index array, and returns it.
  FANCY_HD int take_indexed() { return from_++; }

  /// The block's extents are left for the caller to fill in.
  FANCY_HD void finish() {
    if (where_.ellipses == 0) take(ellipsis_tag{});
  }

 private:
  FANCY_HD int next_result_axis() {
    if (to_ == where_.block_axis) to_ += where_.block_rank;
    return to_++;
  }

  const shape<From>& source_;
  placement where_;
  axis_map<From, To>& map_;
  int padding_;
  int from_;
  int to_;
};

}  // namespace fancy::detail
