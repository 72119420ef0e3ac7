find_package(Threads REQUIRED)
include(CMakePackageConfigHelpers)

# A library that is installed as phasor::<name>. Releases keep the API but not the ABI, so each has its own soname.
function(phasor_add_library name)
  add_library(phasor_${name})
  add_library(phasor::${name} ALIAS phasor_${name})
  set_target_properties(phasor_${name} PROPERTIES
    EXPORT_NAME ${name} OUTPUT_NAME phasor-${name} VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR}
    POSITION_INDEPENDENT_CODE ON INSTALL_RPATH "$ORIGIN")
  target_compile_features(phasor_${name} PUBLIC cxx_std_20)
  target_compile_options(phasor_${name} PRIVATE -fno-semantic-interposition)
  target_include_directories(phasor_${name}
    PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include> $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>
    PRIVATE src)
  install(TARGETS phasor_${name} EXPORT phasor-targets)
endfunction()

# In a unity build, these need their libraries' names to themselves.
set_source_files_properties(src/backends/simd/kernels.cpp src/backends/simd/highway_abort.cpp src/io/image/stb.cpp
  PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

phasor_add_library(core)
phasor_add_sources(phasor_core src/platform/*.cpp src/core/*.cpp src/backends/*.cpp src/dsp/*.cpp src/ops/*.cpp)
phasor_use_header(phasor_core hwy/highway.h libhwy-dev)
phasor_use_header(phasor_core kissfft.hh libkissfft-dev kissfft)
phasor_use_header(phasor_core CL/cl.h opencl-c-headers)
phasor_use_library(phasor_core kissfft-float libkissfft-dev)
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
  foreach(codec mpg123 ogg vorbis opus)
    phasor_use_library(phasor_io ${codec} lib${codec}-dev)
  endforeach()
  phasor_use_library(phasor_io sndfile libsndfile1-dev)
  phasor_use_library(phasor_io tiff libtiff-dev)
  phasor_use_library(phasor_io jpeg libjpeg-dev)
  phasor_use_library(phasor_io deflate libdeflate-dev)
  target_link_libraries(phasor_io PUBLIC phasor::core)

  phasor_add_library(render)
  phasor_add_sources(phasor_render src/render/*.cpp)
  phasor_use_header(phasor_render stb_truetype.h libstb-dev stb)
  find_file(PHASOR_FONT DejaVuSans.ttf PATHS /usr/share/fonts PATH_SUFFIXES truetype/dejavu TTF dejavu dejavu-sans-fonts)
  if(NOT PHASOR_FONT)
    phasor_missing(DejaVuSans.ttf fonts-dejavu-core)
  endif()
  phasor_embed(phasor_render font ${PHASOR_FONT})
  target_link_libraries(phasor_render PUBLIC phasor::io)
endif()

set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/phasor)
write_basic_package_version_file(phasor-config-version.cmake COMPATIBILITY SameMajorVersion)
install(DIRECTORY include/phasor TYPE INCLUDE)
install(EXPORT phasor-targets NAMESPACE phasor:: DESTINATION ${package_folder})
install(FILES cmake/phasor-config.cmake ${CMAKE_CURRENT_BINARY_DIR}/phasor-config-version.cmake DESTINATION ${package_folder})
