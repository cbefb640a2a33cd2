# A Python extension, as a project of its own. It needs nanobind (pip install nanobind) and DLPack 1.x.
# -DCMAKE_CUDA_COMPILER=OFF builds it for host arrays only.
cmake_minimum_required(VERSION 3.25)
project(fancy_example LANGUAGES CXX)

set(fancy_root ${CMAKE_CURRENT_SOURCE_DIR}/../..)
include(${fancy_root}/cmake/optional_cuda.cmake)
include(${fancy_root}/cmake/optional_dlpack.cmake)
if(NOT DLPACK_INCLUDE_DIR)
  message(FATAL_ERROR "DLPack 1.x was not found: set DLPACK_INCLUDE_DIR to the folder that holds dlpack/dlpack.h")
endif()
add_subdirectory(${fancy_root} fancy)

find_package(Python 3.11 REQUIRED COMPONENTS Interpreter Development.Module)
execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir
  OUTPUT_VARIABLE nanobind_ROOT OUTPUT_STRIP_TRAILING_WHITESPACE)
find_package(nanobind CONFIG REQUIRED)

if(NOT CMAKE_CUDA_COMPILER)
  set_source_files_properties(extension.cu PROPERTIES LANGUAGE CXX)
endif()
nanobind_add_module(fancy_example NOMINSIZE NB_SUPPRESS_WARNINGS extension.cu)
target_include_directories(fancy_example SYSTEM PRIVATE ${DLPACK_INCLUDE_DIR})
target_link_libraries(fancy_example PRIVATE fancy::fancy)
set_target_properties(fancy_example PROPERTIES CUDA_VISIBILITY_PRESET hidden)
