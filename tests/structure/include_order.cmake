# Fails if a header under ROOT includes one from a later folder.
cmake_minimum_required(VERSION 3.25)

set(order base node kernel host term plan strategy exec jit view op algo interop)

file(GLOB_RECURSE headers RELATIVE ${ROOT} ${ROOT}/*)
list(FILTER headers INCLUDE REGEX "/")
if(NOT headers)
  message(FATAL_ERROR "no headers under ${ROOT}")
endif()

foreach(header IN LISTS headers)
  string(REGEX MATCH "^[^/]+" folder ${header})
  list(FIND order ${folder} position)
  if(position EQUAL -1)
    message(FATAL_ERROR "the folder ${folder} has no place in the order")
  endif()
  math(EXPR count "${position} + 1")
  list(SUBLIST order 0 ${count} allowed)

  file(STRINGS ${ROOT}/${header} includes REGEX "^# *include *[<\"](fancy|\\.\\.)/")
  foreach(line IN LISTS includes)
    string(REGEX MATCH "(fancy|\\.\\.)/([^/>\"]+)" path "${line}")
    if(NOT CMAKE_MATCH_2 IN_LIST allowed)
      message(SEND_ERROR "${header} looks ahead: ${line}")
    endif()
  endforeach()
endforeach()
