# A user's project: it finds an installed phasor, or fetches one if PHASOR_URL is set.
cmake_minimum_required(VERSION 3.22)
project(consumer LANGUAGES CXX)

if(PHASOR_URL)
  include(FetchContent)
  FetchContent_Declare(phasor GIT_REPOSITORY ${PHASOR_URL} GIT_TAG ${PHASOR_COMMIT})
  FetchContent_MakeAvailable(phasor)
else()
  find_package(phasor 1 REQUIRED)
endif()

# The programs are the examples in the manual.
file(READ ../../docs/library.md manual)
foreach(program consumer reader)
  string(REGEX MATCH "// ${program}.cpp[^`]*" source "${manual}")
  file(WRITE ${CMAKE_BINARY_DIR}/${program}.cpp "${source}")
  add_executable(${program} ${CMAKE_BINARY_DIR}/${program}.cpp)
endforeach()
target_link_libraries(consumer PRIVATE phasor::core)
target_link_libraries(reader PRIVATE phasor::io)
