fancy_add_test(array_lifetimes.cpp DEVICE)
fancy_add_test(concurrency.cpp DEVICE USES operations)
fancy_add_test(cpu_loops.cpp HOST)
fancy_add_test(failures.cpp HOST DEVICE ALONE USES operations) # replaces operator new
fancy_add_test(forks.cpp HOST)
fancy_add_test(graphs.cpp DEVICE USES operations)
fancy_add_test(guest.cpp DEVICE USES operations)
fancy_add_test(host_allocations.cpp HOST ALONE) # replaces operator new
fancy_add_test(no_pools.cpp DEVICE ALONE) # replaces a function of CUDA
fancy_add_test(profiler_ranges.cpp HOST ALONE USES toolkit) # defines FANCY_NVTX
fancy_add_test(prompt_exit.cpp DEVICE)
fancy_add_test(scratch_growth.cpp HOST DEVICE USES operations)
fancy_add_test(streams.cpp DEVICE SAMPLE)
fancy_add_test(two_devices.cpp DEVICE)
fancy_add_test(uncollected_faults.cpp DEVICE)
fancy_add_test(validated.cpp HOST DEVICE)

target_sources(host_failures PRIVATE ../support/watched_heap.cpp)
add_subdirectory(hidden_libraries)
if(NOT CMAKE_CUDA_COMPILER)
  return()
endif()

target_link_libraries(host_profiler_ranges PRIVATE ${CMAKE_DL_LIBS})
add_subdirectory(mixed_units)

# Tests labelled `process` need arguments, an environment or a script around their program.
add_executable(process_no_device no_device.cu)
target_link_libraries(process_no_device PRIVATE fancy::fancy fancy_test_support fancy_host_probe)
fancy_strict_warnings(process_no_device)
add_dependencies(fancy_gpu_programs process_no_device)
add_test(NAME process.no_device COMMAND process_no_device)
set_tests_properties(process.no_device PROPERTIES LABELS process ENVIRONMENT CUDA_VISIBLE_DEVICES=-1)

if(fancy_full_device_suite)
  target_link_options(device_no_pools PRIVATE LINKER:--wrap=cudaMemPoolCreate)
  set_tests_properties(device.prompt_exit PROPERTIES TIMEOUT 60)

  foreach(operation gather compact deterministic eval)
    add_test(NAME process.first_call_${operation} COMMAND device_graphs "--test-case=first call: ${operation}")
    set_tests_properties(process.first_call_${operation} PROPERTIES
      LABELS process SKIP_RETURN_CODE 77 FAIL_REGULAR_EXPRESSION "test cases: +0 ")
  endforeach()
  add_test(NAME process.uncollected_faults COMMAND ${CMAKE_COMMAND}
    -DPROGRAM=$<TARGET_FILE:device_uncollected_faults> -P ${CMAKE_CURRENT_SOURCE_DIR}/uncollected_faults.cmake)
  set_tests_properties(process.uncollected_faults PROPERTIES LABELS process)
  set_tests_properties(process.uncollected_faults device.two_devices PROPERTIES SKIP_REGULAR_EXPRESSION "skipped: ")
endif()
