// The integer types that edge_values.cpp leaves out, to keep the default suite quick to compile.
#include <cstdint>

#include "support/edge_grid.hpp"
#include "support/harness.hpp"

TEST_CASE_TEMPLATE("edge values of another integer type", T, std::int16_t, std::int64_t, std::uint8_t,
                   std::uint16_t, std::uint32_t) {
  edge_grid<T> grid;
  grid.check_exact_functions();
  grid.check_weak_scalars();
  grid.check_casts_to_built_in_types();
}

// Integers are only converted for these, so two will do: the widest that becomes a float, and the next.
TEST_CASE_TEMPLATE("edge values of integers in functions of floats", T, std::int16_t, std::uint32_t) {
  edge_grid<T>().check_float_functions();
}
