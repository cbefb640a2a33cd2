// Written by generate.py: do not edit.
// clang-format off
#include "numpy/reduction_trees.hpp"

TEST_CASE("reduction tree 3.0") {
  check_tree(TREE_OF((b(_, _, fx::wrap(columns)) + fx::argmax((a - fx::min(fx::maximum((a(fx::wrap(rows)) - b), fx::argmax(a(fx::wrap(rows)), 2, fx::keepdims)), 1, fx::keepdims)), 1, fx::keepdims))), {
    {{67, 1, 130}, {0, 0}, 18446744073708305699U},
    {{600, 2, 2}, {0, 3}, 219693U},
    {{17, 17, 5}, {0, 0}, 4018627U},
    {{17, 67, 3}, {0, 0}, 34906933U},
    {{8, 32, 8}, {0, 0}, 11825476U},
    {{1, 8, 5}, {0, 0}, 1650U},
  });
}

TEST_CASE("reduction tree 3.1") {
  check_tree(TREE_OF(fx::max((a * fx::count_nonzero((a - fx::sum(a, 1, 2, fx::keepdims)), 2, fx::keepdims)), 2)), {
    {{17, 17, 1}, {3, 0}, 4901U},
    {{5, 32, 2}, {0, 2}, 89434U},
    {{1, 5, 32}, {2, 0}, 5120U},
    {{5, 4, 5}, {0, 0}, 8840U},
    {{130, 1, 17}, {0, 1}, 1497184U},
    {{130, 3, 3}, {3, 0}, 1290069U},
  });
}

TEST_CASE("reduction tree 3.2") {
  check_tree(TREE_OF(fx::sum((a - fx::argmax(a, 1, fx::keepdims)), 2)), {
    {{3, 4, 130}, {0, 2}, 18446744073709539599U},
    {{2, 4, 130}, {0, 2}, 18446744073709546098U},
    {{8, 8, 5}, {0, 0}, 18446744073709520501U},
    {{67, 1, 8}, {2, 0}, 3898U},
    {{2, 3, 1}, {0, 0}, 18446744073709551602U},
    {{8, 2, 17}, {1, 0}, 18446744073709551450U},
  });
}

TEST_CASE("reduction tree 3.3") {
  check_tree(TREE_OF(fx::argmax(fx::sum((b(_, _, fx::wrap(columns)) * a), 2), 1)), {
    {{130, 5, 3}, {0, 0}, 18745U},
    {{1, 4, 4}, {0, 0}, 2U},
    {{130, 1, 1}, {0, 0}, 0U},
    {{2, 17, 4}, {0, 0}, 27U},
    {{32, 32, 5}, {0, 0}, 9379U},
    {{2, 1, 67}, {0, 0}, 0U},
  });
}

TEST_CASE("reduction tree 3.4") {
  check_tree(TREE_OF(fx::min((a * fx::sum(a(fx::wrap(rows)), 2, fx::keepdims)), 0, 1)), {
    {{3, 17, 67}, {0, 0}, 18446744073708023204U},
    {{2, 1, 4}, {0, 3}, 18446744073709550836U},
    {{2, 130, 32}, {3, 0}, 18446744073709187576U},
    {{4, 17, 130}, {0, 0}, 18446744073701579261U},
    {{130, 1, 2}, {0, 0}, 18446744073709551152U},
    {{1, 2, 8}, {2, 0}, 18446744073709551259U},
  });
}

TEST_CASE("reduction tree 3.5") {
  check_tree(TREE_OF(fx::maximum(a, fx::min((fx::maximum((a * b(_, _, fx::wrap(columns))), fx::sum((a - a), 1, fx::keepdims)) + fx::min(b(_, _, fx::wrap(columns)), 2, fx::keepdims)), 0, 1, 2, fx::keepdims))), {
    {{17, 8, 32}, {0, 0}, 279688U},
    {{8, 67, 3}, {0, 1}, 53004U},
    {{4, 130, 3}, {0, 0}, 99992U},
    {{8, 32, 8}, {0, 0}, 135004U},
    {{130, 1, 3}, {0, 0}, 8099U},
    {{2, 32, 67}, {0, 0}, 298728U},
  });
}

TEST_CASE("reduction tree 3.6") {
  check_tree(TREE_OF(fx::sum(a, 1)), {
    {{600, 1, 8}, {0, 0}, 355506U},
    {{4, 5, 1}, {0, 1}, 18446744073709551615U},
    {{4, 600, 1}, {0, 3}, 786U},
    {{4, 67, 32}, {0, 2}, 74690U},
    {{17, 1, 4}, {1, 0}, 3167U},
    {{32, 32, 8}, {2, 0}, 111105U},
  });
}
