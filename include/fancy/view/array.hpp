// fx::array: a view that shares the ownership of its elements.
#pragma once

#include <fancy/base/buffer.hpp>
#include <fancy/exec/cpu.hpp>
#include <fancy/exec/executor.hpp>
#include <fancy/exec/gpu.hpp>
#include <fancy/view/view.hpp>

namespace fancy {
namespace detail {

template <class T>
inline constexpr bool is_array = false;
template <class T, int Rank, class Space>
inline constexpr bool is_array<array<T, Rank, Space>> = true;

template <class Array, class Executor, class E>
Array evaluate_as(const Executor& exec, const E& source);

}  // namespace detail

/// Copies share the elements, and so do basic subscripts. New elements are uninitialised and row-major.
template <class T, int Rank, class Space>
class array : public view<T, Rank, Space> {
  using base = view<T, Rank, Space>;

 public:
  /// An empty array; at rank 0, one element.
  array() {
    if constexpr (Rank == 0) *this = array(fancy::shape<0>{});
  }

  template <detail::executor Executor>
  array(const Executor& exec, const fancy::shape<Rank>& extents) {
    detail::require_executor_for<Executor, Space>();
    const auto count =
        static_cast<std::size_t>(detail::element_count(detail::checked_shape("array", extents, sizeof(T))));
    if (detail::recorder* dry_run = exec.plain().settings.dry_run) {
      dry_run->scratch(count * sizeof(T));
    } else {
      arrays_.each[0] = detail::backend_of<Executor>::allocate(exec.plain(), count * sizeof(T));
      detail::backend_of<Executor>::publish(arrays_.each[0]);
    }
    base::operator=(base(arrays_.each[0].template data<T>(), extents));
  }

  template <detail::executor Executor, detail::integer... Extents>
    requires(sizeof...(Extents) == Rank)
  explicit array(const Executor& exec, Extents... extents) : array(exec, fancy::shape<Rank>(extents...)) {}

  explicit array(const fancy::shape<Rank>& extents) : array(detail::default_executor<Space>(), extents) {}

  template <detail::integer... Extents>
    requires(sizeof...(Extents) == Rank && Rank > 0)
  explicit array(Extents... extents) : array(fancy::shape<Rank>(extents...)) {}

  template <detail::adds_const<T> U>
  array(const array<U, Rank, Space>& other) : base(other), arrays_(detail::access::arrays(other)) {}

  /// Evaluates into new memory.
  template <detail::operand E>
  array(const E& source)
      : array(detail::evaluate_as<array<std::remove_const_t<T>, Rank, Space>>(
            detail::default_executor<Space>(), source)) {}

  array(const array&) = default;
  ~array() = default;

  template <class... Items>
  auto operator()(const Items&... items) const {
    return detail::subscript(*this, items...);
  }

  array& operator=(const array&) & = default;

  template <class Value>
  void operator=(const Value& value) const&& {
    detail::assign_by_default(*this, value);
  }

  template <class Value>
    requires(!detail::operand<Value>)
  void operator=(const Value& /*value*/) const& {
    detail::refuse_assignment_to_name<Value>();
  }

 private:
  friend struct detail::access;

  array(detail::access /*sharing*/, const base& elements, const detail::owners<1>& arrays)
      : base(elements), arrays_(arrays) {}

  detail::owners<1> arrays_;
};

template <class T, int Rank, class Space>
struct detail::operand_traits<array<T, Rank, Space>> {
  using of_view = operand_traits<view<T, Rank, Space>>;

  static auto lower(const array<T, Rank, Space>& x) {
    return make_expression(access::term(of_view::lower(x)), access::arrays(x));
  }

  template <int To>
  static auto remap(const array<T, Rank, Space>& x, const axis_map<Rank, To>& map) {
    return access::make<array<T, To, Space>>(of_view::remap(x, map), access::arrays(x));
  }
};

}  // namespace fancy
