// Every pointwise function and cast of one element type, on the edge values of numpy/edges.py.
#pragma once

#include <cstddef>
#include <cstdint>
#include <stdexcept>
#include <string>
#include <type_traits>
#include <vector>

#include "arrays.hpp"
#include "numpy/edges.hpp"

namespace fancy::test {

template <class T>
concept has_parts = requires(T z) { z.imag(); };

template <class T>
std::string numpy_name() {
  if constexpr (std::is_same_v<T, bool>) return "bool";
  if constexpr (std::is_same_v<T, __nv_bfloat16>) return "bfloat16";
  const char* kind = has_parts<T>            ? "complex"
                     : std::is_unsigned_v<T> ? "uint"
                     : std::is_integral_v<T> ? "int"
                                             : "float";
  return kind + std::to_string(8 * sizeof(T));
}

template <class T>
std::vector<T> edge_values(const std::string& name) {
  const std::vector<edge_number> numbers = edge_row(name);
  std::vector<T> values;
  for (std::size_t k = 0; k != numbers.size(); k += has_parts<T> ? 2 : 1) {
    if constexpr (has_parts<T>) {
      using part = typename T::value_type;
      values.push_back(T(static_cast<part>(numbers[k]), static_cast<part>(numbers[k + 1])));
    } else {
      values.push_back(T(static_cast<std::conditional_t<std::is_class_v<T>, float, T>>(numbers[k])));
    }
  }
  return values;
}

template <class T>
array<T, 1, space> upload_any(const std::vector<T>& values) {
  if constexpr (std::is_same_v<T, bool>) {
    return upload_mask(shape{values.size()}, int64s(values.begin(), values.end()));
  } else {
    return upload(values);
  }
}

#ifdef __CUDACC__
template <class Expression, class T>
__global__ void read_in_one_warp(const Expression e, T* out, int count) {
  FANCY_NO_UNROLL
  for (int k = static_cast<int>(threadIdx.x); k < count; k += 32) out[k] = e[k];
}
#endif

template <class T>
void append_elements(edge_results& results, const array<T, 1, space>& elements) {
  results.type = numpy_name<T>();
  for (const T value : contents(elements)) {
    if constexpr (has_parts<T>) {
      results.parts.push_back(value.real());
      results.parts.push_back(value.imag());
    } else {
      results.parts.push_back(static_cast<std::conditional_t<std::is_class_v<T>, float, T>>(value));
    }
  }
  results.threw.resize(results.parts.size(), false);
}

/// Reads through `[]`, which compiles far quicker than a statement.
template <class Expression>
void append_results(edge_results& results, const Expression& e, int count) {
  const array<typename Expression::value_type, 1, space> out(count);
#if defined(FANCY_TEST_JIT)
  fancy::assign(jit{}, out, e);  // It has only statements.
#elif defined(__CUDACC__)
  read_in_one_warp<<<1, 32>>>(e, out.data(), count);
  REQUIRE(cudaGetLastError() == cudaSuccess);
#else
  for (int k = 0; k != count; ++k) out.data()[k] = e[k];
#endif
  append_elements(results, out);
}

template <class T>
class edge_grid {
 public:
  /// The functions whose results are T or bool, or computed in T.
  void check_exact_functions() {
    check_operators();
    const auto a = arguments("alone");
    check("round", fancy::round(a));
    check("square", fancy::square(a));
    check("abs", fancy::abs(a));
    check("isnan", fancy::isnan(a));
    check("isinf", fancy::isinf(a));
    check("isfinite", fancy::isfinite(a));
    check("real", fancy::real(a));
    check("imag", fancy::imag(a));
    check("conj", fancy::conj(a));
    if constexpr (!is_bool) check("sign", fancy::sign(a));
    if constexpr (!has_parts<T>) {
      check("floor", fancy::floor(a));
      check("ceil", fancy::ceil(a));
      check("trunc", fancy::trunc(a));
    }
    const auto [x, y] = all_pairs();
    check("power", fancy::pow(x, y));
    check("minimum", fancy::minimum(x, y));
    check("maximum", fancy::maximum(x, y));
    check("fmin", fancy::fmin(x, y));
    check("fmax", fancy::fmax(x, y));
    check("where", fancy::where(x, y, x));
  }

  /// The functions that compute in a float type, whatever T is.
  void check_float_functions() {
    const auto a = arguments("alone");
    check("exp", fancy::exp(a));
    check("exp2", fancy::exp2(a));
    check("expm1", fancy::expm1(a));
    check("log", fancy::log(a));
    check("log2", fancy::log2(a));
    check("log10", fancy::log10(a));
    check("log1p", fancy::log1p(a));
    check("sqrt", fancy::sqrt(a));
    check("rsqrt", fancy::rsqrt(a));
    check("sin", fancy::sin(a));
    check("cos", fancy::cos(a));
    check("tan", fancy::tan(a));
    check("sinh", fancy::sinh(a));
    check("cosh", fancy::cosh(a));
    check("tanh", fancy::tanh(a));
    check("arcsin", fancy::arcsin(a));
    check("arccos", fancy::arccos(a));
    check("arctan", fancy::arctan(a));
    check("arcsinh", fancy::arcsinh(a));
    check("arccosh", fancy::arccosh(a));
    check("arctanh", fancy::arctanh(a));
    check("rint", fancy::rint(a));
    if constexpr (!has_parts<T>) {
      check("cbrt", fancy::cbrt(a));
      check("erf", fancy::erf(a));
      const auto [x, y] = all_pairs();
      check("arctan2", fancy::arctan2(x, y));
      check("hypot", fancy::hypot(x, y));
      check("copysign", fancy::copysign(x, y));
    }
  }

