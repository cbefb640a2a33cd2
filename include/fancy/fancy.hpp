// All of fancy.
#pragma once

#include <fancy/core.hpp>
#include <fancy/deterministic.hpp>
#include <fancy/dynamic.hpp>
#include <fancy/masks.hpp>
