// A term's elements by their row-major position, and the iterator that algorithms reach them through.
#pragma once

#include <iterator>
#include <new>

#include <fancy/base/divider.hpp>
#include <fancy/plan/axes.hpp>
#include <fancy/plan/survey.hpp>
#include <fancy/term/element_access.hpp>

namespace fancy::detail {

/// Merges the axes of a term without changing the order of its elements, and returns how many are left.
template <class Node>
int merge_axes(full_term<Node>& source) {
  if (detail::element_count(source.extents) == 0) return 1;
  surveyed<Node> tree(source);
  const int rank = detail::simplify_axes(tree, true);
  source.extents = tree.extents;
  for (int leaf = 0; leaf < source.leaves; ++leaf) source.maps[leaf] = tree.leaves[leaf].map;
  return rank;
}

/// `Rank` bounds the merged rank. It is static so that an iterator's tables stay in registers.
template <class Node, int Rank>
class flattened {
 public:
  using value_type = typename Node::value_type;

  flattened(full_term<Node> source, fault_sink faults)
      : tree_{source.node, {}, {}}, faults_(faults), outermost_(Rank - detail::merge_axes(source)) {
    for (int d = 0; d < Rank; ++d) {
      tree_.extents[d] = source.extents[max_rank - Rank + d];
      by_extent_[d] = divider<uint64_t>(detail::max_of<int64_t>(tree_.extents[d], 1));
      for (int leaf = 0; leaf < source.leaves; ++leaf) {
        tree_.maps[leaf].base = source.maps[leaf].base;
        tree_.maps[leaf].step[d] = source.maps[leaf].step[max_rank - Rank + d];
      }
    }
  }

  /// A reference if the tree can be written, and a value otherwise.
  FANCY_HD decltype(auto) operator()(int64_t position) const {
    return detail::element_at(tree_, coordinates_of(position), faults_);
  }
  FANCY_HD value_type load(int64_t position) const {
    return detail::load_element(tree_, coordinates_of(position), faults_);
  }
  FANCY_HD value_type* locate(int64_t position) const {
    return detail::locate_element(tree_, coordinates_of(position), faults_);
  }

 private:
  FANCY_HD coordinates<Rank> coordinates_of(int64_t position) const {
    coordinates<Rank> result;
    auto rest = static_cast<uint64_t>(position);
    FANCY_UNROLL
    for (int d = Rank - 1; d >= 0; --d) {
      if (d > 0 && d > outermost_) {
        result[d] = static_cast<int64_t>(by_extent_[d].split_off(rest));
      } else {
        result[d] = static_cast<int64_t>(rest);
        rest = 0;
      }
    }
    return result;
  }

  term<Node, Rank> tree_;
  divider<uint64_t> by_extent_[Rank];
  fault_sink faults_;
  int outermost_;
};

template <class Flattened>
struct read_only_access {
  using value_type = typename Flattened::value_type;
  Flattened elements;
  FANCY_HD value_type operator()(int64_t position) const { return elements.load(position); }
};

/// Turns `it[k] = value` into `sink(k, value)`.
template <class Value, class Sink>
struct write_only_access {
  using value_type = Value;

  struct assignable {
    Sink sink;
    int64_t position;
    FANCY_HD const assignable& operator=(const Value& value) const {
      sink(position, value);
      return *this;
    }
    /// A sink that takes other types gets them as they are.
    template <class Other>
      requires requires { requires Sink::template takes<Other>; }
    FANCY_HD const assignable& operator=(const Other& value) const {
      sink(position, value);
      return *this;
    }
  };

  Sink sink;
  FANCY_HD assignable operator()(int64_t position) const { return {sink, position}; }
};

/// What `it->` gives for an element that is computed.
template <class T>
struct arrow_to {
  T value;
  FANCY_HD const T* operator->() const { return &value; }
};

/// The random-access iterator whose element k is `access(k)`. The access is held in a union, since
/// an iterator must be default-constructible and assignable, and a lambda inside the tree is neither.
template <class Access, class Category = std::random_access_iterator_tag>
class position_iterator {
 public:
  using value_type = typename Access::value_type;
  using reference = decltype(std::declval<const Access&>()(0));
  using pointer =
      std::conditional_t<std::is_reference_v<reference>, std::add_pointer_t<reference>, arrow_to<value_type>>;
  using difference_type = int64_t;
  using iterator_category = Category;
  using iterator_concept = std::random_access_iterator_tag;

  FANCY_HD position_iterator() : nothing_{} {}
  FANCY_HD position_iterator(const Access& access, int64_t position) : access_(access), position_(position) {}
  position_iterator(const position_iterator&) = default;
  ~position_iterator() = default;

  FANCY_HD position_iterator& operator=(const position_iterator& other) {
    if (this != &other) ::new (static_cast<void*>(&access_)) Access(other.access_);
    position_ = other.position_;
    return *this;
  }

  FANCY_HD reference operator*() const { return access_(position_); }
  FANCY_HD pointer operator->() const {
    if constexpr (std::is_reference_v<reference>) {
      return __builtin_addressof(**this);
    } else {
      return {**this};
    }
  }
  FANCY_HD reference operator[](int64_t n) const { return access_(position_ + n); }

  // clang-format off
  FANCY_HD position_iterator& operator+=(int64_t n) { position_ += n; return *this; }
  FANCY_HD position_iterator& operator-=(int64_t n) { return *this += -n; }
  FANCY_HD position_iterator& operator++() { return *this += 1; }
  FANCY_HD position_iterator& operator--() { return *this -= 1; }
  FANCY_HD position_iterator operator++(int) { return {access_, position_++}; }
  FANCY_HD position_iterator operator--(int) { return {access_, position_--}; }
  FANCY_HD position_iterator operator+(int64_t n) const { return {access_, position_ + n}; }
  FANCY_HD position_iterator operator-(int64_t n) const { return {access_, position_ - n}; }
  friend FANCY_HD position_iterator operator+(int64_t n, const position_iterator& it) { return it + n; }
  FANCY_HD int64_t operator-(const position_iterator& other) const { return position_ - other.position_; }
  FANCY_HD bool operator==(const position_iterator& other) const { return position_ == other.position_; }
  FANCY_HD bool operator!=(const position_iterator& other) const { return position_ != other.position_; }
  FANCY_HD bool operator<(const position_iterator& other) const { return position_ < other.position_; }
  FANCY_HD bool operator>(const position_iterator& other) const { return position_ > other.position_; }
  FANCY_HD bool operator<=(const position_iterator& other) const { return position_ <= other.position_; }
  FANCY_HD bool operator>=(const position_iterator& other) const { return position_ >= other.position_; }
  // clang-format on

 private:
  static_assert(std::is_trivially_destructible_v<Access>,
                "fancy: an iterator's functions must be trivially copyable");
  union {
    char nothing_;
    Access access_;
  };
  int64_t position_ = 0;
};

template <int Rank, class Node>
auto reader_of(const full_term<Node>& source, fault_sink faults) {
  return position_iterator<read_only_access<flattened<Node, Rank>>>({{source, faults}}, 0);
}

template <class Value, class Sink>
auto writer_into(const Sink& sink) {
  return position_iterator<write_only_access<Value, Sink>>({sink}, 0);
}

}  // namespace fancy::detail
