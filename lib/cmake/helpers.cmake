function(phasor_missing what package)
  message(FATAL_ERROR "${what} was not found. On Debian or Ubuntu, install the package ${package}, "
                      "or run scripts/setup to install everything.")
endfunction()

# Adds the folder that holds `header` to a target's private include path.
function(phasor_use_header target header package)
  string(MAKE_C_IDENTIFIER "PHASOR_INCLUDE_${header}" folder)
  find_path(${folder} ${header} PATH_SUFFIXES ${ARGN})
  if(NOT ${folder})
    phasor_missing(${header} ${package})
  endif()
  target_include_directories(${target} SYSTEM PRIVATE ${${folder}})
endfunction()

# Links a target to a library. An installed phasor finds it again by name.
function(phasor_use_library target name package)
  find_library(PHASOR_LIBRARY_${name} ${name})
  if(NOT PHASOR_LIBRARY_${name})
    phasor_missing(lib${name} ${package})
  endif()
  target_link_libraries(${target} PRIVATE $<BUILD_INTERFACE:${PHASOR_LIBRARY_${name}}> $<INSTALL_INTERFACE:${name}>)
endfunction()

# Compiles a file's bytes into a target, as the string_view phasor::embedded::<name>.
function(phasor_embed target name file)
  set(source ${CMAKE_CURRENT_BINARY_DIR}/embedded_${name}.cpp)
  set(script ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/embed.cmake)
  add_custom_command(
    OUTPUT ${source}
    COMMAND ${CMAKE_COMMAND} -Dname=${name} -Dfile=${file} -Dsource=${source} -P ${script}
    DEPENDS ${file} ${script}
    VERBATIM)
  set_source_files_properties(${source} PROPERTIES COMPILE_OPTIONS -Wno-overlength-strings SKIP_UNITY_BUILD_INCLUSION ON
                              SKIP_PRECOMPILE_HEADERS ON)
  target_sources(${target} PRIVATE ${source})
endfunction()

function(phasor_add_sources target)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${ARGN})
  target_sources(${target} PRIVATE ${sources})
  # Parsing these is half of a file's compile time. A unity build parses them once anyway, and a compiler cache
  # cannot keep what was built with them.
  if(NOT CMAKE_UNITY_BUILD AND NOT CMAKE_CXX_COMPILER_LAUNCHER)
    target_precompile_headers(${target} PRIVATE
      <algorithm> <array> <atomic> <chrono> <complex> <functional> <map> <memory> <mutex> <numeric> <optional> <span>
      <string> <thread> <vector>)
  endif()
endfunction()
