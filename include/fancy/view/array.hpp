// fx::array and fx::subarray: views that share the ownership of their elements.
#pragma once

#include <fancy/exec/cpu.hpp>
#include <fancy/exec/executor.hpp>
#include <fancy/exec/gpu.hpp>
#include <fancy/exec/scheduler.hpp>
#include <fancy/host/buffer.hpp>
#include <fancy/view/view.hpp>

namespace fancy {

/// A view that keeps an array alive: what a basic subscript or a transpose of an array gives.
template <class T, int Rank, class Space>
class subarray : public view<T, Rank, Space> {
 public:
  subarray() = default;
  subarray(const subarray&) = default;
  ~subarray() = default;

  template <detail::adds_const<T> U>
  subarray(const subarray<U, Rank, Space>& other)
      : view<T, Rank, Space>(other), arrays_(detail::access::arrays(other)) {}

  template <class... Items>
  auto operator()(const Items&... items) const {
    return detail::subscript(*this, items...);
  }

  subarray& operator=(const subarray&) & = default;

  template <class Value>
  void operator=(const Value& value) const&& {
    detail::assign_by_default(*this, value);
  }

  template <class Value>
    requires(!std::is_convertible_v<const Value&, subarray>)
  void operator=(const Value& /*value*/) const& {
    detail::refuse_assignment_to_name<Value>();
  }

 protected:
  friend struct detail::access;

  subarray(detail::access /*sharing*/, const view<T, Rank, Space>& elements, const detail::owners<1>& arrays)
      : view<T, Rank, Space>(elements), arrays_(arrays) {}

  detail::owners<1> arrays_;
};

namespace detail {

template <class T, int Rank, class Space, class Executor>
FANCY_OUT_OF_LINE subarray<T, Rank, Space> allocate_array(const Executor& exec, const shape<Rank>& extents) {
  require_executor_for<Executor, Space>();
  const std::size_t bytes = detail::bytes_for<T>("array", extents);
  owners<1> memory;
  T* data = nullptr;
  if (explainer* reader = detail::explainer_for(exec.plain().settings)) {
    data = static_cast<T*>(reader->placeholder(bytes));
  } else {
    memory.each[0] = backend_of<Executor>::allocate(exec.plain(), bytes);
    backend_of<Executor>::publish(memory.each[0]);
    data = memory.each[0].data<T>();
  }
  return access::make<subarray<T, Rank, Space>>(view<T, Rank, Space>(data, extents), memory);
}

/// Row-major scratch, good only for that schedule's steps.
template <class T, class Executor, int Rank>
FANCY_OUT_OF_LINE auto scratch_view(scheduler<Executor>& work, const shape<Rank>& extents) {
  auto* data = static_cast<T*>(work.add_scratch(detail::bytes_for<T>("array", extents)));
  return view<T, Rank, typename Executor::space>(data, extents);
}

/// The caller may fill it through data(), so it has memory even under fx::explain.
template <class T, int Rank, class Space>
subarray<T, Rank, Space> allocate_by_default(const shape<Rank>& extents) {
  const explaining_scope suspended(nullptr);
  return detail::allocate_array<T, Rank, Space>(default_executor<Space>(), extents);
}

/// Makes another stream's first use of a new array wait for the work that has been queued to fill it.
template <class Executor, class Array>
Array published(const Executor& /*exec*/, const Array& result) {
  backend_of<Executor>::publish(access::arrays(result).each[0]);
  return result;
}

}  // namespace detail

/// Row-major elements, uninitialised at first, that all copies share.
template <class T, int Rank, class Space>
class array : public subarray<T, Rank, Space> {
  using base = subarray<T, Rank, Space>;

 public:
  /// An empty array; at rank 0, one element.
  array() {
    if constexpr (Rank == 0) *this = array(fancy::shape<0>{});
  }

  template <detail::executor Executor>
  array(const Executor& exec, const fancy::shape<Rank>& extents)
      : base(detail::allocate_array<T, Rank, Space>(exec, extents)) {}

  template <detail::executor Executor, detail::integer... Extents>
    requires(sizeof...(Extents) == Rank)
  explicit array(const Executor& exec, Extents... extents) : array(exec, fancy::shape<Rank>(extents...)) {}

  explicit array(const fancy::shape<Rank>& extents)
      : base(detail::allocate_by_default<T, Rank, Space>(extents)) {}

  template <detail::integer... Extents>
    requires(sizeof...(Extents) == Rank && Rank > 0)
  explicit array(Extents... extents) : array(fancy::shape<Rank>(extents...)) {}

  template <detail::integer... Extents>
    requires(sizeof...(Extents) != Rank && sizeof...(Extents) > 0)
  explicit array(Extents... /*extents*/) {
    static_assert(sizeof...(Extents) == Rank, "fancy: an array needs one extent for each axis of its rank");
  }

  template <detail::adds_const<T> U>
  array(const array<U, Rank, Space>& other) : base(other) {}

  /// Evaluates into new memory.
  template <detail::operand E>
  array(const E& source) : array(evaluated(source)) {}

  template <class Container>
    requires(!std::is_void_v<detail::content_of<Container>> && !detail::is_shape<Container> &&
             !std::is_same_v<detail::content_of<Container>, detail::braced_integer>)
  explicit array(const Container& extents) : array(shape_in(extents)) {}

  /// `array({2, 3})`. Only this type of parameter wins over the copy constructor, and as a template it leaves
  /// `array{2, 3}` alone.
  template <class Braces = std::initializer_list<detail::braced_integer>>
    requires(Rank > 1 && std::is_same_v<Braces, std::initializer_list<detail::braced_integer>>)
  explicit array(const Braces& extents) : array(detail::braced_shape<Rank>(extents)) {}

  array(const array&) = default;
  ~array() = default;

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

  /// Pointers, so that Thrust and CUB take their fast paths.
  auto begin() const { return detail::iterator_at(*this, 0); }
  auto end() const { return detail::iterator_at(*this, this->size()); }

 private:
  template <class E>
  static array evaluated([[maybe_unused]] const E& source) {
    if constexpr (E::rank == Rank) {
      return detail::evaluate_as<array<std::remove_const_t<T>, Rank, Space>>(
          detail::default_executor<Space>(), source);
    } else {
      detail::refuse_rank<E::rank, Rank>();
      return {};
    }
  }

  /// At rank 1 a container could as well be meant as the elements.
  template <class Container>
  static fancy::shape<Rank> shape_in([[maybe_unused]] const Container& extents) {
    if constexpr (detail::integer_container<Container> && Rank != 1) {
      return fancy::shape<Rank>(extents);
    } else {
      static_assert(detail::never<Container>,
                    "fancy: to copy a container, pass fx::view_of(c); to use it as a shape, fx::shape<1>(c)");
      return {};
    }
  }
};

template <class T, int Rank, class Space>
struct detail::operand_traits<subarray<T, Rank, Space>> {
  using of_view = operand_traits<view<T, Rank, Space>>;
  using read_only_type = subarray<const T, Rank, Space>;

  FANCY_OUT_OF_LINE static auto lower(const subarray<T, Rank, Space>& x) {
    return detail::make_expression(access::term(of_view::lower(x)), access::arrays(x));
  }

  template <int To>
  static auto remap(const subarray<T, Rank, Space>& x, const axis_map<Rank, To>& map) {
    return access::make<subarray<T, To, Space>>(of_view::remap(x, map), access::arrays(x));
  }
};

template <class T, int Rank, class Space>
struct detail::operand_traits<array<T, Rank, Space>> : operand_traits<subarray<T, Rank, Space>> {};

}  // namespace fancy
