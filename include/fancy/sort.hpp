// sort, argsort and cumsum.
#pragma once

#include <fancy/algo/sort.hpp>
#include <fancy/core.hpp>
