# cmake -S . -B build -DCMAKE_PREFIX_PATH=PREFIX && cmake --build build
cmake_minimum_required(VERSION 3.16)
project(dxsc-examples C CXX)

find_package(dxsc 0.1 REQUIRED)
find_package(Threads REQUIRED)
set(DXSC_LINKAGE static CACHE STRING "static or shared")

foreach(source compile.c permutations.c materials.cpp)
  get_filename_component(name ${source} NAME_WE)
  add_executable(${name} ${source})
  target_link_libraries(${name} PRIVATE dxsc::${DXSC_LINKAGE} Threads::Threads)
endforeach()
