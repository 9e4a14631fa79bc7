include("${CMAKE_CURRENT_LIST_DIR}/dxsc-installed.cmake")
if(NOT dxsc_PC)
  return()
endif()
dxsc_read_field(Version PACKAGE_VERSION)

# As in Cargo, versions are compatible up to their first number that is not 0.
string(REGEX MATCH "^(0\\.)?[0-9]+" series "${PACKAGE_VERSION}")
if(PACKAGE_FIND_VERSION VERSION_GREATER_EQUAL series AND PACKAGE_FIND_VERSION VERSION_LESS_EQUAL PACKAGE_VERSION)
  set(PACKAGE_VERSION_COMPATIBLE TRUE)
endif()
if(PACKAGE_FIND_VERSION VERSION_EQUAL PACKAGE_VERSION)
  set(PACKAGE_VERSION_EXACT TRUE)
endif()
