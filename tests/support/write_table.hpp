// Every way to write, every index policy, mixed element types and targets that overlap themselves, against
// one plain loop. A new way to write is one more entry in for_each_way.
#pragma once

#include <algorithm>
#include <cmath>
#include <fancy/dynamic.hpp>
#include <fancy/iterator.hpp>
#include <fancy/prepare.hpp>

#include "ordering.hpp"

namespace fancy::test::write_table {

inline constexpr int rows = 5;
inline constexpr int width = 4;
inline constexpr int count = 700;  // so that some rows are named too often for one thread
inline constexpr int skipped = -1;

// Policies: the indices that each may be given, and the row that one names.

struct checked {
  static constexpr int lowest = -rows, highest = rows - 1;
  static auto on(const auto& index) { return index; }
  static int row(int index) { return index < -rows || index >= rows ? skipped : (index + rows) % rows; }
};
struct promised {
  static constexpr int lowest = 0, highest = rows - 1;
  static auto on(const auto& index) { return unchecked(index); }
  static int row(int index) { return index; }
};
struct any_index {
  static constexpr int lowest = -2 * rows, highest = 2 * rows;
};
struct clipped : any_index {
  static auto on(const auto& index) { return clip(index); }
  static int row(int index) { return std::clamp(index, 0, rows - 1); }
};
struct wrapped : any_index {
  static auto on(const auto& index) { return wrap(index); }
  static int row(int index) { return (index + 2 * rows) % rows; }
};
struct skipping : any_index {
  static auto on(const auto& index) { return or_skip(index); }
  static int row(int index) { return index < 0 || index >= rows ? skipped : index; }
};
struct filling : skipping {
  static constexpr int fill = 1;  // a valid row, which nothing may take for one
  static auto on(const auto& index) { return or_fill(index, fill); }
};

/// The first is 0, so that the first update always lands.
template <class Policy>
ints indices_for() {
  ints index(count);
  for (int k = 1; k != count; ++k)
    index[k] = Policy::lowest + (k * k + k / 3) % (Policy::highest - Policy::lowest + 1);
  return index;
}

// Arithmetic: each is exact in double and in any order, and a mixed one is wrong if its update is cast first.

struct int_plus_float {
  using target = int;
  using value = float;
  using operation = plus;
  static constexpr int start = 16'777'217;  // not a float
  static float update(int k) { return -0.5F * static_cast<float>(k % 4); }
  static double step(double old, double update) { return old + update; }
};
struct int_plus_int : int_plus_float {
  using value = int;
  static int update(int k) { return k % 7 - 3; }
};
struct float_times_double {
  using target = float;
  using value = double;
  using operation = multiplies;
  static constexpr float start = 0x1p-120F;
  static double update(int k) { return k == 0 ? 0x1p130 : k % 97 == 0 ? 2 : 1; }
  static double step(double old, double update) { return old * update; }
};
struct least_of_byte_and_int {
  using target = std::uint8_t;
  using value = int;
  using operation = smaller;
  static constexpr std::uint8_t start = 250;
  static int update(int k) { return 100 + k * 37 % 500; }
  static double step(double old, double update) { return std::min(old, update); }
};

/// Dense; then rows, columns or both that are one place; then rows that meet their neighbours.
inline constexpr strides<2> layouts[] = {{width, 1}, {0, 1}, {1, 0}, {0, 0}, {1, 1}};

template <class Offsets, class T, class Values, class Op>
struct own_atomics {
  Offsets places;
  T* data;
  Values values;
  Op op;
  HOST_DEVICE void operator()(int k) const {
    const std::int64_t place = places[{k / width, k % width}];
    if (place != no_offset) atomic_update(data + place, values[{k / width, k % width}], op);
  }
};

template <class Iterator, class U>
struct own_copy {
  Iterator out;
  const U* values;
  HOST_DEVICE void operator()(int k) const { out[k] = values[k]; }
};

#ifdef TESTS_DEVICE
template <class Body>
__global__ void call_for_each_update(Body body) {
  body(static_cast<int>(blockIdx.x * width + threadIdx.x));
}
#endif

template <class Body>
void for_each_update(const Body& body) {
#ifdef TESTS_DEVICE
  call_for_each_update<<<count, width>>>(body);
#else
  for (int k = 0; k != count * width; ++k) body(k);
#endif
}

/// Calls `check(name, write)`, where `write(x, i, v)` must do `reduce_at(x(Policy::on(i)), v, op)`.
template <class Policy, class Op, class Check>
void for_each_way(const Op& op, const Check& check) {
  const auto statement_on = [&](const auto& exec) {
    return [&op, exec](auto x, auto i, auto v) { reduce_at(exec, x(Policy::on(i)), v, op); };
  };
  const auto prepared_on = [&](const auto& exec) {
    return [&op, exec](auto x, auto i, auto v) { reduce_at(exec, x(prepare(Policy::on(i), rows)), v, op); };
  };
  for_each_executor([&](const auto& exec) {
    check("plain", statement_on(exec));
    check("validated", statement_on(exec.validated()));
  });
  for_each_ordering([&](const auto& exec) {
    check("deterministic", statement_on(exec));
    check("deterministic and validated", statement_on(exec.validated()));
  });
  check("prepared", prepared_on(plain_executor{}));
  check("prepared and validated", prepared_on(plain_executor{}.validated()));
#ifndef TESTS_DEVICE
  check("prepared, as on a GPU", prepared_on(gpu_like_executor{}));
#endif
  check("atomic", [&](auto x, auto i, auto v) {
    const auto places = borrow(offsets(x(Policy::on(i))));
    for_each_update(own_atomics<decltype(places), typename decltype(x)::value_type, decltype(v), Op>{
        places, x.data(), v, op});
  });
  check("iterator", [&](auto x, auto i, auto v) {
    const auto out = reduce_at_iterator(x(Policy::on(i)), op);
    for_each_update(own_copy<decltype(out), typename decltype(v)::value_type>{out, v.data()});
  });
  if constexpr (std::is_same_v<Policy, checked>) {  // run-time subscripts have no policies
    check("run-time", [&](auto x, auto i, auto v) {
      reduce_at(dynamic_view<typename decltype(x)::value_type, space>(x)({i}), v, op);
    });
  }
}

template <class Arithmetic, class Policy>
void check_accumulation() {
  using T = typename Arithmetic::target;
  using U = typename Arithmetic::value;
  const ints index = indices_for<Policy>();
  std::vector<U> updates;
  for (int k = 0; k != count * width; ++k) updates.push_back(Arithmetic::update(k));
  const auto i = upload(index);
  const auto v = upload(shape{count, width}, updates);
  const std::vector<T> before(std::size_t{rows} * width, Arithmetic::start);
  for (const strides<2>& steps : layouts) {
    INFO("strides ", steps[0], ", ", steps[1]);
    std::vector<T> expected = before;
    for (int k = 0; k != count * width; ++k) {
      const int row = Policy::row(index[k / width]);
      if (row == skipped) continue;
      T& place = expected[row * steps[0] + k % width * steps[1]];
      place = static_cast<T>(Arithmetic::step(place, updates[k]));
    }
    for_each_way<Policy>(typename Arithmetic::operation{}, [&](const std::string& way, const auto& write) {
      CAPTURE(way);
      const auto storage = upload(before);
      write(view<T, 2, space>(storage.data(), {rows, width}, steps), borrow(i), borrow(v));
      CHECK(contents(storage) == expected);
    });
  }
}

/// An index that has been sorted or grouped still reads, and assigns, under its own policy.
template <class Policy>
void check_reads_and_assignments() {
  const ints index = indices_for<Policy>();
  const auto i = upload(index);
  ints read;
  ints incremented{10, 11, 12, 13, 14};
  for (const int each : index) {
    const int row = Policy::row(each);
    read.push_back(row != skipped ? 10 + row : std::is_same_v<Policy, filling> ? filling::fill : 0);
    if (row != skipped) incremented[row] = 11 + row;
  }
  const auto x = upload(sequence(rows, 10));
  const auto sorted = prepare(Policy::on(i), rows);
  CHECK(values_of(x(sorted)) == read);
  CHECK(values_of(take(x, partition_index<int>(Policy::on(i), rows))) == read);
  x(sorted) += 1;
  CHECK(contents(x) == incremented);
}

template <class Arithmetic>
void check_every_policy() {
  [&]<class... Policies>() {
    (check_accumulation<Arithmetic, Policies>(), ...);
  }.template operator()<checked, promised, clipped, wrapped, skipping, filling>();
}

}  // namespace fancy::test::write_table
