// unique and its relatives, isin and bincount.
#pragma once

#include <fancy/algo/sets.hpp>
#include <fancy/core.hpp>
