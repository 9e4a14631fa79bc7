# Sets dxsc_PREFIX, dxsc_LIBDIR and dxsc_PC from where this file lies, so that an installation can be
# moved. Only the pkg-config file knows the version and what the static library needs of the system.
get_filename_component(dxsc_PREFIX "${CMAKE_CURRENT_LIST_DIR}/../../.." ABSOLUTE)
file(GLOB dxsc_PC
  "${dxsc_PREFIX}/lib*/pkgconfig/dxsc.pc"
  "${dxsc_PREFIX}/lib/${CMAKE_LIBRARY_ARCHITECTURE}/pkgconfig/dxsc.pc")
if(dxsc_PC)
  list(GET dxsc_PC 0 dxsc_PC)
  get_filename_component(dxsc_LIBDIR "${dxsc_PC}/../.." ABSOLUTE)
endif()

function(dxsc_read_field field variable)
  file(STRINGS "${dxsc_PC}" line REGEX "^${field}:")
  string(REGEX REPLACE "^${field}: *" "" value "${line}")
  set(${variable} "${value}" PARENT_SCOPE)
endfunction()