  void check_second_names() {
    const auto a = arguments("alone");
    check("arcsin", fancy::asin(a));
    check("arccos", fancy::acos(a));
    check("arctan", fancy::atan(a));
    check("arcsinh", fancy::asinh(a));
    check("arccosh", fancy::acosh(a));
    check("arctanh", fancy::atanh(a));
    const auto [x, y] = all_pairs();
    check("power", fancy::power(x, y));
    if constexpr (!has_parts<T>) check("arctan2", fancy::atan2(x, y));
  }

  void check_weak_scalars() {
    const auto x = arguments("paired", "scalars");
    check_each_scalar("divide", [&](weak s) { return x / s; });
    if constexpr (!has_parts<T>) check_each_scalar("remainder", [&](weak s) { return x % s; });
    check_each_scalar("power", [&](weak s) { return fancy::pow(x, s); });
    check_each_scalar("less", [&](weak s) { return x < s; });
    check_each_scalar("equal", [&](weak s) { return x == s; });
    check_each_scalar("clip_below", [&](weak s) { return fancy::clip(x, s, 100); });
    check_each_scalar("clip_above", [&](weak s) { return fancy::clip(x, 1, s); });
  }

  template <class... Targets>
  void check_casts() {
    const auto a = arguments("sources");
    (check(("to_" + numpy_name<Targets>()).c_str(), fancy::astype<Targets>(a)), ...);
  }

  /// With the caller's `More` as targets too.
  template <class... More>
  void check_casts_to_built_in_types() {
    check_casts<bool, std::int8_t, std::int16_t, std::int32_t, std::int64_t, std::uint8_t, std::uint16_t,
                std::uint32_t, std::uint64_t, float, double, More...>();
  }

 private:
  static constexpr bool is_bool = std::is_same_v<T, bool>;
  using operand = view<T, 1, space>;
  using weak = std::conditional_t<std::is_same_v<T, std::uint64_t>, T,
                                  std::conditional_t<std::is_integral_v<T>, std::int64_t, double>>;
  struct operands {
    operand x, y;
  };

  void check_operators() {
    const auto a = arguments("alone");
    check("logical_not", !a);
    if constexpr (std::is_integral_v<T>) check("invert", ~a);
    if constexpr (!is_bool) {
      check("positive", +a);
      check("negative", -a);
    }
    const auto [x, y] = all_pairs();
    check("add", x + y);
    if constexpr (!is_bool) check("subtract", x - y);
    check("multiply", x * y);
    check("divide", x / y);
    if constexpr (!has_parts<T>) check("remainder", x % y);
    check("equal", x == y);
    check("not_equal", x != y);
    check("less", x < y);
    check("less_equal", x <= y);
    check("greater", x > y);
    check("greater_equal", x >= y);
    check("logical_and", x && y);
    check("logical_or", x || y);
    check("logical_xor", fancy::logical_xor(x, y));
    if constexpr (std::is_integral_v<T>) {
      check("bitwise_and", x & y);
      check("bitwise_or", x | y);
      check("bitwise_xor", x ^ y);
      check("left_shift", x << y);
      check("right_shift", x >> y);
    }
  }

  operand keep(const std::vector<T>& values) {
    count_ = static_cast<int>(values.size());
    kept_.push_back(upload_any(values));
    return operand(kept_.back().data(), shape{count_});
  }

  /// The checks that follow take their arguments from these rows.
  operand arguments(const char* first, const char* second = nullptr) {
    first_ = first;
    second_ = second;
    return keep(edge_values<T>(type_ + "." + first));
  }

  operands all_pairs() {
    first_ = second_ = "paired";
    const auto values = edge_values<T>(type_ + ".paired");
    std::vector<T> x, y;
    for (std::size_t k = 0; k != values.size() * values.size(); ++k) {
      x.push_back(values[k % values.size()]);
      y.push_back(values[k / values.size()]);
    }
    return {keep(x), keep(y)};
  }

  template <class Expression>
  void check(const char* function, const Expression& e) const {
    edge_results results;
    append_results(results, e, count_);
    check_edges(type_, function, results, first_, second_);
  }

  template <class Function>
  void check_each_scalar(const std::string& name, const Function& function) const {
    edge_results results;
    for (const weak scalar : edge_values<weak>(type_ + ".scalars")) {
      try {
        append_results(results, function(scalar), count_);
      } catch (const std::overflow_error&) {
        results.parts.resize(results.parts.size() + count_);
        results.threw.resize(results.parts.size(), true);
      }
    }
    check_edges(type_, name + "_scalar", results, first_, second_);
  }

  std::string type_ = numpy_name<T>();
  std::vector<array<T, 1, space>> kept_;
  const char* first_ = nullptr;
  const char* second_ = nullptr;
  int count_ = 0;
};

}  // namespace fancy::test
