# Looks for version 1.x of DLPack's header; test DLPACK_INCLUDE_DIR afterwards.
# The header itself is asked for its version, because the CMake package of DLPack 1.3 calls itself 0.6.

function(fancy_is_dlpack_1 result folder)
  file(STRINGS ${folder}/dlpack/dlpack.h version REGEX "^#define DLPACK_MAJOR_VERSION 1$")
  if(NOT version)
    set(${result} FALSE PARENT_SCOPE)
  endif()
endfunction()

find_path(DLPACK_INCLUDE_DIR dlpack/dlpack.h VALIDATOR fancy_is_dlpack_1 DOC "Holds dlpack/dlpack.h, 1.x")
