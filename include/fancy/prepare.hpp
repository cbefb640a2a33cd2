// A prepared index, for repeated accumulations.
#pragma once

#include <fancy/algo/prepare.hpp>
#include <fancy/core.hpp>
