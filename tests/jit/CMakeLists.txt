fancy_add_test(cache_folder.cpp HOST)
fancy_add_test(compiling.cpp HOST USES jit)
fancy_add_test(running.cpp DEVICE JIT USES jit)
