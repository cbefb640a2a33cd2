fancy_add_test(contention.cpp HOST DEVICE FULL)
fancy_add_test(interior.cpp HOST DEVICE)
fancy_add_test(layers.cpp HOST DEVICE)
fancy_add_test(strategies.cpp HOST DEVICE)

fancy_add_jit_variant(layers.cpp)
fancy_add_jit_variant(strategies.cpp)
