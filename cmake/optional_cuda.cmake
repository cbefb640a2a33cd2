# Enables CUDA where there is a compiler for it; test CMAKE_CUDA_COMPILER afterwards.
# -DCMAKE_CUDA_COMPILER=OFF asks for a host-only build.

include(CheckLanguage)
check_language(CUDA)

if(CMAKE_CUDA_COMPILER)
  if(NOT DEFINED CMAKE_CUDA_ARCHITECTURES AND NOT DEFINED ENV{CUDAARCHS})
    # "native" is an error on a machine without a GPU.
    execute_process(COMMAND nvidia-smi -L OUTPUT_VARIABLE fancy_gpus ERROR_QUIET)
    if(fancy_gpus MATCHES "GPU 0")
      set(CMAKE_CUDA_ARCHITECTURES native CACHE STRING "CUDA architectures")
    else()
      set(CMAKE_CUDA_ARCHITECTURES 90 CACHE STRING "CUDA architectures")
    endif()
  endif()
  enable_language(CUDA)
endif()
