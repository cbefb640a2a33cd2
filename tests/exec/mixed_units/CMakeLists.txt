# A unit from the C++ compiler and one from nvcc define many of the same inline functions. The linker keeps the
# first of each, and at -O0 every call goes to that one, so each link order runs the other compiler's copies.
add_library(fancy_cxx_unit OBJECT cxx_unit.cpp)
add_library(fancy_nvcc_unit OBJECT nvcc_unit.cu)
foreach(unit fancy_cxx_unit fancy_nvcc_unit)
  target_link_libraries(${unit} PRIVATE fancy::fancy fancy_test_options)
  target_compile_options(${unit} PRIVATE -O0)
  fancy_strict_warnings(${unit})
endforeach()

function(fancy_link_units first second)
  set(name mixed_units_${first}_first)
  foreach(backend host device)
    add_executable(${backend}_${name} $<TARGET_OBJECTS:fancy_${first}_unit> $<TARGET_OBJECTS:fancy_${second}_unit>)
    target_link_libraries(${backend}_${name} PRIVATE fancy::fancy fancy_test_support fancy_${backend}_probe)
    set_target_properties(${backend}_${name} PROPERTIES LINKER_LANGUAGE CUDA)
  endforeach()
  add_test(NAME host.${name} COMMAND host_${name} --test-suite-exclude=device)
  set_tests_properties(host.${name} PROPERTIES LABELS host)
  fancy_register_test(device.${name} device_${name})
endfunction()

fancy_link_units(cxx nvcc)
fancy_link_units(nvcc cxx)
