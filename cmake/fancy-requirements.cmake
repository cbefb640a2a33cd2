# What a program that uses fancy needs from its toolchain. This file is installed, so that the answers come
# from the machine and the languages of that program.

function(fancy_add_openmp target)
  set(for_nvcc $<COMPILE_LANG_AND_ID:CUDA,NVIDIA>)
  if(CMAKE_CXX_COMPILER_LOADED)
    find_package(OpenMP QUIET COMPONENTS CXX)
    if(OpenMP_CXX_FOUND)
      target_link_libraries(${target} INTERFACE OpenMP::OpenMP_CXX)
      # That target flags C++ files only, and fx::cpu runs from .cu files too. Its flag may not suit nvcc's
      # host compiler, which need not be the C++ compiler.
      target_compile_options(${target} INTERFACE $<${for_nvcc}:-Xcompiler=-fopenmp>)
    endif()
  elseif(CMAKE_CUDA_COMPILER_LOADED AND NOT CMAKE_DISABLE_FIND_PACKAGE_OpenMP)
    # FindOpenMP learnt CUDA only in CMake 3.31.
    include(CheckSourceCompiles)
    set(CMAKE_REQUIRED_FLAGS -Xcompiler=-fopenmp)
    set(CMAKE_REQUIRED_LINK_OPTIONS -fopenmp)
    check_source_compiles(CUDA "#include <omp.h>\nint main() { return omp_get_max_threads(); }" FANCY_CUDA_HAS_OPENMP)
    if(FANCY_CUDA_HAS_OPENMP)
      target_compile_options(${target} INTERFACE $<${for_nvcc}:-Xcompiler=-fopenmp>)
      target_link_options(${target} INTERFACE $<HOST_LINK:-fopenmp>)
    endif()
  endif()
endfunction()

function(fancy_add_requirements target)
  target_compile_features(${target} INTERFACE cxx_std_20)
  if(CMAKE_VERSION VERSION_LESS 3.25.2) # the first to know cuda_std_20
    target_compile_options(${target} INTERFACE $<$<COMPILE_LANGUAGE:CUDA>:-std=c++20>)
  else()
    target_compile_features(${target} INTERFACE cuda_std_20)
  endif()
  target_compile_options(${target} INTERFACE $<$<COMPILE_LANG_AND_ID:CUDA,NVIDIA>:--extended-lambda>)
  fancy_add_openmp(${target})
endfunction()

# Defines fancy::jit, where there is a toolkit that can serve it.
function(fancy_add_jit)
  if(NOT (CMAKE_CXX_COMPILER_LOADED OR CMAKE_CUDA_COMPILER_LOADED))
    return()
  endif()
  find_package(CUDAToolkit 12.8 QUIET)
  if(CUDAToolkit_FOUND AND TARGET CUDA::nvrtc)
    add_library(fancy::jit INTERFACE IMPORTED ${ARGN})
    target_link_libraries(fancy::jit INTERFACE fancy::fancy CUDA::nvrtc CUDA::cudart)
  endif()
endfunction()
