// Solves A x = b by conjugate gradients, for a sparse matrix in CSR form.
// One iteration is captured as a CUDA graph and replayed. Its scalars never leave the device.
#include <cmath>
#include <fancy/segments.hpp>
#include <vector>

#include "example.hpp"

namespace fx = fancy;
using namespace fancy::indexing;

constexpr int side = 96, unknowns = side * side;
constexpr int iterations_between_looks = 20, most_iterations = 1000;
constexpr double tolerance = 1e-9;  // of the residual's norm, relative to b's

template <class T, int Rank>
using on_device = fx::array<T, Rank, fx::device>;

/// Poisson's equation on a square grid, by the five-point stencil: symmetric and positive definite.
struct poisson_matrix {
  std::vector<int> offsets{0}, column;
  std::vector<double> value;

  poisson_matrix() {
    for (int row = 0; row < unknowns; ++row) {
      if (row >= side) add(row - side, -1);
      if (row % side > 0) add(row - 1, -1);
      add(row, 4);
      if (row % side < side - 1) add(row + 1, -1);
      if (row < unknowns - side) add(row + side, -1);
      offsets.push_back(static_cast<int>(column.size()));
    }
  }

  void add(int place, double entry) {
    column.push_back(place);
    value.push_back(entry);
  }
};

struct solver {
  on_device<int, 1> offsets, column;
  on_device<double, 1> value;
  on_device<double, 1> x{unknowns}, residual{unknowns}, direction{unknowns}, product{unknowns};
  on_device<double, 0> squared_norm{}, squared_before{}, step{};

  void start(const on_device<double, 1>& b) const {
    x(ellipsis) = 0;
    fx::assign(fx::tie(residual, direction), b, b);
    squared_norm(ellipsis) = fx::sum(b * b);
  }

  /// Nothing here waits: the segments are given their total, and each scalar is an array of rank 0.
  void iterate() const {
    product(ellipsis) = fx::sum(value * direction(column), fx::segments(offsets, column.size()));
    step(ellipsis) = squared_norm / fx::sum(direction * product);
    fx::assign(fx::tie(x, residual), x + step * direction, residual - step * product);

    squared_before(ellipsis) = squared_norm;
    squared_norm(ellipsis) = fx::sum(residual * residual);
    direction(ellipsis) = residual + squared_norm / squared_before * direction;
  }
};

/// |b - A x| / |b|, by plain loops. The solver's own residual comes from a recurrence, and may drift from it.
double true_residual(const poisson_matrix& a, const fx::array<double, 1, fx::host>& x,
                     const fx::array<double, 1, fx::host>& b) {
  double missing = 0, whole = 0;
  for (int row = 0; row < unknowns; ++row) {
    double difference = b[row];
    for (int k = a.offsets[row]; k < a.offsets[row + 1]; ++k) difference -= a.value[k] * x[a.column[k]];
    missing += difference * difference;
    whole += b[row] * b[row];
  }
  return std::sqrt(missing / whole);
}

void solve(cudaStream_t stream) {
  const fx::scope on_stream(fx::gpu{stream});  // every array and statement below uses it

  const poisson_matrix a;
  const auto b = example::random(std::normal_distribution<double>(), unknowns);
  const solver cg{.offsets = fx::to_device(fx::view_of(a.offsets)),
                  .column = fx::to_device(fx::view_of(a.column)),
                  .value = fx::to_device(fx::view_of(a.value))};
  cg.start(fx::to_device(b));
  const double goal = tolerance * tolerance * fx::item(cg.squared_norm);

  const example::graph captured(stream, [&] { cg.iterate(); });

  // item waits, so the host looks only now and then. It would throw fx::index_error for a malformed matrix.
  int iterations = 0;
  for (; iterations < most_iterations && fx::item(cg.squared_norm) > goal;
       iterations += iterations_between_looks)
    for (int k = 0; k < iterations_between_looks; ++k) captured.replay();

  const double reached = true_residual(a, fx::to_host(cg.x), b);
  std::cout << "Replayed one graph " << iterations << " times; the relative residual is " << reached << ".\n";
  example::require(reached < 2 * tolerance, "the solution does not satisfy the equations");
}

int main() { return example::run_on_new_stream(solve); }
