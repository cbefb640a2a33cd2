add_executable(fancy_bench
  harness/fill.cu
  harness/main.cu
  harness/options.cu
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
target_include_directories(fancy_bench PRIVATE .)
target_link_libraries(fancy_bench PRIVATE fancy::fancy)
fancy_strict_warnings(fancy_bench)
