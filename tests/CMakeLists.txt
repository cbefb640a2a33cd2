option(FANCY_TEST_ALL_DEVICE_PATTERNS "Compile every NumPy pattern for the device, not just a sample" OFF)
option(FANCY_SANITIZE "Build the host tests with the address and undefined-behaviour sanitizers" OFF)
option(FANCY_MERGE_TESTS "Compile several test files as one program, which takes far less time in all" OFF)
option(FANCY_TEST_EVERY_HEADER "Compile every header alone, not just the public ones" ON)

# The full device suite is built on many cores, and run one small program at a time under the sanitizer.
if(FANCY_TEST_ALL_DEVICE_PATTERNS)
  set(FANCY_MERGE_TESTS OFF)
  if(CMAKE_CUDA_COMPILER)
    set(fancy_full_device_suite ON)
  endif()
endif()

include(${PROJECT_SOURCE_DIR}/cmake/find_doctest.cmake)
include(${PROJECT_SOURCE_DIR}/cmake/optional_dlpack.cmake)
include(${PROJECT_SOURCE_DIR}/cmake/test_programs.cmake)
find_package(Threads REQUIRED)
if(CMAKE_CUDA_COMPILER)
  find_package(CUDAToolkit REQUIRED)
endif()

# The suite's cost is compiling it, so host code is never optimised. Device code always is.
string(TOUPPER "${CMAKE_BUILD_TYPE}" config)
foreach(flags CMAKE_CXX_FLAGS_${config} CMAKE_CUDA_FLAGS_${config})
  string(REGEX REPLACE "-O[0-9s]" "-O0" ${flags} "${${flags}}")
endforeach()

add_library(fancy_test_options INTERFACE)
target_include_directories(fancy_test_options INTERFACE ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(fancy_test_options INTERFACE doctest::doctest Threads::Threads)
target_compile_definitions(fancy_test_options INTERFACE DOCTEST_CONFIG_SUPER_FAST_ASSERTS)

# g++ otherwise spends a good part of a large unit collecting its own garbage.
target_compile_options(fancy_test_options INTERFACE $<$<COMPILE_LANG_AND_ID:CXX,GNU>:--param=ggc-min-heapsize=1500000>)

# Most of what a test costs to compile is headers and template instances that its neighbours use too.
# Larger units than these gain little, take gigabytes, and leave cores idle. scripts/lint reads these lines.
fancy_merge_device_sample()
fancy_merge_folders(numpy numpy)
fancy_merge_folders(op op)
fancy_merge_folders(algo algo)
fancy_merge_folders(base_node base node)
fancy_merge_folders(kernel_to_view kernel plan strategy exec jit view)
fancy_merge_folders(interop_jobs_manual interop jobs manual)

add_subdirectory(support)

# The folders of include/fancy.
foreach(folder base node kernel plan strategy exec jit view op algo interop)
  add_subdirectory(${folder})
endforeach()

# Suites that cross them.
set(fancy_syntax_check ${CMAKE_CXX_COMPILER} -std=c++20 -fsyntax-only -I${PROJECT_SOURCE_DIR}/include)
foreach(folder numpy properties jobs manual must_not_compile structure)
  add_subdirectory(${folder})
endforeach()
