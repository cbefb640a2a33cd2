# Read by find_package(fancy). Defines fancy::fancy and fancy::jit.
if(NOT TARGET fancy::fancy)
  include(${CMAKE_CURRENT_LIST_DIR}/fancy-targets.cmake)
  include(${CMAKE_CURRENT_LIST_DIR}/fancy-requirements.cmake)
  fancy_add_requirements(fancy::fancy)
  fancy_add_jit()
endif()
