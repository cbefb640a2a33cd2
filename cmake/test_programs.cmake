# The functions with which the folders of tests/ make their programs.

# fancy_register_test(<backend>.<name> <target>)
function(fancy_register_test name target)
  string(REGEX MATCH "^[a-z]+" backend ${name})
  add_test(NAME ${name} COMMAND ${target})
  set_tests_properties(${name} PROPERTIES LABELS ${backend} SKIP_RETURN_CODE 77)
  if(NOT backend STREQUAL host)
    add_dependencies(fancy_gpu_programs ${target})
  endif()
endfunction()

# Sets `result` to the source that the backend's compiler is given for `file`.
# A source file has one language in a directory, so nvcc gets a file that includes it.
function(fancy_backend_source result backend file)
  cmake_path(ABSOLUTE_PATH file)
  if(backend STREQUAL device)
    cmake_path(GET file STEM name)
    file(CONFIGURE OUTPUT ${name}.cu CONTENT "#include \"${file}\"\n")
    set(file ${CMAKE_CURRENT_BINARY_DIR}/${name}.cu)
  endif()
  set(${result} ${file} PARENT_SCOPE)
endfunction()

function(fancy_compile_as_test backend target)
  target_link_libraries(${target} PRIVATE fancy::fancy fancy_test_options)
  fancy_strict_warnings(${target})
  if(FANCY_SANITIZE AND backend STREQUAL host)
    set(sanitizers -fsanitize=address,undefined -fno-sanitize-recover=all)
    target_compile_options(${target} PRIVATE -g1 ${sanitizers})
    target_link_options(${target} PRIVATE ${sanitizers})
  endif()
endfunction()

# fancy_add_test_program(<backend> <name> <source>...): the target <backend>_<name>, unknown to CTest.
function(fancy_add_test_program backend name)
  add_executable(${backend}_${name} ${ARGN})
  target_link_libraries(${backend}_${name} PRIVATE fancy_test_support fancy_${backend}_probe)
  fancy_compile_as_test(${backend} ${backend}_${name})
endfunction()

