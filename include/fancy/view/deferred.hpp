// fx::deferred: a lazy result that needs launches of its own, such as a reduction or `x(mask)`.
// It is settled into an ordinary expression in the schedule of the statement that uses it.
#pragma once

#include <fancy/base/tuple.hpp>
#include <fancy/exec/scheduler.hpp>
#include <fancy/view/expression.hpp>
#include <fancy/view/items.hpp>
#include <fancy/view/view.hpp>

namespace fancy {

template <class Recipe, class T, int Rank, class Space>
class deferred;

namespace detail {

enum class purpose : std::uint8_t {
  reading,
  writing,
  producing,  // reading, by a statement that may run in the kernel of its driver
  fusing,     // reading, by a tree that runs the reductions that it holds
};

/// Fusing, by the operand of a reduction. Its rank is kept in the values after `fusing`.
constexpr purpose fusing_under(int rank) {
  return static_cast<purpose>(static_cast<int>(purpose::fusing) + 1 + rank);
}

template <class T>
inline constexpr bool is_deferred = false;
template <class Recipe, class T, int Rank, class Space>
inline constexpr bool is_deferred<deferred<Recipe, T, Rank, Space>> = true;
template <class Index, class Policy, bool Unique>
inline constexpr bool is_deferred<qualified_index<Index, Policy, Unique>> = is_deferred<Index>;

// A deferred's recipe has `settle<Purpose>(work)`. Some can do more.

/// `evaluate(work, allocate)` puts its result in the array that `allocate(shape)` gives.
template <class E>
concept fills_an_array = E::recipe_type::fills_an_array;

/// It can be settled for fusing.
template <class E>
concept fuses = E::recipe_type::fuses;

/// `block(start, extents)` is a deferred for a part of its result, at a part of the cost.
template <class E>
concept has_blocks = E::recipe_type::has_blocks;

/// `predicated<Purpose>(work)` gives its source and its mask, and so needs no count.
template <class E>
concept has_predicate = E::recipe_type::has_predicate;

/// The recipe of the producer that a deferred is a pointwise function of, or void; see exec/producer.hpp.
template <class Recipe>
struct recipe_driver : std::type_identity<void> {};

template <class T>
struct driver_in : std::type_identity<void> {};
template <class Recipe, class T, int Rank, class Space>
struct driver_in<deferred<Recipe, T, Rank, Space>> : recipe_driver<Recipe> {};

template <class T>
using driver_of = typename driver_in<T>::type;

template <class T>
concept driven = !std::is_void_v<driver_of<T>>;

/// Adds the steps that `x` needs, and returns an expression over their scratch. Anything that needs none
/// comes back as it is.
template <purpose Purpose = purpose::reading, class Executor, class T>
decltype(auto) settle(scheduler<Executor>& work, const T& x) {
  if constexpr (!is_deferred<T>) {
    return (x);
  } else if constexpr (is_qualified<T>) {
    constexpr purpose of_index = Purpose == purpose::writing ? purpose::reading : Purpose;
    return detail::with_index(x, detail::settle<of_index>(work, x.index));
  } else if constexpr ((Purpose >= purpose::fusing && !fuses<T>) ||
                       (Purpose == purpose::producing && !driven<T>)) {
    return detail::settle(work, x);
  } else {
    return access::recipe(x).template settle<Purpose>(work);
  }
}

}  // namespace detail

/// Name it with `auto`: its parameters are not part of the interface.
template <class Recipe, class T, int Rank, class Space>
class deferred {
 public:
  using recipe_type = Recipe;
  using value_type = T;
  using space = Space;
  static constexpr int rank = Rank;

  explicit deferred(const Recipe& recipe) : recipe_(recipe) {}
  deferred(const deferred&) = default;
  ~deferred() = default;

  /// If a mask decides the shape, this counts it on the default executor, and waits.
  fancy::shape<Rank> shape() const {
    detail::scheduler never_submitted(detail::default_executor<Space>());
    return detail::settle<detail::purpose::fusing>(never_submitted, *this).shape();
  }
  std::int64_t extent(int axis) const { return shape()[axis]; }
  std::int64_t size() const { return detail::element_count(shape()); }

  template <class... Items>
  auto operator()(const Items&... items) const {
    return detail::subscript(*this, items...);
  }

  FANCY_REFUSE_CONVERSIONS(Rank)

  deferred& operator=(const deferred&) & = default;

  template <class Value>
  void operator=(const Value& value) const&& {
    detail::assign_by_default(*this, value);
  }

  template <class Value>
    requires(!std::is_same_v<Value, deferred>)
  void operator=(const Value& /*value*/) const& {
    detail::refuse_assignment_to_name<Value>();
  }

