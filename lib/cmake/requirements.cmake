# What the build needs of the compiler and of other libraries. Each lack is explained in a sentence.
include(FetchContent)
if(POLICY CMP0135)
  cmake_policy(SET CMP0135 NEW)
endif()

set(oldest_GNU 11)
set(oldest_Clang 14)
set(oldest_AppleClang 15)
if(MSVC OR CMAKE_CXX_COMPILER_VERSION VERSION_LESS "${oldest_${CMAKE_CXX_COMPILER_ID}}")
  message(FATAL_ERROR "phasor needs GCC ${oldest_GNU}, Clang ${oldest_Clang} or Apple Clang ${oldest_AppleClang} or later "
                      "(on Windows, for MinGW), but this is ${CMAKE_CXX_COMPILER_ID} ${CMAKE_CXX_COMPILER_VERSION}.")
endif()
if(CMAKE_CXX_BYTE_ORDER STREQUAL "BIG_ENDIAN" OR CMAKE_SIZEOF_VOID_P LESS 8)
  message(FATAL_ERROR "phasor needs a 64-bit, little-endian processor.")
endif()
if(WIN32 AND PHASOR_BUILD_IO)
  message(FATAL_ERROR "On Windows, only phasor::core and the C interface build. Turn PHASOR_BUILD_PROGRAM and PHASOR_BUILD_IO off.")
endif()

function(phasor_missing what package)
  message(FATAL_ERROR "${what} was not found. On Debian or Ubuntu, install the package ${package}, "
                      "or run scripts/setup to install everything.")
endfunction()

# Sets `folder` to the one that holds `header`, or to a false value. Further arguments are subfolders to try.
function(phasor_find_header folder header)
  string(MAKE_C_IDENTIFIER "PHASOR_INCLUDE_${header}" cached)
  find_path(${cached} ${header} PATH_SUFFIXES ${ARGN})
  set(${folder} ${${cached}} PARENT_SCOPE)
endfunction()

# Sets `result` to whether one of the files that follow has a line that matches `pattern`.
function(phasor_has_line result pattern)
  set(${result} OFF PARENT_SCOPE)
  foreach(path ${ARGN})
    if(EXISTS ${path})
      file(STRINGS ${path} lines REGEX "${pattern}" LIMIT_COUNT 1)
      if(lines)
        set(${result} ON PARENT_SCOPE)
      endif()
    endif()
  endforeach()
endfunction()

# Adds the folder that holds `header` to a target's private include path.
function(phasor_use_header target header package)
  phasor_find_header(folder ${header} ${ARGN})
  if(NOT folder)
    phasor_missing(${header} ${package})
  endif()
  target_include_directories(${target} SYSTEM PRIVATE ${folder})
endfunction()

# Stops unless `header` has a line that matches `pattern`, which came with `release`.
function(phasor_require_release release header pattern)
  phasor_find_header(folder ${header})
  phasor_has_line(is_recent "${pattern}" ${folder}/${header})
  if(NOT is_recent)
    message(FATAL_ERROR "phasor needs ${release} or later, but the one in ${folder} is older.")
  endif()
endfunction()

# Links a target to a library. An installed phasor finds it again by name.
function(phasor_use_library target name package)
  find_library(PHASOR_LIBRARY_${name} ${name})
  if(NOT PHASOR_LIBRARY_${name})
    phasor_missing(lib${name} ${package})
  endif()
  target_link_libraries(${target} PRIVATE $<BUILD_INTERFACE:${PHASOR_LIBRARY_${name}}> $<INSTALL_INTERFACE:${name}>)
endfunction()

# Gives a target the headers of the library `name`: the system's, if one of its HEADERS has a line that matches
# RECENT_IF, and otherwise those of the release at URL. SUBFOLDER may hold them in either place.
function(phasor_find_or_fetch target name)
  cmake_parse_arguments(PARSE_ARGV 2 its "" "OLDEST;RECENT_IF;PACKAGE;SUBFOLDER;URL;SHA256" HEADERS)
  list(GET its_HEADERS 0 header)
  phasor_find_header(folder ${header} ${its_SUBFOLDER})
  list(TRANSFORM its_HEADERS PREPEND ${folder}/)
  phasor_has_line(is_recent "${its_RECENT_IF}" ${its_HEADERS})
  if(NOT is_recent)
    set(need "phasor needs ${name} ${its_OLDEST} or later (${its_PACKAGE} on Debian), which this system lacks")
    if(NOT PHASOR_FETCH)
      message(FATAL_ERROR "${need}. Install it, or turn PHASOR_FETCH on.")
    endif()
    message(NOTICE "${need}, so it is fetched from ${its_URL}")
    # Naming a folder with no CMakeLists.txt keeps the library's own build out of ours.
    FetchContent_Declare(phasor_${name} URL ${its_URL} URL_HASH SHA256=${its_SHA256} SOURCE_SUBDIR headers-only)
    FetchContent_MakeAvailable(phasor_${name})
    string(TOLOWER phasor_${name} content)
    set(folder ${${content}_SOURCE_DIR})
    if(NOT EXISTS ${folder}/${header})
      string(APPEND folder /${its_SUBFOLDER})
    endif()
  endif()
  target_include_directories(${target} SYSTEM PRIVATE ${folder})
endfunction()
