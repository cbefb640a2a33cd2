option(FANCY_TEST_ALL_DEVICE_PATTERNS "Compile every NumPy pattern for the device, not just a sample" OFF)
option(FANCY_SANITIZE "Build the host tests with the address and undefined-behaviour sanitizers" OFF)

include(FetchContent)
FetchContent_Declare(doctest
  GIT_REPOSITORY https://github.com/doctest/doctest.git
  GIT_TAG v2.4.12
  GIT_SHALLOW TRUE
  SYSTEM
  FIND_PACKAGE_ARGS 2.4.9 CONFIG)
FetchContent_MakeAvailable(doctest)

# The suite's cost is compiling it, so host code is never optimised. Device code always is.
string(TOUPPER "${CMAKE_BUILD_TYPE}" config)
foreach(flags CMAKE_CXX_FLAGS_${config} CMAKE_CUDA_FLAGS_${config})
  string(REGEX REPLACE "-O[0-9s]" "-O0" ${flags} "${${flags}}")
endforeach()

add_library(fancy_test_options INTERFACE)
target_include_directories(fancy_test_options INTERFACE ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(fancy_test_options INTERFACE doctest::doctest)
target_compile_definitions(fancy_test_options INTERFACE DOCTEST_CONFIG_SUPER_FAST_ASSERTS)

add_library(fancy_test_support STATIC support/main.cpp numpy/cases.cpp numpy/tables.cpp)
target_link_libraries(fancy_test_support PUBLIC fancy_test_options)
target_compile_features(fancy_test_support PUBLIC cxx_std_20)
target_compile_definitions(fancy_test_support PRIVATE
  FANCY_NUMPY_DATA="${CMAKE_CURRENT_SOURCE_DIR}/numpy/generated")
fancy_strict_warnings(fancy_test_support)

add_library(fancy_host_probe OBJECT support/host_probe.cpp)
if(CMAKE_CUDA_COMPILER)
  find_package(CUDAToolkit REQUIRED)
  add_library(fancy_device_probe OBJECT support/device_probe.cpp)
  target_include_directories(fancy_device_probe SYSTEM PRIVATE ${CUDAToolkit_INCLUDE_DIRS})
endif()

function(fancy_add_test_program name backend source)
  set(target ${backend}_${name})
  add_executable(${target} ${source})
  target_link_libraries(${target} PRIVATE fancy::fancy fancy_test_support fancy_${backend}_probe)
  fancy_strict_warnings(${target})
  add_test(NAME ${backend}.${name} COMMAND ${target})
  set_tests_properties(${backend}.${name} PROPERTIES LABELS ${backend} SKIP_RETURN_CODE 77)
endfunction()

# fancy_add_test(<file> [HOST] [DEVICE]): one program for each backend, all from the same source.
function(fancy_add_test file)
  cmake_parse_arguments(PARSE_ARGV 1 ON "HOST;DEVICE" "" "")
  cmake_path(GET file STEM name)
  if(ON_HOST)
    fancy_add_test_program(${name} host ${file})
    if(FANCY_SANITIZE)
      set(sanitizers -fsanitize=address,undefined -fno-sanitize-recover=all)
      target_compile_options(host_${name} PRIVATE -g1 ${sanitizers})
      target_link_options(host_${name} PRIVATE ${sanitizers})
    endif()
  endif()
  if(ON_DEVICE AND CMAKE_CUDA_COMPILER)
    # A source file has one language in a directory, so nvcc gets a file that includes it.
    file(CONFIGURE OUTPUT ${name}.cu CONTENT "#include \"${file}\"\n")
    fancy_add_test_program(${name} device ${CMAKE_CURRENT_BINARY_DIR}/${name}.cu)
  endif()
endfunction()

fancy_add_test(alignment.cpp HOST DEVICE)
fancy_add_test(assignment_operators.cpp HOST)
fancy_add_test(element_access.cpp HOST DEVICE)
fancy_add_test(element_types.cpp HOST DEVICE)
fancy_add_test(gather.cpp HOST DEVICE)
fancy_add_test(generators.cpp HOST)
fancy_add_test(host_allocations.cpp HOST)
fancy_add_test(index_checks.cpp HOST DEVICE)
fancy_add_test(overlap.cpp HOST DEVICE)
fancy_add_test(ownership.cpp HOST DEVICE)
fancy_add_test(plans.cpp HOST)
fancy_add_test(pointwise.cpp HOST DEVICE)
fancy_add_test(printing.cpp HOST)
fancy_add_test(promotion.cpp HOST)
fancy_add_test(scatter.cpp HOST DEVICE)
fancy_add_test(shape_errors.cpp HOST)
fancy_add_test(streams.cpp DEVICE)
fancy_add_test(views.cpp HOST)

if(CMAKE_CUDA_COMPILER)
  fancy_add_test(cuda_element_types.cpp HOST DEVICE)
  # CUDA 13 keeps libcu++ in a folder of its own, which only nvcc searches unasked.
  list(TRANSFORM CUDAToolkit_INCLUDE_DIRS APPEND /cccl OUTPUT_VARIABLE cccl_folders)
  target_include_directories(host_cuda_element_types SYSTEM PRIVATE ${CUDAToolkit_INCLUDE_DIRS} ${cccl_folders})
endif()

if(FANCY_TEST_ALL_DEVICE_PATTERNS)
  set(device_on_request DEVICE)
endif()
fancy_add_test(numpy/generated/numpy_sample.cpp HOST DEVICE)
foreach(group reads chains writes accumulations)
  fancy_add_test(numpy/generated/numpy_${group}.cpp HOST ${device_on_request})
endforeach()

set(fancy_syntax_check ${CMAKE_CXX_COMPILER} -std=c++20 -fsyntax-only -I${PROJECT_SOURCE_DIR}/include)
add_subdirectory(must_not_compile)
add_subdirectory(structure)
