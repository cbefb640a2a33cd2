fancy_add_test(contention.cpp HOST DEVICE FULL)
fancy_add_test(strategies.cpp HOST DEVICE)
