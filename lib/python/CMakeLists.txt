find_package(Python3 3.10 QUIET COMPONENTS Interpreter Development.Module)
if(NOT Python3_FOUND)
  phasor_missing("Python 3.10 or later, with its headers," python3-dev)
endif()

set(package ${PROJECT_BINARY_DIR}/python/phasor)
Python3_add_library(phasor_python MODULE WITH_SOABI module.cpp)
set_target_properties(phasor_python PROPERTIES
  OUTPUT_NAME _core LIBRARY_OUTPUT_DIRECTORY ${package} CXX_VISIBILITY_PRESET hidden UNITY_BUILD OFF)
# No inner loop lives here, and less optimisation builds faster.
target_compile_options(phasor_python PRIVATE $<IF:$<CONFIG:Debug>,-O0,-O1>)
target_compile_definitions(phasor_python PRIVATE PHASOR_VERSION="${PROJECT_VERSION}")
target_link_libraries(phasor_python PRIVATE phasor::core)
phasor_export_only(phasor_python PyInit__core)
phasor_find_or_fetch(phasor_python pybind11 OLDEST 2.10 PACKAGE pybind11-dev
  HEADERS pybind11/pybind11.h pybind11/detail/common.h SUBFOLDER include
  RECENT_IF "define PYBIND11_VERSION_(MAJOR [3-9]|MINOR [1-9][0-9])"
  URL https://github.com/pybind/pybind11/archive/refs/tags/v2.13.6.tar.gz
  SHA256 e08cb87f4773da97fa7b5f035de8763abc656d87d5773e62f6da0587d1f0ec20)

file(MAKE_DIRECTORY ${package})
file(GLOB modules CONFIGURE_DEPENDS src/phasor/*.py*)
foreach(module ${modules})
  configure_file(${module} ${package}/ COPYONLY)
endforeach()
