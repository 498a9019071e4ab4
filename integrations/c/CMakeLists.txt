# Builds the libraries with cargo, and installs them with the headers, a CMake package and a pkg-config file.
cmake_minimum_required(VERSION 3.20)
project(sweptgrid VERSION 0.1.0 LANGUAGES C)

include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

find_program(CARGO cargo HINTS "$ENV{CARGO_HOME}/bin" "$ENV{HOME}/.cargo/bin" REQUIRED)
set(SWEPTGRID_CARGO_TARGET_DIR "${PROJECT_BINARY_DIR}/cargo" CACHE PATH "Where cargo builds")

set(built "${SWEPTGRID_CARGO_TARGET_DIR}/release")
set(static_file "${CMAKE_STATIC_LIBRARY_PREFIX}sweptgrid_c${CMAKE_STATIC_LIBRARY_SUFFIX}")
set(shared_file "${CMAKE_SHARED_LIBRARY_PREFIX}sweptgrid_c${CMAKE_SHARED_LIBRARY_SUFFIX}")
set(byproducts "${built}/${static_file}" "${built}/${shared_file}")
# The name by which programs load it, and what Rust's standard library needs of the system.
set(loaded_file "${shared_file}")
set(name_the_library "")
if(WIN32)
  set(system_libraries ws2_32 userenv ntdll)
  set(import_file "${shared_file}.lib")
  list(APPEND byproducts "${built}/${import_file}")
else()
  set(system_libraries pthread ${CMAKE_DL_LIBS} m)
  if(CMAKE_SYSTEM_NAME STREQUAL Linux)
    set(loaded_file "${shared_file}.1")
    set(name_the_library COMMAND "${CMAKE_COMMAND}" -E create_symlink "${shared_file}" "${built}/${loaded_file}")
    list(APPEND byproducts "${built}/${loaded_file}")
  endif()
endif()

# It is always optimised, whatever the build type.
add_custom_target(sweptgrid_cargo ALL
  COMMAND "${CARGO}" build --release --locked --package sweptgrid-c --target-dir "${SWEPTGRID_CARGO_TARGET_DIR}"
  ${name_the_library}
  WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}"
  BYPRODUCTS ${byproducts}
  USES_TERMINAL VERBATIM)

# The same targets for `add_subdirectory` and `FetchContent`.
include(cmake/sweptgridTargets.cmake)
sweptgrid_add_targets(GLOBAL "${PROJECT_SOURCE_DIR}/include" "${built}/${static_file}" "${built}/${loaded_file}"
  "${built}/${import_file}" "${system_libraries}")
add_dependencies(sweptgrid::static sweptgrid_cargo)
add_dependencies(sweptgrid::shared sweptgrid_cargo)

if(WIN32)
  set(shared_dir "${CMAKE_INSTALL_BINDIR}")
  install(FILES "${built}/${import_file}" DESTINATION "${CMAKE_INSTALL_LIBDIR}")
else()
  set(shared_dir "${CMAKE_INSTALL_LIBDIR}")
endif()
install(DIRECTORY include/ DESTINATION "${CMAKE_INSTALL_INCLUDEDIR}")
install(FILES "${built}/${static_file}" DESTINATION "${CMAKE_INSTALL_LIBDIR}")
install(PROGRAMS "${built}/${shared_file}" DESTINATION "${shared_dir}" RENAME "${loaded_file}")
if(NOT loaded_file STREQUAL shared_file)
  file(CREATE_LINK "${loaded_file}" "${PROJECT_BINARY_DIR}/${shared_file}" SYMBOLIC)
  install(FILES "${PROJECT_BINARY_DIR}/${shared_file}" DESTINATION "${shared_dir}")
endif()
install(FILES ../../LICENSE-APACHE ../../LICENSE-MIT DESTINATION "${CMAKE_INSTALL_DATADIR}/doc/sweptgrid")

set(package_dir "${CMAKE_INSTALL_LIBDIR}/cmake/sweptgrid")
configure_package_config_file(cmake/sweptgridConfig.cmake.in sweptgridConfig.cmake
  INSTALL_DESTINATION "${package_dir}" PATH_VARS CMAKE_INSTALL_INCLUDEDIR CMAKE_INSTALL_LIBDIR shared_dir)
write_basic_package_version_file(sweptgridConfigVersion.cmake COMPATIBILITY AnyNewerVersion)
install(FILES cmake/sweptgridTargets.cmake "${PROJECT_BINARY_DIR}/sweptgridConfig.cmake"
  "${PROJECT_BINARY_DIR}/sweptgridConfigVersion.cmake" DESTINATION "${package_dir}")

file(RELATIVE_PATH include_from_lib "${CMAKE_INSTALL_FULL_LIBDIR}" "${CMAKE_INSTALL_FULL_INCLUDEDIR}")
list(JOIN system_libraries " -l" system_flags)
configure_file(cmake/sweptgrid.pc.in sweptgrid.pc @ONLY)
install(FILES "${PROJECT_BINARY_DIR}/sweptgrid.pc" DESTINATION "${CMAKE_INSTALL_LIBDIR}/pkgconfig")
