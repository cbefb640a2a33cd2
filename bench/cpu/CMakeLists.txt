add_executable(fancy_cpu_bench
  formulas.cpp gathers.cpp layouts.cpp main.cpp masks_and_reductions.cpp ragged_and_order.cpp
  reductions.cpp scatters.cpp slices.cpp xtensor.cpp)
target_include_directories(fancy_cpu_bench PRIVATE ..)
target_link_libraries(fancy_cpu_bench PRIVATE fancy::fancy)
fancy_strict_warnings(fancy_cpu_bench)
