# Defines sweptgrid::static, sweptgrid::shared and sweptgrid::sweptgrid, which follows BUILD_SHARED_LIBS.
function(sweptgrid_add_targets scope include_dir static_file shared_file import_file system_libraries)
  add_library(sweptgrid::static STATIC IMPORTED ${scope})
  set_target_properties(sweptgrid::static PROPERTIES
    IMPORTED_LOCATION "${static_file}"
    INTERFACE_INCLUDE_DIRECTORIES "${include_dir}"
    INTERFACE_LINK_LIBRARIES "${system_libraries}")
  if(CMAKE_SYSTEM_NAME STREQUAL Linux)
    # Rust's runtime has weak copies of a few of libm's functions, which would stand in for the program's own.
    set_target_properties(sweptgrid::static PROPERTIES
      INTERFACE_LINK_OPTIONS "LINKER:--push-state,--no-as-needed,-lm,--pop-state")
  endif()

  get_filename_component(soname "${shared_file}" NAME)
  add_library(sweptgrid::shared SHARED IMPORTED ${scope})
  set_target_properties(sweptgrid::shared PROPERTIES
    IMPORTED_LOCATION "${shared_file}"
    INTERFACE_INCLUDE_DIRECTORIES "${include_dir}")
  if(WIN32)
    set_target_properties(sweptgrid::shared PROPERTIES IMPORTED_IMPLIB "${import_file}")
  elseif(APPLE)
    set_target_properties(sweptgrid::shared PROPERTIES IMPORTED_SONAME "@rpath/${soname}")
  else()
    set_target_properties(sweptgrid::shared PROPERTIES IMPORTED_SONAME "${soname}")
  endif()

  add_library(sweptgrid::sweptgrid INTERFACE IMPORTED ${scope})
  if(BUILD_SHARED_LIBS)
    target_link_libraries(sweptgrid::sweptgrid INTERFACE sweptgrid::shared)
  else()
    target_link_libraries(sweptgrid::sweptgrid INTERFACE sweptgrid::static)
  endif()
endfunction()
