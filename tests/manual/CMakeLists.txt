fancy_add_test(foreign_names.cpp HOST DEVICE ALONE USES toolkit) # declares names before the headers
fancy_add_test(manual_indexing.cpp HOST)
fancy_add_test(manual_order.cpp HOST)
fancy_add_test(manual_segments.cpp HOST)
fancy_add_test(manual_statements.cpp HOST)
fancy_add_test(public_names.cpp HOST DEVICE ALONE USES toolkit dlpack) # sees only the public headers

if(TARGET host_public_names AND DLPACK_INCLUDE_DIR)
  target_compile_definitions(host_public_names PRIVATE FANCY_TEST_DLPACK)
endif()
