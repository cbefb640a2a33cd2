fancy_add_test(alignment.cpp HOST DEVICE)
fancy_add_test(cpu_runs.cpp HOST)
fancy_add_test(exponentials.cpp HOST DEVICE)
fancy_add_test(far_offsets.cpp HOST DEVICE JIT)
fancy_add_test(huge_arrays.cpp DEVICE)
fancy_add_test(kernel_arguments.cpp DEVICE SAMPLE)
fancy_add_test(parked_formulas.cpp HOST DEVICE)
fancy_add_test(parking.cpp HOST DEVICE)
fancy_add_test(reading_ahead.cpp DEVICE JIT)
fancy_add_test(spliced_stores.cpp HOST DEVICE JIT)
fancy_add_test(spreads.cpp HOST DEVICE)

# Unoptimised, a pack lives in local memory, where it can be under-aligned as a register never is.
fancy_add_device_variant(alignment_debug alignment.cpp -G)

if(fancy_full_device_suite)
  set_tests_properties(device.huge_arrays PROPERTIES RUN_SERIAL ON)
endif()
if(CMAKE_CUDA_COMPILER)
  add_subdirectory(registers)
endif()

fancy_add_jit_variant(alignment.cpp)