# fancy_merge_folders(<name> <folder>...): with FANCY_MERGE_TESTS, the host tests that these folders go on
# to add are one unit, and the test host.merged_<name>.
function(fancy_merge_folders name)
  if(NOT FANCY_MERGE_TESTS)
    return()
  endif()
  fancy_add_test_program(host merged_${name})
  fancy_register_test(host.merged_${name} host_merged_${name})
  set_target_properties(host_merged_${name} PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
  foreach(folder IN LISTS ARGN)
    set(fancy_program_of_${folder} host_merged_${name} PARENT_SCOPE)
  endforeach()
endfunction()

# Likewise for the device's sample. UNITY_BUILD takes CUDA only from CMake 3.31, so the unit is written here.
function(fancy_merge_device_sample)
  if(NOT (FANCY_MERGE_TESTS AND CMAKE_CUDA_COMPILER))
    return()
  endif()
  set(unit ${CMAKE_CURRENT_BINARY_DIR}/merged_sample.cu)
  file(GENERATE OUTPUT ${unit} CONTENT "$<JOIN:$<TARGET_PROPERTY:device_merged_sample,FANCY_LINES>,\n>\n")
  fancy_add_test_program(device merged_sample ${unit})
  fancy_register_test(device.merged_sample device_merged_sample)
endfunction()

# Adds `file` to its merged program, and sets `result` to that.
function(fancy_join_merged_program result backend file)
  cmake_path(ABSOLUTE_PATH file)
  cmake_path(GET CMAKE_CURRENT_SOURCE_DIR FILENAME folder)
  if(backend STREQUAL device)
    set(program device_merged_sample)
    set_property(TARGET ${program} APPEND PROPERTY FANCY_LINES "#include \"${file}\"")
  elseif(fancy_program_of_${folder})
    set(program ${fancy_program_of_${folder}})
    target_sources(${program} PRIVATE ${file})
  else()
    message(FATAL_ERROR "No fancy_merge_folders in tests/CMakeLists.txt names ${folder}")
  endif()
  set(${result} ${program} PARENT_SCOPE)
endfunction()

# fancy_add_test(<file> [HOST] [DEVICE] [JIT] [SAMPLE] [FULL] [ALONE] [USES <what>...]): the targets host_<stem>,
# device_<stem> and jit_<stem>, from one source.
# scripts/lint reads these calls, so each has one line and spells its file out.
#
#   HOST    built by the C++ compiler
#   DEVICE  built by nvcc, in the full suite
#   JIT     built by the C++ compiler for fx::jit, in the full suite
#   SAMPLE  built by nvcc in the default suite too
#   FULL    built for the host only in the full suite
#   ALONE   never merged with other files
#   USES    toolkit     the CUDA Toolkit's headers; left out of a host-only build
#           jit         fancy::jit; left out where there is none
#           dlpack      DLPack's header, where it was found
#           operations  support/operations.cpp
function(fancy_add_test file)
  cmake_parse_arguments(PARSE_ARGV 1 TEST "HOST;DEVICE;JIT;SAMPLE;FULL;ALONE" "" USES)
  if(TEST_UNPARSED_ARGUMENTS OR NOT (TEST_HOST OR TEST_DEVICE))
    message(FATAL_ERROR "fancy_add_test(${file}) needs HOST or DEVICE, and only known words: ${ARGN}")
  endif()
  if((toolkit IN_LIST TEST_USES AND NOT CMAKE_CUDA_COMPILER) OR (jit IN_LIST TEST_USES AND NOT TARGET fancy::jit))
    return()
  endif()
  set(backends "")
  if(TEST_HOST AND (FANCY_TEST_ALL_DEVICE_PATTERNS OR NOT TEST_FULL))
    list(APPEND backends host)
  endif()
  if(TEST_DEVICE AND CMAKE_CUDA_COMPILER AND (FANCY_TEST_ALL_DEVICE_PATTERNS OR TEST_SAMPLE))
    list(APPEND backends device)
  endif()
  if(TEST_JIT AND fancy_full_device_suite AND TARGET fancy::jit)
    list(APPEND backends jit)
  endif()

  cmake_path(GET file STEM name)
  foreach(backend IN LISTS backends)
    list(TRANSFORM TEST_USES PREPEND fancy_${backend}_ OUTPUT_VARIABLE libraries)
    fancy_backend_source(source ${backend} ${file})
    fancy_add_test_program(${backend} ${name} ${source})
    target_link_libraries(${backend}_${name} PRIVATE ${libraries})
    if(FANCY_MERGE_TESTS AND NOT TEST_ALONE)
      set_target_properties(${backend}_${name} PROPERTIES EXCLUDE_FROM_ALL ON)
      fancy_join_merged_program(program ${backend} ${file})
      target_link_libraries(${program} PRIVATE ${libraries})
    else()
      fancy_register_test(${backend}.${name} ${backend}_${name})
    endif()
  endforeach()
endfunction()

# fancy_add_device_variant(<name> <file> <nvcc option>...): the full suite builds `file` once more, as
# device.<name>.
function(fancy_add_device_variant name file)
  if(fancy_full_device_suite)
    fancy_backend_source(source device ${file})
    fancy_add_test_program(device ${name} ${source})
    fancy_register_test(device.${name} device_${name})
    target_compile_options(device_${name} PRIVATE ${ARGN})
  endif()
endfunction()

# fancy_add_jit_variant(<file>): the same on fx::jit, as jit.nvcc_<stem>, for a file that has functions of its
# own or calls CUB.
function(fancy_add_jit_variant file)
  if(fancy_full_device_suite AND TARGET fancy::jit)
    cmake_path(GET file STEM name)
    fancy_backend_source(source device ${file})
    fancy_add_test_program(jit nvcc_${name} ${source})
    fancy_register_test(jit.nvcc_${name} jit_nvcc_${name})
  endif()
endfunction()
