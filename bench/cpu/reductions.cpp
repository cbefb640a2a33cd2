// Plain reductions of a matrix, whole and along each axis, and softmax.
#include <fancy/reduce.hpp>

#include "cpu/views.hpp"

namespace bench::cpu {
namespace {

template <class T, auto Reduce, int... Axis>
void reduce(const arguments& given, int threads) {
  const auto result = Reduce(as<T, 2>(given[1]), Axis...);
  fx::assign(fx::cpu{threads}, as<typename decltype(result)::value_type, 1>(given[0]), result);
}

template <class T, auto Reduce>
statements each_way(const std::string& name) {
  return {{name + "_all", reduce<T, Reduce>},
          {name + "_0", reduce<T, Reduce, 0>},
          {name + "_1", reduce<T, Reduce, 1>}};
}

void softmax(const arguments& given, int threads) {
  fx::assign(fx::cpu{threads}, as<float, 2>(given[0]), fx::softmax(as<float, 2>(given[1]), 1));
}

constexpr auto sum = [](auto... each) { return fx::sum(each...); };
constexpr auto max = [](auto... each) { return fx::max(each...); };
constexpr auto argmax = [](auto... each) { return fx::argmax(each...); };
constexpr auto any = [](auto... each) { return fx::any(each...); };
constexpr auto count = [](auto... each) { return fx::count_nonzero(each...); };

const registration families[] = {
    {fancy_statements, each_way<float, sum>("sum")},       {fancy_statements, each_way<float, max>("max")},
    {fancy_statements, each_way<float, argmax>("argmax")}, {fancy_statements, each_way<bool, any>("any")},
    {fancy_statements, each_way<bool, count>("count")},    {fancy_statements, {{"softmax", softmax}}}};

}  // namespace
}  // namespace bench::cpu
