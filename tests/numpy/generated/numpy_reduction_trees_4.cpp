// Written by generate.py: do not edit.
// clang-format off
#include "numpy/reduction_trees.hpp"

TEST_CASE("reduction tree 4.0") {
  check_tree(TREE_OF(((a + fx::argmax(a(fx::wrap(rows)), 2, fx::keepdims)) + fx::max(b(_, _, fx::wrap(columns)), 2, fx::keepdims))), {
    {{4, 2100, 1}, {0, 0}, 18446744073708982247U},
    {{4, 32, 67}, {0, 2}, 109323929U},
    {{5, 3, 3}, {0, 0}, 2644U},
    {{32, 8, 2}, {0, 0}, 573394U},
    {{1, 32, 4}, {3, 0}, 69277U},
    {{3, 32, 4}, {0, 2}, 562171U},
  });
}

TEST_CASE("reduction tree 4.1") {
  check_tree(TREE_OF((((b - b(_, _, fx::wrap(columns))) * fx::max(a, 0, 2, fx::keepdims)) * fx::count_nonzero(b, 0, fx::keepdims))), {
    {{4, 2, 32}, {0, 0}, 29227U},
    {{4, 4, 32}, {0, 0}, 232177U},
    {{1, 3, 130}, {0, 0}, 18446744073709550142U},
    {{1, 1, 3}, {1, 0}, 0U},
    {{2, 17, 130}, {3, 0}, 18446744073709276627U},
    {{3, 8, 8}, {0, 0}, 18446744073709540477U},
  });
}

TEST_CASE("reduction tree 4.2") {
  check_tree(TREE_OF(fx::argmax(fx::sum(a, 1), 0)), {
    {{3, 600, 2}, {0, 0}, 2U},
    {{2, 3, 600}, {0, 2}, 87173U},
    {{8, 3, 130}, {0, 0}, 26959U},
    {{1, 3, 32}, {3, 0}, 0U},
    {{3, 1, 2100}, {0, 0}, 970862U},
    {{5, 130, 5}, {1, 0}, 27U},
  });
}

TEST_CASE("reduction tree 4.3") {
  check_tree(TREE_OF((b(_, _, fx::wrap(columns)) + fx::max(((a(fx::wrap(rows)) + a) + fx::max((a + fx::argmax(b, 2, fx::keepdims)), 2, fx::keepdims)), 2, fx::keepdims))), {
    {{600, 5, 1}, {2, 0}, 117628U},
    {{600, 3, 4}, {0, 0}, 63216219U},
    {{3, 600, 3}, {0, 0}, 47070922U},
    {{4, 2100, 1}, {0, 0}, 611015U},
    {{8, 1, 3}, {0, 0}, 6466U},
    {{8, 2, 130}, {2, 0}, 60193908U},
  });
}

TEST_CASE("reduction tree 4.4") {
  check_tree(TREE_OF(fx::max(fx::sum(b(_, _, fx::wrap(columns)), 2), 1)), {
    {{5, 32, 2}, {3, 0}, 273U},
    {{32, 4, 4}, {0, 0}, 6337U},
    {{32, 8, 17}, {0, 1}, 29222U},
    {{8, 3, 5}, {2, 0}, 355U},
    {{8, 32, 4}, {3, 0}, 1157U},
    {{2, 4, 3}, {3, 0}, 16U},
  });
}

TEST_CASE("reduction tree 4.5") {
  check_tree(TREE_OF((a - fx::count_nonzero(b(_, _, fx::wrap(columns)), 0, 1, 2, fx::keepdims))), {
    {{2, 2, 1}, {0, 0}, 18446744073709551590U},
    {{1, 2100, 4}, {1, 1}, 18446744041171565064U},
    {{5, 2, 67}, {0, 2}, 18446744073568395672U},
    {{1, 600, 2}, {0, 0}, 18446744073114162675U},
    {{8, 1, 3}, {2, 3}, 18446744073709545457U},
    {{5, 8, 1}, {0, 0}, 18446744073709521695U},
  });
}

TEST_CASE("reduction tree 4.6") {
  check_tree(TREE_OF((b(_, _, fx::wrap(columns)) * fx::sum(b(_, _, fx::wrap(columns)), 1, 2, fx::keepdims))), {
    {{32, 1, 32}, {2, 0}, 55830332U},
    {{1, 67, 8}, {0, 1}, 16856976U},
    {{130, 17, 1}, {1, 2}, 37123602U},
    {{1, 67, 3}, {1, 0}, 254748U},
    {{3, 8, 1}, {2, 0}, 1236U},
    {{67, 8, 3}, {0, 0}, 64521200U},
  });
}
