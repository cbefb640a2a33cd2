// Every `*_at` function on the built-in element types.
#include <functional>

#include "support/accumulation_checks.hpp"

namespace accumulation_types_test {
namespace {

/// Its arguments are not interchangeable, but the order of updates does not matter.
struct add_square {
  template <class T>
  HOST_DEVICE T operator()(T old, T value) const {
    return static_cast<T>(old + value * value);
  }
};

template <class T>
void check_callers_operation(T (*make)(int)) {
  const auto at = [](const auto&... arguments) { fx::reduce_at(arguments..., add_square{}); };
  check_accumulation(make, at, [](T old, T value) { return old + value * value; });
}

template <class Index>
void check_index_type() {
  check_accumulation<Index>(scrambled<std::int32_t>, AT(add), wrapping_sum);
}

}  // namespace

TEST_CASE_TEMPLATE("integer sums wrap, and maxima follow the sign", T, std::int8_t, std::uint8_t,
                   std::int16_t, std::uint16_t, std::int32_t, std::uint32_t, std::int64_t, std::uint64_t) {
  check_accumulation(scrambled<T>, AT(add), wrapping_sum);
  check_accumulation(scrambled<T>, AT(maximum), greatest);
}

TEST_CASE_TEMPLATE("the other operations, at each width", T, std::int8_t, std::uint16_t, std::int32_t,
                   std::uint64_t) {
  check_accumulation(scrambled<T>, AT(multiply), wrapping_product);
  check_accumulation(scrambled<T>, AT(minimum), least);
  check_accumulation(scrambled<T>, AT(and), std::bit_and<>{});
  check_accumulation(scrambled<T>, AT(or), std::bit_or<>{});
  check_accumulation(scrambled<T>, AT(xor), std::bit_xor<>{});
}

TEST_CASE("for bool, a sum is `or` and a product is `and`") {
  const auto mostly_false = [](int k) { return k % 4 == 0; };
  const auto mostly_true = [](int k) { return k % 4 != 0; };
  check_accumulation(mostly_false, AT(add), std::logical_or<>{});
  check_accumulation(mostly_false, AT(maximum), std::logical_or<>{});
  check_accumulation(mostly_false, AT(or), std::logical_or<>{});
  check_accumulation(mostly_false, AT(xor), std::not_equal_to<>{});
  check_accumulation(mostly_true, AT(multiply), std::logical_and<>{});
  check_accumulation(mostly_true, AT(minimum), std::logical_and<>{});
  check_accumulation(mostly_true, AT(and), std::logical_and<>{});
}

TEST_CASE_TEMPLATE("floats", T, float, double) {
  check_real_accumulations<T>();
  check_special_values<T>();
}

TEST_CASE("reduce_at takes the caller's operation") {
  check_callers_operation(scrambled<std::uint8_t>);
  check_callers_operation(scrambled<std::int16_t>);
  check_callers_operation(small<float>);
  check_callers_operation(scrambled<std::uint64_t>);
}

TEST_CASE("narrow and unsigned indices") {
  check_index_type<std::int8_t>();
  check_index_type<std::uint8_t>();
  check_index_type<std::uint16_t>();
  check_index_type<std::uint64_t>();
  const auto counts = zeros(300);
  fx::add_at(counts(array_of<std::uint8_t>({255, 200, 255})), array_of({1}));
  fx::add_at(counts(array_of<std::int8_t>({-1, -128})), array_of({1}));
  ints expected(300);
  expected[255] = 2;
  expected[200] = expected[299] = expected[172] = 1;
  CHECK(contents(counts) == expected);
}

TEST_CASE("16-bit updates stay inside an allocation that ends within a word") {
  check_sums_in_exact_memory<std::uint16_t>(100, 65500, 64);
}

}  // namespace accumulation_types_test
