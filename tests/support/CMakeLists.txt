add_library(fancy_test_support STATIC main.cpp
  ../numpy/cases.cpp ../numpy/drawn_subscripts.cpp ../numpy/edges.cpp ../numpy/tables.cpp)
target_link_libraries(fancy_test_support PUBLIC fancy_test_options)
target_compile_features(fancy_test_support PUBLIC cxx_std_20)
target_compile_definitions(fancy_test_support PRIVATE
  FANCY_NUMPY_DATA="${PROJECT_SOURCE_DIR}/tests/numpy/generated")
fancy_strict_warnings(fancy_test_support)

set(backends host)
add_library(fancy_host_probe OBJECT host_probe.cpp)
if(CMAKE_CUDA_COMPILER)
  list(APPEND backends device)
  add_library(fancy_device_probe OBJECT device_probe.cpp)
  target_include_directories(fancy_device_probe SYSTEM PRIVATE ${CUDAToolkit_INCLUDE_DIRS})
endif()

if(TARGET fancy::jit)
  list(APPEND backends jit)
  add_library(fancy_jit_probe OBJECT device_probe.cpp)
  target_link_libraries(fancy_jit_probe PUBLIC fancy::jit)
  target_compile_definitions(fancy_jit_probe INTERFACE FANCY_TEST_JIT)
endif()

# What fancy_add_test's USES can name.
foreach(backend IN LISTS backends)
  fancy_backend_source(source ${backend} operations.cpp)
  add_library(fancy_${backend}_operations STATIC EXCLUDE_FROM_ALL ${source})
  fancy_compile_as_test(${backend} fancy_${backend}_operations)

  add_library(fancy_${backend}_dlpack INTERFACE)
  if(DLPACK_INCLUDE_DIR)
    target_include_directories(fancy_${backend}_dlpack SYSTEM INTERFACE ${DLPACK_INCLUDE_DIR})
  endif()

  add_library(fancy_${backend}_toolkit INTERFACE)
  add_library(fancy_${backend}_jit INTERFACE)
  target_link_libraries(fancy_${backend}_jit INTERFACE $<TARGET_NAME_IF_EXISTS:fancy::jit>)
endforeach()
if(TARGET fancy::jit)
  target_link_libraries(fancy_jit_operations PRIVATE fancy_jit_probe)
  target_link_libraries(fancy_jit_toolkit INTERFACE fancy_host_toolkit)
endif()

# CUDA 13 keeps libcu++ in a folder of its own, which only nvcc searches unasked.
list(TRANSFORM CUDAToolkit_INCLUDE_DIRS APPEND /cccl OUTPUT_VARIABLE cccl_folders)
target_include_directories(fancy_host_toolkit SYSTEM INTERFACE ${CUDAToolkit_INCLUDE_DIRS} ${cccl_folders})
target_compile_definitions(fancy_host_toolkit INTERFACE THRUST_DEVICE_SYSTEM=THRUST_DEVICE_SYSTEM_CPP)
