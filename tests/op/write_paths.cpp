// The table of support/write_table.hpp. By default each way to write meets each policy and each pair of
// types; the full device suite builds this file once more for each other pair, with every policy.
#include "support/write_table.hpp"

namespace write_paths_test {

using namespace write_table;

#ifdef FANCY_TEST_ARITHMETIC

TEST_CASE("every way to accumulate, under every policy") { check_every_policy<FANCY_TEST_ARITHMETIC>(); }

#else

TEST_CASE("every way to accumulate, under every policy") { check_every_policy<int_plus_float>(); }

TEST_CASE_TEMPLATE("every way to accumulate, in other types", Arithmetic, float_times_double,
                   least_of_byte_and_int) {
  check_accumulation<Arithmetic, checked>();
}

TEST_CASE_TEMPLATE("a prepared or partitioned index keeps its policy", Policy, checked, promised, clipped,
                   wrapped, skipping, filling) {
  check_reads_and_assignments<Policy>();
}

TEST_CASE("every way to accumulate reports a bad index, and a validated one writes nothing") {
  ints index = indices_for<checked>();
  index[count / 2] = rows;
  const auto i = upload(index);
  const auto v = upload(fx::shape{count, width}, floats(std::size_t{count} * width, 1));
  for_each_way<checked>(fx::plus{}, [&](const std::string& way, const auto& write) {
    if (way == "atomic") return;  // the caller's own kernel has nowhere to report to
    CAPTURE(way);
    const auto x = zeros(rows, width);
    CHECK(index_error_of([&] { write(fx::borrow(x), fx::borrow(i), fx::borrow(v)); }) ==
          bad_index(rows, 0, rows));
    if (contains(way, "validated")) CHECK(contents(x) == ints(std::size_t{rows} * width));
  });
}

#endif

}  // namespace write_paths_test
