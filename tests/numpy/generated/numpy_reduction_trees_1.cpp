// Written by generate.py: do not edit.
// clang-format off
#include "numpy/reduction_trees.hpp"

TEST_CASE("reduction tree 1.0") {
  check_tree(TREE_OF(fx::maximum((a(fx::wrap(rows)) + fx::max(fx::maximum(a, fx::min(a, 0, 2, fx::keepdims)), 2, fx::keepdims)), fx::count_nonzero((a + a), 0, 1, 2, fx::keepdims))), {
    {{5, 32, 5}, {0, 3}, 246708000U},
    {{5, 8, 1}, {0, 3}, 31160U},
    {{17, 8, 4}, {0, 1}, 77529520U},
    {{8, 5, 17}, {0, 0}, 151427160U},
    {{5, 17, 32}, {0, 0}, 3313976974U},
    {{32, 17, 3}, {0, 0}, 1105155970U},
  });
}

TEST_CASE("reduction tree 1.1") {
  check_tree(TREE_OF((b * fx::argmax(a, 1, fx::keepdims))), {
    {{1, 2, 17}, {1, 2}, 47U},
    {{67, 8, 4}, {0, 0}, 18446744073708211518U},
    {{5, 8, 3}, {0, 1}, 12501U},
    {{8, 17, 8}, {1, 0}, 18446744073707665469U},
    {{17, 1, 67}, {2, 0}, 0U},
    {{67, 2, 3}, {0, 0}, 18446744073709543532U},
  });
}

TEST_CASE("reduction tree 1.2") {
  check_tree(TREE_OF(fx::min((b + fx::sum(b(_, _, fx::wrap(columns)), 0, 1, 2, fx::keepdims)), 1)), {
    {{3, 67, 8}, {0, 0}, 18446744073709413039U},
    {{5, 17, 1}, {0, 0}, 18446744073709549330U},
    {{130, 5, 3}, {0, 2}, 18446744073665831485U},
    {{1, 1, 2}, {1, 0}, 18446744073709551572U},
    {{5, 5, 4}, {0, 0}, 18446744073709519720U},
    {{1, 1, 600}, {0, 0}, 18446744073658264166U},
  });
}

TEST_CASE("reduction tree 1.3") {
  check_tree(TREE_OF(fx::max(fx::argmax(a, 0), 1)), {
    {{1, 67, 2}, {0, 0}, 0U},
    {{130, 32, 2}, {0, 0}, 11675U},
    {{4, 4, 8}, {0, 0}, 30U},
    {{67, 4, 5}, {0, 0}, 312U},
    {{4, 17, 4}, {0, 0}, 406U},
    {{2, 130, 2}, {0, 0}, 6325U},
  });
}

TEST_CASE("reduction tree 1.4") {
  check_tree(TREE_OF((((b(_, _, fx::wrap(columns)) - b) + fx::argmax(b(_, _, fx::wrap(columns)), 2, fx::keepdims)) + fx::sum(a, 0, 1, fx::keepdims))), {
    {{67, 1, 1}, {0, 0}, 84286U},
    {{2, 130, 4}, {0, 0}, 26884332U},
    {{130, 4, 2}, {0, 0}, 52523790U},
    {{3, 4, 17}, {0, 0}, 182655U},
    {{8, 4, 8}, {0, 0}, 515220U},
    {{3, 8, 130}, {3, 0}, 41197915U},
  });
}

TEST_CASE("reduction tree 1.5") {
  check_tree(TREE_OF(fx::count_nonzero(fx::maximum((b + fx::sum(a(fx::wrap(rows)), 0, 1, 2, fx::keepdims)), fx::argmax(b, 2, fx::keepdims)), 1)), {
    {{8, 8, 3}, {0, 2}, 2400U},
    {{32, 5, 17}, {0, 2}, 741200U},
    {{4, 17, 2}, {3, 0}, 612U},
    {{3, 4, 3}, {0, 3}, 180U},
    {{2, 4, 2}, {0, 0}, 27U},
    {{8, 3, 8}, {0, 0}, 6240U},
  });
}

TEST_CASE("reduction tree 1.6") {
  check_tree(TREE_OF(((b(_, _, fx::wrap(columns)) * fx::sum(b(_, _, fx::wrap(columns)), 1, fx::keepdims)) * fx::max(a, 2, fx::keepdims))), {
    {{600, 3, 5}, {0, 1}, 1624732119U},
    {{1, 4, 67}, {0, 2}, 21535063U},
    {{130, 4, 2}, {0, 2}, 81974551U},
    {{8, 32, 5}, {1, 0}, 185317008U},
    {{8, 67, 3}, {0, 3}, 243280562U},
    {{5, 32, 32}, {0, 0}, 1793860440U},
  });
}
