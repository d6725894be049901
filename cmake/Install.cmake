# What `cmake --install` writes, so that find_package(rabbet) works.
include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

set(config_dir "${CMAKE_INSTALL_LIBDIR}/cmake/rabbet")
install(TARGETS rabbet EXPORT rabbet_targets)
install(DIRECTORY include/ DESTINATION include)
install(EXPORT rabbet_targets NAMESPACE rabbet:: FILE rabbetTargets.cmake
  DESTINATION "${config_dir}")

# A oneTBB that this build obtained will not outlive it, so it is installed too.
cmake_path(IS_PREFIX RABBET_DEPENDENCY_DIR "${TBB_DIR}" NORMALIZE tbb_from_conda)
set(bundle_tbb OFF)
set(bundle_dir "${CMAKE_INSTALL_LIBDIR}/rabbet")
if(tbb_from_conda OR NOT TBB_FOUND)
  set(bundle_tbb ON)
  rabbet_install_tbb("${bundle_dir}")
endif()

# So is CUDA's static runtime, so that a consumer needs no toolkit.
if(RABBET_CUDA)
  file(REAL_PATH "${RABBET_CUDART}" cudart_file)
  install(FILES "${cudart_file}" RENAME libcudart_static.a DESTINATION "${bundle_dir}")
endif()

configure_package_config_file(cmake/rabbetConfig.cmake.in rabbetConfig.cmake
  INSTALL_DESTINATION "${config_dir}" PATH_VARS bundle_dir)
write_basic_package_version_file(rabbetConfigVersion.cmake COMPATIBILITY SameMinorVersion)
install(FILES "${PROJECT_BINARY_DIR}/rabbetConfig.cmake"
  "${PROJECT_BINARY_DIR}/rabbetConfigVersion.cmake" DESTINATION "${config_dir}")
