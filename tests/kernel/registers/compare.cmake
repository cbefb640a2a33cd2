# Compiles pairs.cu, and fails if a kernel `fancy_X` uses local memory, or more registers than `by_hand_X`.
cmake_minimum_required(VERSION 3.25)

set(source ${CMAKE_CURRENT_LIST_DIR}/pairs.cu)
execute_process(
  COMMAND ${NVCC} -std=c++20 -arch=sm_90 --Werror=all-warnings -I${INCLUDE} -Xptxas -v -cubin -o /dev/null ${source}
  RESULT_VARIABLE status OUTPUT_VARIABLE log ERROR_VARIABLE log)
if(NOT status EQUAL 0)
  message(FATAL_ERROR "${log}")
endif()

function(read_usage kernel registers stack)
  if(NOT log MATCHES "properties for ${kernel}\n *([0-9]+) bytes stack frame[^\n]*\n[^\n]*Used ([0-9]+) registers")
    message(FATAL_ERROR "ptxas did not report ${kernel}:\n${log}")
  endif()
  set(${stack} ${CMAKE_MATCH_1} PARENT_SCOPE)
  set(${registers} ${CMAKE_MATCH_2} PARENT_SCOPE)
endfunction()

string(REGEX MATCHALL "properties for fancy_[a-z_]+" pairs "${log}")
if(NOT pairs)
  message(FATAL_ERROR "ptxas reported no kernel:\n${log}")
endif()
list(TRANSFORM pairs REPLACE "properties for fancy_" "")
foreach(pair IN LISTS pairs)
  read_usage(fancy_${pair} used stack)
  read_usage(by_hand_${pair} allowed unused)
  set(usage "${pair}: ${used} registers against ${allowed} by hand, ${stack} bytes of local memory")
  if(used GREATER allowed OR stack GREATER 0)
    message(SEND_ERROR "${usage}")
  else()
    message(STATUS "${usage}")
  endif()
endforeach()
