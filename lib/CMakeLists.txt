find_package(Threads REQUIRED)
include(CMakePackageConfigHelpers)

function(phasor_compile_as_library target)
  set_target_properties(${target} PROPERTIES POSITION_INDEPENDENT_CODE ON)
  target_compile_features(${target} PUBLIC cxx_std_20)
  target_compile_options(${target} PRIVATE $<$<PLATFORM_ID:Linux>:-fno-semantic-interposition>)
  target_include_directories(${target}
    PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include> $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>
    PRIVATE src)
endfunction()

# A library that is installed as phasor::<name>. Releases keep the API but not the ABI, so each has its own soname.
function(phasor_add_library name)
  add_library(phasor_${name})
  add_library(phasor::${name} ALIAS phasor_${name})
  set_target_properties(phasor_${name} PROPERTIES
    EXPORT_NAME ${name} OUTPUT_NAME phasor-${name} VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR}
    INSTALL_RPATH "${own_folder}")
  phasor_compile_as_library(phasor_${name})
  install(TARGETS phasor_${name} EXPORT phasor-targets)
endfunction()

# In a unity build, these need their libraries' names to themselves.
file(GLOB apart CONFIGURE_DEPENDS src/backends/simd/*kernels.cpp src/backends/simd/highway_abort.cpp src/io/image/stb.cpp)
set_source_files_properties(${apart} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  # Tuned for no processor, GCC loads a vector again for each use of it. This allows no further instructions.
  set_source_files_properties(src/backends/simd/kernels.cpp src/backends/simd/register_kernels.cpp
                              PROPERTIES COMPILE_FLAGS -mtune=skylake-avx512 SKIP_PRECOMPILE_HEADERS ON)
endif()
if(PHASOR_SANITIZE)
  # UBSan would check each of the unrolled kernels' indices, which takes minutes to compile. AddressSanitizer stays.
  set_source_files_properties(src/backends/simd/kernels.cpp src/backends/simd/register_kernels.cpp
                              PROPERTIES COMPILE_OPTIONS -fno-sanitize=undefined)
endif()

if(WIN32)
  set(platform_sources src/platform/windows.cpp src/platform/portable.cpp)
elseif(CMAKE_SYSTEM_NAME STREQUAL "Linux")
  set(platform_sources src/platform/posix/*.cpp src/platform/linux/*.cpp)
else()
  set(platform_sources src/platform/posix/*.cpp src/platform/portable.cpp)
endif()

# Core's lowest layers are compiled apart, so that a program that uses only arrays or Delay links no FFT.
add_library(phasor_base OBJECT)
phasor_compile_as_library(phasor_base)
phasor_add_sources(phasor_base ${platform_sources} src/core/*.cpp)

phasor_add_library(core)
target_sources(phasor_core PRIVATE $<TARGET_OBJECTS:phasor_base>)
phasor_add_sources(phasor_core src/backends/*.cpp src/dsp/*.cpp src/ops/*.cpp)
phasor_find_or_fetch(phasor_core Highway OLDEST 1.0 PACKAGE libhwy-dev
  HEADERS hwy/highway.h hwy/base.h RECENT_IF "define HWY_MAJOR [1-9]"
  URL https://github.com/google/highway/archive/refs/tags/1.0.3.tar.gz
  SHA256 566fc77315878473d9a6bd815f7de78c73734acdcb745c3dde8579560ac5440e)
phasor_find_or_fetch(phasor_core KissFFT OLDEST 131 PACKAGE libkissfft-dev
  HEADERS kissfft.hh SUBFOLDER kissfft RECENT_IF "void transform.* const$"
  URL https://github.com/mborgerding/kissfft/archive/refs/tags/131.1.0.tar.gz
  SHA256 76c1aac87ddb7258f34b08a13f0eebf9e53afa299857568346aa5c82bcafaf1a)
phasor_find_or_fetch(phasor_core OpenCL-Headers OLDEST 1.2 PACKAGE opencl-c-headers
  HEADERS CL/cl.h RECENT_IF CL_VERSION_1_2
  URL https://github.com/KhronosGroup/OpenCL-Headers/archive/refs/tags/v2023.02.06.tar.gz
  SHA256 464d1b04a5e185739065b2d86e4cebf02c154c416d63e6067a5060d7c053c79a)
file(GLOB device_sources CONFIGURE_DEPENDS src/backends/opencl/*.cl)
foreach(device_source ${device_sources})
  get_filename_component(name ${device_source} NAME_WE)
  phasor_embed(phasor_core ${name}_kernels ${device_source})
endforeach()
target_link_libraries(phasor_core PRIVATE Threads::Threads ${CMAKE_DL_LIBS})

# For the tests, which also use the headers in src.
add_library(phasor_internals INTERFACE)
target_include_directories(phasor_internals INTERFACE src)
target_link_libraries(phasor_internals INTERFACE phasor::core)

if(PHASOR_BUILD_IO)
  phasor_add_library(io)
  phasor_add_sources(phasor_io src/io/*.cpp)
  phasor_use_header(phasor_io stb_image.h libstb-dev stb)
  phasor_use_header(phasor_io sndfile.h libsndfile1-dev)
  phasor_use_header(phasor_io tiffio.h libtiff-dev)
  phasor_use_header(phasor_io jpeglib.h libjpeg-dev)
  phasor_use_header(phasor_io libdeflate.h libdeflate-dev)
  phasor_use_header(phasor_io expat.h libexpat1-dev)
  # libsndfile loads these four anyway, but hides the damage that they report.
  phasor_use_header(phasor_io mpg123.h libmpg123-dev)
  phasor_use_header(phasor_io ogg/ogg.h libogg-dev)
  phasor_use_header(phasor_io vorbis/codec.h libvorbis-dev)
  phasor_use_header(phasor_io opus/opus_multistream.h libopus-dev)
  phasor_require_release("libsndfile 1.0.29" sndfile.h SF_FORMAT_OPUS)
  phasor_require_release("libtiff 4.1" tiffio.h TIFFGetStrileOffset)
  phasor_require_release("mpg123 1.27" mpg123.h "MPG123_API_VERSION (4[6-9]|[5-9][0-9])")
  foreach(codec mpg123 ogg vorbis opus)
    phasor_use_library(phasor_io ${codec} lib${codec}-dev)
  endforeach()
  phasor_use_library(phasor_io sndfile libsndfile1-dev)
  phasor_use_library(phasor_io tiff libtiff-dev)
  phasor_use_library(phasor_io jpeg libjpeg-dev)
  phasor_use_library(phasor_io deflate libdeflate-dev)
  target_link_libraries(phasor_io PUBLIC phasor::core PRIVATE $<$<PLATFORM_ID:Darwin>:iconv>)

  phasor_add_library(render)
  phasor_add_sources(phasor_render src/render/*.cpp)
  phasor_use_header(phasor_render stb_truetype.h libstb-dev stb)
  find_file(PHASOR_FONT DejaVuSans.ttf PATHS /usr/share/fonts /Library/Fonts ~/Library/Fonts
            PATH_SUFFIXES truetype/dejavu TTF dejavu dejavu-sans-fonts)
  if(NOT PHASOR_FONT)
    phasor_missing(DejaVuSans.ttf fonts-dejavu-core)
  endif()
  phasor_embed(phasor_render font ${PHASOR_FONT})
  target_link_libraries(phasor_render PUBLIC phasor::io)
endif()

add_subdirectory(c)
if(PHASOR_BUILD_PYTHON)
  add_subdirectory(python)
endif()

set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/phasor)
write_basic_package_version_file(phasor-config-version.cmake COMPATIBILITY SameMajorVersion)
install(DIRECTORY include/phasor TYPE INCLUDE)
install(EXPORT phasor-targets NAMESPACE phasor:: DESTINATION ${package_folder})
install(FILES cmake/phasor-config.cmake ${CMAKE_CURRENT_BINARY_DIR}/phasor-config-version.cmake DESTINATION ${package_folder})
