# Each `#ifdef MISTAKE  // words` block of a file is one test: with MISTAKE defined, the compiler's first
# error must be one of the library's messages, holding those words. With none, the file must compile.

# g++ and nvcc must also stay under 25 lines. clang quotes the source under every note, and takes more.
string(REPEAT "\n[^\n]*" 25 too_long)
if(NOT CMAKE_CXX_COMPILER_ID STREQUAL GNU)
  set(too_long "")
endif()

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
    set(failures "error: [^\n]*\n.*error: [^\n]*${CMAKE_MATCH_2}" ${too_long})
    string(TOLOWER must_not_compile.${CMAKE_MATCH_1} name)
    add_test(NAME ${name} COMMAND ${ARGN} -D${CMAKE_MATCH_1} ${source})
    set_tests_properties(${name} PROPERTIES
      LABELS must_not_compile
      PASS_REGULAR_EXPRESSION "error[^\n]*${CMAKE_MATCH_2}"
      FAIL_REGULAR_EXPRESSION "${failures}")
  endforeach()
endfunction()

fancy_add_mistakes(mistakes.cpp ${fancy_syntax_check})
fancy_add_mistakes(iterator_mistakes.cpp ${fancy_syntax_check})
if(CMAKE_CUDA_COMPILER)
  # As system headers, where nvcc would drop a mere warning.
  fancy_add_mistakes(device_mistakes.cu
    ${CMAKE_CUDA_COMPILER} -std=c++20 --extended-lambda -isystem ${PROJECT_SOURCE_DIR}/include -ptx -o /dev/null)
endif()
if(TARGET fancy::jit)
  list(GET CUDAToolkit_INCLUDE_DIRS 0 cuda_include)
  fancy_add_mistakes(jit_mistakes.cpp ${fancy_syntax_check} -isystem ${cuda_include})
endif()
if(DLPACK_INCLUDE_DIR)
  fancy_add_mistakes(dlpack_mistakes.cpp ${fancy_syntax_check} -I${DLPACK_INCLUDE_DIR})
endif()

# A compiler that falls short gets one error, which names the flag.
function(fancy_add_requirement name flag remedy)
  add_test(NAME must_not_compile.${name}
    COMMAND ${fancy_syntax_check} ${flag} -include fancy/fancy.hpp -include fancy/dlpack.hpp -xc++ /dev/null)
  set_tests_properties(must_not_compile.${name} PROPERTIES
    LABELS must_not_compile PASS_REGULAR_EXPRESSION "error: [^\n]*${remedy}" FAIL_REGULAR_EXPRESSION "error: .*error: ")
endfunction()
fancy_add_requirement(old_standard -std=c++17 "pass -std=c..20")
fancy_add_requirement(old_architecture -D__CUDA_ARCH__=520 "pass -arch=")
