# Installs the headers and a relocatable CMake package; `cpack` puts the same files in an archive.
include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

set(package_folder ${CMAKE_INSTALL_DATADIR}/cmake/fancy)
write_basic_package_version_file(fancy-config-version.cmake COMPATIBILITY AnyNewerVersion ARCH_INDEPENDENT)

install(DIRECTORY include/fancy TYPE INCLUDE)
install(TARGETS fancy EXPORT fancy-targets INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(EXPORT fancy-targets NAMESPACE fancy:: DESTINATION ${package_folder})
install(FILES cmake/fancy-config.cmake cmake/fancy-requirements.cmake
  ${PROJECT_BINARY_DIR}/fancy-config-version.cmake DESTINATION ${package_folder})
install(FILES LICENSE DESTINATION ${CMAKE_INSTALL_DATADIR}/doc/fancy)

if(PROJECT_IS_TOP_LEVEL)
  set(CPACK_GENERATOR TGZ)
  set(CPACK_PACKAGE_FILE_NAME fancy-${PROJECT_VERSION})
  include(CPack)
endif()
