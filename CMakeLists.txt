cmake_minimum_required(VERSION 3.25)
project(fancy VERSION 0.1.0 DESCRIPTION "NumPy's indexing for CUDA C++" LANGUAGES CXX)

add_library(fancy INTERFACE)
add_library(fancy::fancy ALIAS fancy)
target_include_directories(fancy INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
target_compile_features(fancy INTERFACE cxx_std_20)
target_compile_options(fancy INTERFACE $<$<COMPILE_LANG_AND_ID:CUDA,NVIDIA>:--extended-lambda>)
if(CMAKE_VERSION VERSION_LESS 3.25.2) # the first to know cuda_std_20
  target_compile_options(fancy INTERFACE $<$<COMPILE_LANGUAGE:CUDA>:-std=c++20>)
else()
  target_compile_features(fancy INTERFACE cuda_std_20)
endif()

find_package(OpenMP COMPONENTS CXX)
if(OpenMP_CXX_FOUND)
  target_link_libraries(fancy INTERFACE OpenMP::OpenMP_CXX)
  # That target flags C++ files only, and fx::cpu runs from .cu files too.
  target_compile_options(fancy INTERFACE $<$<COMPILE_LANG_AND_ID:CUDA,NVIDIA>:-Xcompiler=${OpenMP_CXX_FLAGS}>)
endif()

if(NOT PROJECT_IS_TOP_LEVEL)
  return()
endif()

option(BUILD_TESTING "Build the tests" ON)
option(FANCY_BUILD_EXAMPLES "Build the examples" ON)
option(FANCY_BUILD_BENCH "Build the benchmarks" ON)

if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)

include(cmake/optional_cuda.cmake)
include(cmake/strict_warnings.cmake)

if(BUILD_TESTING)
  enable_testing()
  add_subdirectory(tests)
endif()
if(FANCY_BUILD_EXAMPLES)
  add_subdirectory(examples)
endif()
if(FANCY_BUILD_BENCH)
  add_subdirectory(bench)
endif()