  T operator[](const coordinates<Rank>& /*position*/) const { return *begin(); }
  const T* begin() const {
    static_assert(detail::never<T>,
                  "fancy: a reduction or x(mask) needs fx::eval before [], begin() or fx::borrow");
    return nullptr;
  }
  const T* end() const { return begin(); }

 private:
  friend struct detail::access;

  Recipe recipe_;
};

namespace detail {

template <class Recipe, class T, int Rank, class Space>
struct operand_traits<deferred<Recipe, T, Rank, Space>> {
  static auto lower(const deferred<Recipe, T, Rank, Space>& x) {
    return detail::lower(detail::evaluate_as<array<T, Rank, Space>>(default_executor<Space>(), x));
  }
};

/// A type that builds the same expressions as T will once it is settled.
template <class T>
struct stand_in : std::type_identity<T> {};
template <class Recipe, class T, int Rank, class Space>
struct stand_in<deferred<Recipe, T, Rank, Space>> : std::type_identity<view<T, Rank, Space>> {};
template <class Recipe, class T, int Rank>
struct stand_in<deferred<Recipe, T, Rank, anywhere>>
    : std::type_identity<expression<memory<T, anywhere>, Rank, 0>> {};
template <class Index, class Policy, bool Unique>
struct stand_in<qualified_index<Index, Policy, Unique>>
    : std::type_identity<qualified_index<typename stand_in<Index>::type, Policy, Unique>> {};

/// A long formula over segments that gains axes, such as an attention weight, costs far more to compute again
/// in every column than to store.
template <class E, int ResultRank>
concept worth_storing =
    E::node_type::facts.segment_searches > 0 && leaves_of<typename E::node_type> >= 8 &&
    real_number<typename E::value_type> && !addressable<typename E::node_type> && ResultRank > E::rank;

/// <fancy/segments.hpp> has the definition.
template <class Executor, class E>
view<typename E::value_type, E::rank, typename Executor::space> stored_formula(scheduler<Executor>& work,
                                                                               const E& formula);

template <class Build, class First, class... Rest>
using lifted_result =
    std::invoke_result_t<const Build&, typename stand_in<First>::type, typename stand_in<Rest>::type...>;

template <class Build, class First, class... Rest>
struct lifted {
  static constexpr bool fuses = true;

  Build build;
  First first;
  tuple<Rest...> rest;

  /// Only the first operand is ever written: the rest are indices or values.
  template <purpose Purpose, class Executor>
  auto settle(scheduler<Executor>& work) const {
    return settle_each<Purpose>(work, std::index_sequence_for<Rest...>{});
  }

  template <purpose Purpose, class Executor, std::size_t... Ks>
  auto settle_each(scheduler<Executor>& work, std::index_sequence<Ks...> /*each*/) const {
    [[maybe_unused]] constexpr purpose others = Purpose == purpose::writing ? purpose::reading : Purpose;
    const auto& head = detail::settle<passed_to<First, Purpose>>(work, first);
    if constexpr (worth_storing<std::remove_cvref_t<decltype(head)>,
                                lifted_result<Build, First, Rest...>::rank>) {
      return build(detail::stored_formula(work, head),
                   detail::settle<passed_to<Rest, others>>(work, detail::part<Ks>(rest))...);
    } else {
      return build(head, detail::settle<passed_to<Rest, others>>(work, detail::part<Ks>(rest))...);
    }
  }

  /// A kernel holds the results of one producer.
  template <class Operand, purpose Purpose>
  static constexpr purpose passed_to =
      Purpose == purpose::producing &&
              !std::is_same_v<driver_of<Operand>, typename recipe_driver<lifted>::type>
          ? purpose::reading
          : Purpose;
};

/// `build(operands...)` now, or when they are settled if any is deferred. `build` must hold copies.
template <class Build, class First, class... Rest>
auto lift(const Build& build, const First& first, const Rest&... rest) {
  if constexpr (is_deferred<First> || (is_deferred<Rest> || ...)) {
    using result = lifted_result<Build, First, Rest...>;
    return deferred<lifted<Build, First, Rest...>, typename result::value_type, result::rank,
                    typename result::space>({build, first, detail::tuple_of(rest...)});
  } else {
    return build(first, rest...);
  }
}

/// The operand seen through the axis map `make_map(shape)`: a view stays a view, and an array an array.
template <class E, class MakeMap>
auto remap(const E& source, const MakeMap& make_map) {
  return detail::lift(
      [make_map](const auto& settled) { return detail::remap_settled(settled, make_map(settled.shape())); },
      source);
}

}  // namespace detail
}  // namespace fancy
