add_test(NAME registers
  COMMAND ${CMAKE_COMMAND} -DNVCC=${CMAKE_CUDA_COMPILER} -DINCLUDE=${PROJECT_SOURCE_DIR}/include
    -P ${CMAKE_CURRENT_SOURCE_DIR}/compare.cmake)
add_test(NAME registers.spills
  COMMAND ${CMAKE_CUDA_COMPILER} -std=c++20 --extended-lambda -arch=sm_90 -I${PROJECT_SOURCE_DIR}/include
    -Xptxas=--warn-on-spills,--warning-as-error -cubin -o /dev/null ${CMAKE_CURRENT_SOURCE_DIR}/capped.cu)
set_tests_properties(registers registers.spills PROPERTIES LABELS structure)
