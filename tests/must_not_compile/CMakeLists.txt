# Each `#ifdef MISTAKE  // words` block of a file is one test: with MISTAKE defined, the compiler
# must print one of the library's messages, holding those words. With none, the file must compile.
function(fancy_add_mistakes file)
  set(source ${CMAKE_CURRENT_SOURCE_DIR}/${file})
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${source})
  add_test(NAME must_not_compile.control.${file} COMMAND ${ARGN} ${source})
  set_tests_properties(must_not_compile.control.${file} PROPERTIES LABELS must_not_compile)

  file(STRINGS ${source} mistakes REGEX "^#ifdef ")
  foreach(line IN LISTS mistakes)
    if(NOT line MATCHES "^#ifdef ([A-Z_0-9]+) +// (.+)$")
      message(FATAL_ERROR "${file}: no expected message in '${line}'")
    endif()
    string(TOLOWER must_not_compile.${CMAKE_MATCH_1} name)
    add_test(NAME ${name} COMMAND ${ARGN} -D${CMAKE_MATCH_1} ${source})
    set_tests_properties(${name} PROPERTIES
      LABELS must_not_compile
      PASS_REGULAR_EXPRESSION "error[^\n]*${CMAKE_MATCH_2}")
  endforeach()
endfunction()

fancy_add_mistakes(mistakes.cpp ${fancy_syntax_check})
if(CMAKE_CUDA_COMPILER)
  fancy_add_mistakes(device_mistakes.cu
    ${CMAKE_CUDA_COMPILER} -std=c++20 --extended-lambda -I${PROJECT_SOURCE_DIR}/include -ptx -o /dev/null)
endif()
if(DLPACK_INCLUDE_DIR)
  fancy_add_mistakes(dlpack_mistakes.cpp ${fancy_syntax_check} -I${DLPACK_INCLUDE_DIR})
endif()
