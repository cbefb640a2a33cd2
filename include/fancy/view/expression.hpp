// fx::expression: a lazy tree with its shape, and the arrays that it keeps alive.
#pragma once

#include <fancy/host/buffer.hpp>
#include <fancy/term/element_access.hpp>
#include <fancy/term/term.hpp>
#include <fancy/view/operand.hpp>

namespace fancy {
namespace detail {

/// op/reshape.hpp has the specialisations and the definition.
template <class Node>
inline constexpr bool is_reshaped_memory = false;

template <class E>
auto reshaped_data(const E& e);

}  // namespace detail

/// The type of every lazy result. Name it with `auto`: its parameters are not part of the interface.
template <class Node, int Rank, int Owners>
class expression {
 public:
  using node_type = Node;
  using value_type = typename Node::value_type;
  using space = typename Node::space;
  static constexpr int rank = Rank;

  expression(const detail::term<Node, Rank>& tree, const detail::owners<Owners>& arrays)
      : term_(tree), arrays_(arrays) {}
  expression(const expression&) = default;
  ~expression() = default;

  FANCY_HD const fancy::shape<Rank>& shape() const& { return term_.extents; }
  FANCY_HD fancy::shape<Rank> shape() const&& { return term_.extents; }
  FANCY_HD std::int64_t extent(int axis) const { return term_.extents[axis]; }
  FANCY_HD std::int64_t size() const { return detail::element_count(term_.extents); }

  /// Of a reshaped view or array. It throws unless the elements lie in row-major order.
  auto data() const
    requires detail::is_reshaped_memory<Node>
  {
    return detail::reshaped_data(*this);
  }

  /// One element; the coordinates are unchecked.
  FANCY_HD decltype(auto) operator[](const coordinates<Rank>& position) const {
    return detail::element_at(term_, position, {});
  }

  template <detail::not_coordinates<Rank> Item>
  FANCY_HD auto operator[](const Item& /*item*/) const {
    return detail::refuse_brackets(*this);
  }

  template <class... Items>
  auto operator()(const Items&... items) const {
    return detail::subscript(*this, items...);
  }

  FANCY_REFUSE_CONVERSIONS(Rank)

  expression& operator=(const expression&) & = default;

  template <class Value>
  void operator=(const Value& value) const&& {
    detail::assign_by_default(*this, value);
  }

  template <class Value>
    requires(!std::is_same_v<Value, expression>)
  void operator=(const Value& /*value*/) const& {
    detail::refuse_assignment_to_name<Value>();
  }

  auto begin() const { return detail::iterator_at(*this, 0); }
  auto end() const { return detail::iterator_at(*this, size()); }

 private:
  friend struct detail::access;

  /// With maps and owners yet to be filled in.
  expression(detail::access /*unfinished*/, const Node& root, const fancy::shape<Rank>& extents)
      : term_{root, extents, {}} {}

  detail::term<Node, Rank> term_;
  detail::owners<Owners> arrays_;
};

namespace detail {

template <class Node, int Rank, int Owners>
struct operand_traits<expression<Node, Rank, Owners>> {
  static auto lower(const expression<Node, Rank, Owners>& e) { return e; }
};

/// `lower`, without a copy of what is an expression already.
template <class T>
auto as_expression(const T& x) {
  return detail::lower(x);
}
template <class Node, int Rank, int Owners>
const auto& as_expression(const expression<Node, Rank, Owners>& e) {
  return e;
}

/// The operand seen through an axis map: a view stays a view, and an array an array.
template <class E, int From, int To>
FANCY_OUT_OF_LINE auto remap_settled(const E& source, const axis_map<From, To>& map) {
  if constexpr (requires { operand_traits<E>::remap(source, map); }) {
    return operand_traits<E>::remap(source, map);
  } else {
    const auto& e = detail::as_expression(source);
    return detail::make_expression(access::term(e).remapped(map), access::arrays(e));
  }
}

}  // namespace detail
}  // namespace fancy
