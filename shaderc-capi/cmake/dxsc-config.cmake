# Gives the targets dxsc::shared and dxsc::static, each if its library was installed.
include("${CMAKE_CURRENT_LIST_DIR}/dxsc-installed.cmake")
if(NOT dxsc_PC)
  set(dxsc_FOUND FALSE)
  set(dxsc_NOT_FOUND_MESSAGE "${dxsc_PREFIX} has no pkgconfig/dxsc.pc in a lib folder for this architecture")
  return()
endif()

function(dxsc_import target kind file)
  if(EXISTS "${file}" AND NOT TARGET ${target})
    add_library(${target} ${kind} IMPORTED)
    set_target_properties(${target} PROPERTIES
      IMPORTED_LOCATION "${file}" INTERFACE_INCLUDE_DIRECTORIES "${dxsc_PREFIX}/include" ${ARGN})
  endif()
endfunction()

dxsc_read_field(Libs.private dxsc_SYSTEM_LIBRARIES)
dxsc_import(dxsc::static STATIC
  "${dxsc_LIBDIR}/${CMAKE_STATIC_LIBRARY_PREFIX}dxsc${CMAKE_STATIC_LIBRARY_SUFFIX}")
if(TARGET dxsc::static)
  separate_arguments(dxsc_SYSTEM_LIBRARIES)
  set_target_properties(dxsc::static PROPERTIES INTERFACE_LINK_LIBRARIES "${dxsc_SYSTEM_LIBRARIES}")
endif()

if(WIN32)
  file(GLOB dxsc_DLL "${dxsc_PREFIX}/bin/*dxsc*.dll")
  file(GLOB dxsc_IMPORT_LIBRARY "${dxsc_LIBDIR}/*dxsc.dll.*")
  dxsc_import(dxsc::shared SHARED "${dxsc_DLL}" IMPORTED_IMPLIB "${dxsc_IMPORT_LIBRARY}")
else()
  dxsc_import(dxsc::shared SHARED "${dxsc_LIBDIR}/libdxsc${CMAKE_SHARED_LIBRARY_SUFFIX}")
endif()
