# Fails if the package in the folder PACKAGE refuses a machine whose pointers have another size.
cmake_minimum_required(VERSION 3.25)

foreach(CMAKE_SIZEOF_VOID_P 4 8)
  include(${PACKAGE}/fancy-config-version.cmake)
  if(PACKAGE_VERSION_UNSUITABLE)
    message(FATAL_ERROR "the package refuses pointers of ${CMAKE_SIZEOF_VOID_P} bytes")
  endif()
endforeach()
