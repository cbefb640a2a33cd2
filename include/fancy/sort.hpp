// sort, argsort, topk, searchsorted and cumsum.
#pragma once

#include <fancy/algo/sort.hpp>
#include <fancy/core.hpp>
#include <fancy/op/search.hpp>
