fancy_add_test(explanations.cpp HOST DEVICE)
fancy_add_test(overlap.cpp HOST DEVICE)
fancy_add_test(plans.cpp HOST)
fancy_add_test(shared_places.cpp HOST DEVICE)
