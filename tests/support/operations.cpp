#include "operations.hpp"

#include <algorithm>
#include <fancy/deterministic.hpp>
#include <fancy/masks.hpp>
#include <fancy/prepare.hpp>
#include <fancy/reduce.hpp>
#include <fancy/sort.hpp>
#include <numeric>

namespace fancy::test {
namespace {

using exec_ref = const plain_executor&;
using views_ref = const operand_views&;

constexpr unsigned allocates = operation::allocates;
constexpr unsigned waits = operation::waits;
constexpr unsigned allocates_on_gpu = std::is_same_v<space, device> ? allocates : 0;

int64s gathered(const int64s& source, const int64s& index) {
  int64s result;
  for (const std::int64_t each : index) result.push_back(source[each]);
  return result;
}

int64s selected(const int64s& source, const std::vector<std::uint8_t>& mask) {
  int64s result;
  for (std::size_t k = 0; k != mask.size(); ++k)
    if (mask[k] != 0) result.push_back(source[k]);
  return result;
}

void scatter(int64s& target, const int64s& index, const int64s& values) {
  for (std::size_t k = 0; k != index.size(); ++k) target[index[k]] = values[k];
}

void scatter_add(int64s& target, const int64s& index, const int64s& values) {
  for (std::size_t k = 0; k != index.size(); ++k) target[index[k]] += values[k];
}

void write_prefix(int64s& target, const int64s& prefix) {
  std::copy(prefix.begin(), prefix.end(), target.begin());
}

void plain_gather(operand_values& x) { x.target = gathered(x.values, x.index); }
void plain_scatter(operand_values& x) { scatter(x.target, x.order, x.values); }
void plain_add_at(operand_values& x) { scatter_add(x.target, x.index, x.values); }

void plain_copy_where(operand_values& x) {
  for (std::size_t k = 0; k != x.mask.size(); ++k)
    if (x.mask[k] != 0) x.target[k] = x.values[x.index[k]];
}

void plain_compact(operand_values& x, const int64s& source) {
  const int64s kept = selected(gathered(source, x.index), x.mask);
  write_prefix(x.target, kept);
  x.second[0] = std::ssize(kept);
}

std::int64_t plain_dot(const operand_values& x, const int64s& source) {
  const int64s picks = gathered(source, x.index);
  return std::inner_product(picks.begin(), picks.end(), x.values.begin(), std::int64_t{0});
}

std::vector<operation> indexing() {
  return {
      {"gather", 0, [](exec_ref exec, views_ref x) { assign(exec, x.target, x.values(x.index)); },
       plain_gather},
      {"scatter", 0, [](exec_ref exec, views_ref x) { assign(exec, x.target(x.order), x.values); },
       plain_scatter},
      {"add_at", 0, [](exec_ref exec, views_ref x) { add_at(exec, x.target(x.index), x.values); },
       plain_add_at},
      {"gather in place", allocates,
       [](exec_ref exec, views_ref x) { assign(exec, x.target, x.target(x.order)); },
       [](operand_values& x) { x.target = gathered(x.target, x.order); }},
      {"scatter into its own index", allocates,
       [](exec_ref exec, views_ref x) { assign(exec, x.second(x.second(x.order)), x.values); },
       [](operand_values& x) { scatter(x.second, gathered(x.second, x.order), x.values); }},
      {"compound scatter", allocates,
       [](exec_ref exec, views_ref x) { update(exec, x.target(x.order), x.values, plus{}); },
       [](operand_values& x) { scatter_add(x.target, x.order, x.values); }},
      {"tie", allocates,
       [](exec_ref exec, views_ref x) {
         assign(exec, fancy::tie(x.target, x.second), x.second(x.order), x.target);
       },
       [](operand_values& x) { x.second = std::exchange(x.target, gathered(x.second, x.order)); }},
      {"deterministic tie", allocates,
       [](exec_ref exec, views_ref x) {
         assign(exec.deterministic(), fancy::tie(x.target(x.index), x.second(x.index)), x.values, x.order);
       },
       [](operand_values& x) { scatter(x.target, x.index, x.values), scatter(x.second, x.index, x.order); }},
      {"eval", allocates,
       [](exec_ref exec, views_ref x) { assign(exec, x.target, eval(exec, x.values(x.index))); },
       plain_gather},
      {"to_host and to_device", allocates | waits,
       [](exec_ref exec, views_ref x) {
         const auto on_host = to_host(exec, x.values(x.index));
#ifdef __CUDACC__
         assign(exec, x.target, to_device(exec, on_host));
#else
         assign(exec, x.target, on_host);
#endif
       },
       plain_gather},
  };
}

std::vector<operation> strict_statements() {
  return {
      {"deterministic scatter", allocates_on_gpu,
       [](exec_ref exec, views_ref x) { assign(exec.deterministic(), x.target(x.index), x.values); },
       [](operand_values& x) { scatter(x.target, x.index, x.values); }},
      {"deterministic add_at", allocates_on_gpu,
       [](exec_ref exec, views_ref x) { add_at(exec.deterministic(), x.target(x.index), x.values); },
       plain_add_at},
      {"validated scatter", allocates_on_gpu | operation::validates,
       [](exec_ref exec, views_ref x) { assign(exec.validated(), x.target(x.order), x.values); },
       plain_scatter},
      {"prepare and add_at", allocates | waits,
       [](exec_ref exec, views_ref x) { prepared_add_at(exec, x)(exec); }, plain_add_at},
      {"partition_index and take", allocates | waits,
       [](exec_ref exec, views_ref x) {
         assign(exec, x.target,
                take(x.values, partition_index<std::int64_t>(exec, x.index, x.values.size())));
       },
       plain_gather},
  };
}

std::vector<operation> masking() {
  return {
      {"masked fill", 0, [](exec_ref exec, views_ref x) { assign(exec, x.target(x.mask(x.order)), 7); },
       [](operand_values& x) {
         for (std::size_t k = 0; k != x.mask.size(); ++k)
           if (x.mask[x.order[k]] != 0) x.target[k] = 7;
       }},
      {"masked update", 0,
       [](exec_ref exec, views_ref x) { update(exec, x.target(x.mask(x.order)), 7, plus{}); },
       [](operand_values& x) {
         for (std::size_t k = 0; k != x.mask.size(); ++k)
           if (x.mask[x.order[k]] != 0) x.target[k] += 7;
       }},
      {"copy_where", 0,
       [](exec_ref exec, views_ref x) { copy_where(exec, x.target, x.values(x.index), x.mask); },
       plain_copy_where},
      {"compact", allocates_on_gpu,
       [](exec_ref exec, views_ref x) { compact(exec, x.target, x.second(0), x.values(x.index), x.mask); },
       [](operand_values& x) { plain_compact(x, x.values); }},
      {"compact in place", allocates,
       [](exec_ref exec, views_ref x) { compact(exec, x.target, x.second(0), x.target(x.index), x.mask); },
       [](operand_values& x) { plain_compact(x, x.target); }},
      {"masked read and write", allocates | waits,
       [](exec_ref exec, views_ref x) { assign(exec, x.target(x.mask), x.values(x.index)(x.mask)); },
       plain_copy_where},
      {"nonzero", allocates | waits,
       [](exec_ref exec, views_ref x) {
         const auto positions = nonzero(exec, x.mask(x.order) || x.mask)[0];
         assign(exec, x.target(slice(0, positions.size())), positions);
       },
       [](operand_values& x) {
         std::size_t count = 0;
         for (std::int64_t k = 0; k != std::ssize(x.mask); ++k)
           if (x.mask[x.order[k]] != 0 || x.mask[k] != 0) x.target[count++] = k;
       }},
  };
}

std::vector<operation> algorithms() {
  return {
      {"sum", operation::splits,
       [](exec_ref exec, views_ref x) { assign(exec, x.target(0), sum(x.values(x.index) * x.values)); },
       [](operand_values& x) { x.target[0] = plain_dot(x, x.values); }},
      {"sum into its operand", allocates,
       [](exec_ref exec, views_ref x) { assign(exec, x.target(0), sum(x.target(x.index) * x.values)); },
       [](operand_values& x) { x.target[0] = plain_dot(x, x.target); }},
      {"masked sum", operation::splits,
       [](exec_ref exec, views_ref x) { assign(exec, x.target(0), sum(x.values(x.index)(x.mask))); },
       [](operand_values& x) {
         const int64s kept = selected(gathered(x.values, x.index), x.mask);
         x.target[0] = std::accumulate(kept.begin(), kept.end(), std::int64_t{0});
       }},
      {"argmax", operation::splits,
       [](exec_ref exec, views_ref x) { assign(exec, x.target(0), argmax(x.values(x.order) * x.values)); },
       [](operand_values& x) {
         int64s products = gathered(x.values, x.order);
         for (std::size_t k = 0; k != products.size(); ++k) products[k] *= x.values[k];
         x.target[0] = std::max_element(products.begin(), products.end()) - products.begin();
       }},
      {"sort", allocates,
       [](exec_ref exec, views_ref x) { assign(exec, x.target, fancy::sort(exec, x.values(x.index))); },
       [](operand_values& x) {
         plain_gather(x);
         std::sort(x.target.begin(), x.target.end());
       }},
      {"argsort", allocates,
       [](exec_ref exec, views_ref x) { assign(exec, x.target, argsort(exec, x.values(x.index))); },
       [](operand_values& x) {
         const int64s keys = gathered(x.values, x.index);
         std::iota(x.target.begin(), x.target.end(), 0);
         std::stable_sort(x.target.begin(), x.target.end(),
                          [&](std::int64_t a, std::int64_t b) { return keys[a] < keys[b]; });
       }},
      {"cumsum", allocates,
       [](exec_ref exec, views_ref x) { assign(exec, x.target, cumsum(exec, x.values(x.index), 0)); },
       [](operand_values& x) {
         plain_gather(x);
         std::partial_sum(x.target.begin(), x.target.end(), x.target.begin());
       }},
  };
}

}  // namespace

const std::vector<operation>& operations() {
  static const std::vector<operation> all = [] {
    std::vector<operation> joined;
    for (const auto& group : {indexing(), strict_statements(), masking(), algorithms()})
      joined.insert(joined.end(), group.begin(), group.end());
    return joined;
  }();
  return all;
}

const operation& operation_named(const std::string& name) {
  for (const operation& each : operations())
    if (each.name == name) return each;
  throw std::invalid_argument("no operation is called " + name);
}

queued_work prepared_add_at(const plain_executor& exec, const operand_views& on) {
  return [on, prepared = prepare(exec, on.index, on.target.size())](const plain_executor& later) {
    add_at(later, on.target(prepared), on.values);
  };
}

}  // namespace fancy::test
