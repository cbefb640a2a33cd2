// Every pointwise function and cast of built-in types, against NumPy on their edge values. The other integer
// types are in more_edge_values.cpp.
#include <cstdint>
#include <type_traits>

#include "support/edge_grid.hpp"
#include "support/harness.hpp"

TEST_CASE_TEMPLATE("edge values of a built-in type", T, bool, std::int8_t, std::int32_t, std::uint64_t, float,
                   double) {
  edge_grid<T> grid;
  grid.check_exact_functions();
  grid.check_weak_scalars();
  grid.check_casts_to_built_in_types();
  if constexpr (std::is_floating_point_v<T>) grid.check_float_functions();
}

TEST_CASE("edge values under the functions' second names") { edge_grid<float>().check_second_names(); }
