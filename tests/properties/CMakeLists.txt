# On the host, scripts/sanitize runs the properties.
fancy_add_test(division.cpp DEVICE)
fancy_add_test(random_layouts.cpp DEVICE JIT)
fancy_add_test(random_reads.cpp DEVICE JIT)
fancy_add_test(random_reductions.cpp DEVICE JIT)
fancy_add_test(random_writes.cpp DEVICE)

fancy_add_jit_variant(random_writes.cpp)
