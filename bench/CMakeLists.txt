add_subdirectory(cpu)
if(NOT CMAKE_CUDA_COMPILER)
  return()
endif()

add_library(fancy_bench_harness OBJECT harness/fill.cu harness/options.cu)
target_include_directories(fancy_bench_harness PUBLIC .)
target_link_libraries(fancy_bench_harness PUBLIC fancy::fancy)
fancy_strict_warnings(fancy_bench_harness)

add_executable(fancy_bench
  harness/main.cu
  harness/report.cpp
  # Workloads run in the order of this list.
  workloads/slices.cu
  workloads/row_gathers.cu
  workloads/element_gathers.cu
  workloads/scatters.cu
  workloads/accumulations.cu
  workloads/reductions.cu
  workloads/prepared.cu
  workloads/thrust.cu
  workloads/beyond_core.cu)
target_link_libraries(fancy_bench PRIVATE fancy_bench_harness)
fancy_strict_warnings(fancy_bench)

add_executable(fancy_sweep sweep/gathers.cu sweep/half_sums.cu sweep/main.cu sweep/sums.cu)
target_link_libraries(fancy_sweep PRIVATE fancy_bench_harness)
fancy_strict_warnings(fancy_sweep)

add_executable(fancy_growth growth.cu)
target_link_libraries(fancy_growth PRIVATE fancy_bench_harness)
fancy_strict_warnings(fancy_growth)
