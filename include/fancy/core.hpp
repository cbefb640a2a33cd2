// The quick-to-compile part of fancy: data, subscripts, pointwise functions and statements. No CCCL header.
#pragma once

#include <fancy/base/atomic.hpp>
#include <fancy/op/algorithms.hpp>
#include <fancy/op/assign.hpp>
#include <fancy/op/axes.hpp>
#include <fancy/op/evaluate.hpp>
#include <fancy/op/explain.hpp>
#include <fancy/op/extend.hpp>
#include <fancy/op/generators.hpp>
#include <fancy/op/join.hpp>
#include <fancy/op/math.hpp>
#include <fancy/op/operators.hpp>
#include <fancy/op/print.hpp>
#include <fancy/op/reshape.hpp>
#include <fancy/op/statistics.hpp>
#include <fancy/op/take.hpp>
#include <fancy/op/tie.hpp>
#include <fancy/op/update.hpp>
#include <fancy/term/index_math.hpp>
#include <fancy/view/array.hpp>
#include <fancy/view/policies.hpp>
#include <fancy/view/subscript.hpp>
#include <fancy/view/view.hpp>
#include <fancy/view/view_of.hpp>
