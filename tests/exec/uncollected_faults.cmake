# Runs PROGRAM, built from uncollected_faults.cpp, and checks its standard error.
execute_process(COMMAND ${PROGRAM} RESULT_VARIABLE status OUTPUT_VARIABLE output ERROR_VARIABLE errors)
message("${output}${errors}")
if(status EQUAL 77)
  return()
endif()

string(REGEX MATCHALL "fancy: [^\n]*" reported "${errors}")
list(SORT reported)
set(expected 101 102 104)
list(TRANSFORM expected REPLACE ".+"
  "fancy: no fx::sync collected this error: index \\0 is out of bounds for axis 0 with extent 3")
if(NOT status EQUAL 0 OR NOT reported STREQUAL expected)
  message(FATAL_ERROR "The exit status is ${status}. Expected 0, and on standard error: ${expected}")
endif()
