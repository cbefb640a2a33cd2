set(headers_root ${PROJECT_SOURCE_DIR}/include)

file(GLOB_RECURSE headers CONFIGURE_DEPENDS RELATIVE ${headers_root} ${headers_root}/*.hpp)
if(NOT FANCY_TEST_EVERY_HEADER)
  list(FILTER headers EXCLUDE REGEX "^fancy/.*/")
endif()
# These three need CCCL, and the others must compile without it.
set(cccl_headers fancy/thrust.hpp fancy/interop/thrust.hpp fancy/interop/mdspan.hpp)
list(TRANSFORM CUDAToolkit_INCLUDE_DIRS APPEND /cccl OUTPUT_VARIABLE cccl_flags)
list(APPEND cccl_flags ${CUDAToolkit_INCLUDE_DIRS})
list(TRANSFORM cccl_flags PREPEND -isystem)

foreach(header IN LISTS headers)
  set(flags "")
  if(header IN_LIST cccl_headers)
    if(NOT CMAKE_CUDA_COMPILER)
      continue()
    endif()
    set(flags ${cccl_flags} -DTHRUST_DEVICE_SYSTEM=THRUST_DEVICE_SYSTEM_CPP)
  elseif(header MATCHES "jit|exec/(cuda_|device_|stream_|release_)")
    if(NOT TARGET fancy::jit)
      continue()
    endif()
    set(flags ${cccl_flags})
  elseif(header MATCHES "torch")
    continue() # examples/torch builds it.
  elseif(header MATCHES "dlpack")
    if(NOT DLPACK_INCLUDE_DIR)
      continue()
    endif()
    set(flags -I${DLPACK_INCLUDE_DIR})
    if(header MATCHES "device")
      if(NOT CMAKE_CUDA_COMPILER)
        continue()
      endif()
      list(APPEND flags ${cccl_flags})
    endif()
  endif()
  # Included from a source file, since compilers warn of `#pragma once` in their main file.
  file(CONFIGURE OUTPUT ${header}.cpp CONTENT "#include <${header}>\n")
  add_test(NAME compiles_alone.${header}
    COMMAND ${fancy_syntax_check} ${flags} ${CMAKE_CURRENT_BINARY_DIR}/${header}.cpp)
  set_tests_properties(compiles_alone.${header} PROPERTIES LABELS structure)
endforeach()

add_test(NAME include_order
  COMMAND ${CMAKE_COMMAND} -DROOT=${headers_root}/fancy -P ${CMAKE_CURRENT_SOURCE_DIR}/include_order.cmake)
set_tests_properties(include_order PROPERTIES LABELS structure)

foreach(check manual_snippets pinned_names)
  add_test(NAME ${check}
    COMMAND ${CMAKE_COMMAND} -DROOT=${PROJECT_SOURCE_DIR} -P ${CMAKE_CURRENT_SOURCE_DIR}/${check}.cmake)
  set_tests_properties(${check} PROPERTIES LABELS structure)
endforeach()

add_test(NAME survives_macros COMMAND ${fancy_syntax_check} ${CMAKE_CURRENT_SOURCE_DIR}/macros.cpp)
set_tests_properties(survives_macros PROPERTIES LABELS structure)

add_test(NAME concurrent_setup COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/concurrent_setup.sh)
set_tests_properties(concurrent_setup PROPERTIES LABELS structure)
