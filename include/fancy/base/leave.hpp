// Restores what enter.hpp has hidden.
#pragma pop_macro("I")
#pragma pop_macro("Complex")
#pragma pop_macro("min")
#pragma pop_macro("max")
#pragma pop_macro("slots")
#pragma pop_macro("signals")
#pragma pop_macro("emit")
#pragma pop_macro("foreach")

#if defined(__NVCC__) && defined(__clang__)
#pragma clang diagnostic pop
#endif
