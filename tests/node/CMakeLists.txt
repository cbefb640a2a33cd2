fancy_add_test(element_access.cpp HOST DEVICE)
fancy_add_test(index_checks.cpp HOST DEVICE JIT)
fancy_add_test(policies.cpp HOST DEVICE JIT)
fancy_add_test(twins.cpp HOST DEVICE JIT)
