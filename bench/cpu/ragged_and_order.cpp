// Segments, scans, sorts and searches. A result that is an array is also copied to the target.
#include <fancy/segments.hpp>
#include <fancy/sort.hpp>

#include "cpu/views.hpp"

namespace bench::cpu {
namespace {

using namespace fx::indexing;

template <int Rank>
void segment_sums(const arguments& given, int threads) {
  const auto v = as<float, Rank>(given[1]);
  fx::assign(fx::cpu{threads}, as<float, Rank>(given[0]),
             fx::sum(v, fx::segments(as<int, 1>(given[2]), v.extent(0))));
}

template <int Rank>
void csr_product(const arguments& given, int threads) {
  const auto gathered = as<float, Rank>(given[1])(as<int, 1>(given[3]));
  const auto weight = as<float, 1>(given[4]);
  const auto rows = fx::segments(as<int, 1>(given[2]), weight.size());
  if constexpr (Rank == 1) {
    fx::assign(fx::cpu{threads}, as<float, 1>(given[0]), fx::sum(gathered * weight, rows));
  } else {
    fx::assign(fx::cpu{threads}, as<float, 2>(given[0]), fx::sum(gathered * weight(_, newaxis), rows));
  }
}

template <int Axis>
void running_sums(const arguments& given, int threads) {
  fx::assign(fx::cpu{threads}, as<float, 2>(given[0]), fx::cumulative_sum(as<float, 2>(given[1]), Axis));
}

void sort_rows(const arguments& given, int threads) {
  const fx::cpu exec{threads};
  fx::assign(exec, as<float, 2>(given[0]), fx::sort(exec, as<float, 2>(given[1])));
}

void top_values(const arguments& given, int threads) {
  const fx::cpu exec{threads};
  const auto y = as<float, 2>(given[0]);
  fx::assign(exec, y, fx::topk(exec, as<float, 2>(given[1]), y.extent(1), fx::ascending).values);
}

void search(const arguments& given, int threads) {
  fx::assign(fx::cpu{threads}, as<int64_t, 1>(given[0]),
             fx::searchsorted(as<float, 1>(given[1]), as<float, 1>(given[2])));
}

const registration family(fancy_statements, {{"segment_sums", segment_sums<1>},
                                             {"segment_rows", segment_sums<2>},
                                             {"csr_vector", csr_product<1>},
                                             {"csr_matrix", csr_product<2>},
                                             {"cumsum_0", running_sums<0>},
                                             {"cumsum_1", running_sums<1>},
                                             {"stable_16", sort_rows},
                                             {"stable_1000", sort_rows},
                                             {"stable_all", sort_rows},
                                             {"sort_16", sort_rows},
                                             {"sort_1000", sort_rows},
                                             {"sort_all", sort_rows},
                                             {"top_experts", top_values},
                                             {"top_tokens", top_values},
                                             {"top_many", top_values},
                                             {"bucketize", search},
                                             {"searchsorted", search}});

}  // namespace
}  // namespace bench::cpu
