# The GPU workloads are not here: report.py builds a library for each of those that it is asked for.
add_subdirectory(cpu)
if(NOT CMAKE_CUDA_COMPILER)
  return()
endif()

add_library(fancy_bench_harness OBJECT harness/fill.cu)
target_include_directories(fancy_bench_harness PUBLIC .)
target_link_libraries(fancy_bench_harness PUBLIC fancy::fancy)
fancy_strict_warnings(fancy_bench_harness)

add_executable(fancy_sweep sweep/gathers.cu sweep/half_sums.cu sweep/main.cu sweep/options.cu sweep/sums.cu)
target_link_libraries(fancy_sweep PRIVATE fancy_bench_harness)
fancy_strict_warnings(fancy_sweep)

add_executable(fancy_growth growth.cu)
target_link_libraries(fancy_growth PRIVATE fancy_bench_harness)
fancy_strict_warnings(fancy_growth)
