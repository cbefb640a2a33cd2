// What `exec.deterministic()` needs.
#pragma once

#include <fancy/algo/deterministic.hpp>
#include <fancy/core.hpp>
