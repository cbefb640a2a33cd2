# A project that uses fancy, for scripts/check-install. It is no part of fancy's own build.
cmake_minimum_required(VERSION 3.25)
project(consumer LANGUAGES ${LANGUAGES})

if(FANCY_FOLDER)
  add_subdirectory(${FANCY_FOLDER} fancy)
elseif(FANCY_URL)
  include(FetchContent)
  FetchContent_Declare(fancy GIT_REPOSITORY ${FANCY_URL} GIT_TAG ${FANCY_COMMIT})
  FetchContent_MakeAvailable(fancy)
else()
  find_package(fancy 0.1 REQUIRED)
endif()

if(CXX IN_LIST LANGUAGES)
  add_executable(app_CXX app.cpp)
  target_link_libraries(app_CXX PRIVATE fancy::fancy)
endif()
if(CUDA IN_LIST LANGUAGES)
  add_executable(app_CUDA app.cu)
  target_link_libraries(app_CUDA PRIVATE fancy::fancy)

  add_library(mistake OBJECT EXCLUDE_FROM_ALL device_mistakes.cu) # copied from ../must_not_compile
  target_compile_definitions(mistake PRIVATE HOST_FUNCTOR_ON_DEVICE_DATA)
  target_link_libraries(mistake PRIVATE fancy::fancy)
endif()
