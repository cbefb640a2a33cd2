// What a tree's nodes have that is constant, and which of their addresses and scalars are repeats.
#pragma once

#include <fancy/jit/fields.hpp>
#include <fancy/node/border.hpp>
#include <fancy/node/factored.hpp>
#include <fancy/node/functions.hpp>
#include <fancy/node/policy.hpp>
#include <fancy/node/position_functions.hpp>
#include <fancy/node/reduced.hpp>

namespace fancy::detail {

/// Visits all the trees of one kernel.
class tree_fields {
 public:
  /// The longest loop of a node that is worth a constant.
  static constexpr int64_t longest_short_loop = 64;
  /// A larger one is a long list, or a table of parts. It must stay where it can be indexed.
  static constexpr std::size_t largest_function_bytes = 256;

  void start(field_list& list) {
    list_ = &list;
    addresses_.clear();
    scalars_.clear();
    extents_.clear();
    divisors_.clear();
    repeats_an_address_ = false;
    short_loop_trips = 1;
    checks_indices = indexes_a_table = false;
  }

  template <class T>
  void memory(T*& data, int /*leaf*/, role use, int /*element_bytes*/ = 0) {
    note_address(static_cast<const void*>(&data), data, use);
  }

  FANCY_OUT_OF_LINE void iota(const int64_t& origin, const uint64_t& scale, int /*leaf*/, role /*use*/) {
    list_->steps("ranges' steps", &scale, 1);
    list_->zero(origin);
    if (origin != 0) note_scalar(&origin, sizeof(origin));
    // A divisor of positions is in effect an extent.
    for (const auto fix : divisors_) fix.list(*list_, fix.function);
    divisors_.clear();
  }

  void reduction(pending_reduction* const& source, int /*leaf*/) { list_->zero(source); }

  template <class Slot>
  void slot(const Slot& slot, int /*body_first*/, int body_count, int /*index_first*/) {
    list_->form(nullptr, slot.can_miss);
    list_->steps("indices' steps", slot.step, body_count);
    if constexpr (has_index<Slot>) {
      checks_indices = checks_indices || Slot::policy_type::miss == on_miss::report;
      extents_.push_back(&slot.extent);
    } else if (slot.extent <= longest_short_loop) {
      list_->size("loops", slot.extent);
      short_loop_trips = detail::max_of(short_loop_trips, slot.extent);
    }
  }

  template <class T>
  void parameter([[maybe_unused]] const T& value) {
    if constexpr (std::is_base_of_v<border, T>) {
      list_->form("borders", value.outside);
      list_->form(nullptr, value.slope);
      list_->steps("borders' steps", value.step, std::extent_v<decltype(value.step)>);
    } else if constexpr (sizeof(T) > largest_function_bytes) {
      indexes_a_table = true;
    } else if constexpr (!std::is_empty_v<T> && sizeof(T) <= 8 && sizeof(T) > 1) {
      note_scalar(static_cast<const void*>(&value), sizeof(T));
    }
  }

  template <class Op, class Common>
  void parameter(const in_type<Op, Common>& function) {
    parameter(function.op);
  }

  template <class T, bool Remainder>
  void parameter(const by_scalar<T, Remainder>& function) {
    divisors_.push_back({&function, [](field_list& list, const void* own) {
                           const auto& division = *static_cast<const by_scalar<T, Remainder>*>(own);
                           list.size("divisors", division.divisor);
                           list.size(nullptr, division.by);
                         }});
  }

  void parameter(const code_choice& choice) { list_->form(nullptr, choice.value); }

  void parameter(const digit_of& function) { list_->size("divisors", function.by_stride); }

  /// A scalar is a repeat only in a subtree that is one: it then lies as far from the same address. Others
  /// may be equal by chance, and differ at the next call.
  FANCY_OUT_OF_LINE void list_repeated_scalars() const {
    if (!repeats_an_address_) return;
    for (const scalar& each : scalars_)
      if (!lists_by(each, each.addresses_before - 1)) lists_by(each, each.addresses_before);
    for (const int64_t* own : extents_) {
      const int64_t* first =
          *std::find_if(extents_.begin(), extents_.end(), [&](auto* each) { return *each == *own; });
      if (first != own) list_->repeat(own, first, sizeof(int64_t));
    }
  }

  bool repeats_an_address() const { return repeats_an_address_; }

  int64_t short_loop_trips = 1;
  bool checks_indices = false;
  bool indexes_a_table = false;

 private:
  struct address {
    const unsigned char* place;
    const void* value;
  };
  struct scalar {
    const unsigned char* place;
    std::size_t bytes;
    int addresses_before;
  };
  struct divisor {
    const void* function;
    void (*list)(field_list& list, const void* function);
  };

  FANCY_OUT_OF_LINE void note_address(const void* place, const void* value, role use) {
    divisors_.clear();
    if (value == nullptr) return list_->zero(*static_cast<const void* const*>(place));
    if (use == role::written) return;
    for (const address& earlier : addresses_) {
      if (earlier.value != value) continue;
      list_->repeat(place, earlier.place, sizeof(void*));
      repeats_an_address_ = true;
      break;
    }
    addresses_.push_back({static_cast<const unsigned char*>(place), value});
  }

  FANCY_OUT_OF_LINE void note_scalar(const void* place, std::size_t bytes) {
    scalars_.push_back(
        {static_cast<const unsigned char*>(place), bytes, static_cast<int>(addresses_.size())});
  }

  bool lists_by(const scalar& own, int neighbour) const {
    if (neighbour < 0 || neighbour >= static_cast<int>(addresses_.size())) return false;
    for (int k = 0; k < neighbour; ++k) {
      if (addresses_[k].value != addresses_[neighbour].value) continue;
      const auto* twin = own.place - (addresses_[neighbour].place - addresses_[k].place);
      const auto is_twin = [&](const scalar& each) { return each.place == twin && each.bytes == own.bytes; };
      if (std::none_of(scalars_.begin(), scalars_.end(), is_twin) ||
          ::memcmp(twin, own.place, own.bytes) != 0)
        continue;
      list_->repeat(own.place, twin, own.bytes);
      return true;
    }
    return false;
  }

  field_list* list_ = nullptr;
  std::vector<address> addresses_;
  std::vector<scalar> scalars_;
  std::vector<const int64_t*> extents_;  // of indexed axes
  std::vector<divisor> divisors_;        // above the next leaf
  bool repeats_an_address_ = false;
};

}  // namespace fancy::detail
