# Defines doctest::doctest, from its header, its CMake package or, failing both, its repository.

function(fancy_is_recent_doctest result folder)
  file(STRINGS ${folder}/doctest/doctest.h lines REGEX "^#define DOCTEST_VERSION_(MAJOR|MINOR|PATCH) ")
  string(REGEX MATCHALL "[0-9]+" numbers "${lines}")
  list(JOIN numbers . version)
  if(NOT version VERSION_GREATER_EQUAL 2.4.9)
    set(${result} FALSE PARENT_SCOPE)
  endif()
endfunction()

# The header comes first, because Debian's package names /usr/include wherever it is unpacked.
if(NOT (doctest_DIR OR doctest_ROOT OR FETCHCONTENT_SOURCE_DIR_DOCTEST))
  find_path(DOCTEST_INCLUDE_DIR doctest/doctest.h VALIDATOR fancy_is_recent_doctest DOC "Holds doctest/doctest.h")
  if(DOCTEST_INCLUDE_DIR)
    add_library(doctest::doctest INTERFACE IMPORTED)
    target_include_directories(doctest::doctest INTERFACE ${DOCTEST_INCLUDE_DIR})
    return()
  endif()
endif()

find_package(doctest 2.4.9 CONFIG QUIET)
if(doctest_FOUND)
  return()
endif()

include(FetchContent)
set(doctest_repository https://github.com/doctest/doctest.git)
# FetchContent's own failure is a page of build output that names no remedy.
if(NOT FETCHCONTENT_SOURCE_DIR_DOCTEST AND NOT EXISTS ${FETCHCONTENT_BASE_DIR}/doctest-src/doctest/doctest.h)
  execute_process(COMMAND git ls-remote ${doctest_repository} HEAD
    TIMEOUT 30 RESULT_VARIABLE unreachable OUTPUT_QUIET ERROR_QUIET)
  if(NOT unreachable EQUAL 0)
    message(FATAL_ERROR "The tests need doctest 2.4.9 or later, which was not found and could not be fetched. "
      "Install it (Debian's doctest-dev, conda-forge's doctest), or name a folder that holds "
      "include/doctest/doctest.h in CMAKE_PREFIX_PATH. -DBUILD_TESTING=OFF needs no doctest.")
  endif()
endif()
FetchContent_Declare(doctest GIT_REPOSITORY ${doctest_repository} GIT_TAG v2.4.12 GIT_SHALLOW TRUE SYSTEM)
FetchContent_MakeAvailable(doctest)
