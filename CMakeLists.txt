cmake_minimum_required(VERSION 3.25)
# As a dependency, fancy enables no language: the parent may have CXX, CUDA or both.
project(fancy VERSION 0.1.0 DESCRIPTION "NumPy's indexing for CUDA C++" LANGUAGES NONE)
if(PROJECT_IS_TOP_LEVEL)
  enable_language(CXX)
endif()

# A target apart, so that what is found on this machine is not installed.
add_library(fancy_requirements INTERFACE)
include(cmake/fancy-requirements.cmake)
fancy_add_requirements(fancy_requirements)

add_library(fancy INTERFACE)
add_library(fancy::fancy ALIAS fancy)
target_include_directories(fancy INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
target_link_libraries(fancy INTERFACE $<BUILD_INTERFACE:fancy_requirements>)

option(FANCY_INSTALL "Install fancy's headers and CMake package" ${PROJECT_IS_TOP_LEVEL})
if(FANCY_INSTALL)
  include(cmake/install.cmake)
endif()

if(NOT PROJECT_IS_TOP_LEVEL)
  fancy_add_jit(GLOBAL)
  return()
endif()

option(BUILD_TESTING "Build the tests" ON)
option(FANCY_BUILD_EXAMPLES "Build the examples" ${BUILD_TESTING})
option(FANCY_BUILD_BENCH "Build the benchmarks" ${BUILD_TESTING})
if(NOT (BUILD_TESTING OR FANCY_BUILD_EXAMPLES OR FANCY_BUILD_BENCH))
  return()
endif()

if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)

include(cmake/optional_cuda.cmake)
if(CMAKE_CUDA_COMPILER)
  fancy_add_jit()
endif()
include(cmake/strict_warnings.cmake)
add_custom_target(fancy_gpu_programs) # what scripts/gpu-checks runs

enable_testing() # The examples check their own results.
if(BUILD_TESTING)
  set(DOCTEST_NO_INSTALL ON) # if it is downloaded
  add_subdirectory(tests)
endif()
if(FANCY_BUILD_EXAMPLES)
  add_subdirectory(examples)
endif()
if(FANCY_BUILD_BENCH)
  add_subdirectory(bench)
endif()
