# Where an installed file's search for its libraries starts.
set(own_folder $<IF:$<PLATFORM_ID:Darwin>,@loader_path,$ORIGIN>)

function(phasor_drop_unused_code target)
  target_link_options(${target} PRIVATE $<IF:$<PLATFORM_ID:Darwin>,LINKER:-dead_strip,LINKER:--gc-sections>)
endfunction()

# Hides all of a shared library's symbols but those that match `pattern`. On Windows, the source marks them.
function(phasor_export_only target pattern)
  phasor_drop_unused_code(${target})
  if(APPLE)
    target_link_options(${target} PRIVATE LINKER:-exported_symbol,_${pattern})
  elseif(NOT WIN32)
    file(CONFIGURE OUTPUT exports.map CONTENT "{ global: ${pattern}; local: *; };\n")
    target_link_options(${target} PRIVATE LINKER:--version-script=${CMAKE_CURRENT_BINARY_DIR}/exports.map)
  endif()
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
