// A prepared index, for repeated accumulations.
#pragma once

#include <fancy/algo/partitioned.hpp>
#include <fancy/algo/prepare.hpp>
#include <fancy/core.hpp>
