install(FILES README.md DESTINATION ${CMAKE_INSTALL_DOCDIR})
install(DIRECTORY docs DESTINATION ${CMAKE_INSTALL_DOCDIR})
install(DIRECTORY samples DESTINATION ${CMAKE_INSTALL_DOCDIR} PATTERN __pycache__ EXCLUDE)
install(FILES LICENSE DESTINATION ${CMAKE_INSTALL_DOCDIR})
install(FILES LICENSE DESTINATION ${CMAKE_INSTALL_DOCDIR} RENAME copyright)

foreach(compiled_in libcli11-dev libhwy-dev libkissfft-dev libstb-dev fonts-dejavu-core)
  install(FILES /usr/share/doc/${compiled_in}/copyright DESTINATION ${CMAKE_INSTALL_DOCDIR}/docs
          RENAME licence-${compiled_in}.txt OPTIONAL)
endforeach()

set(CPACK_GENERATOR DEB TGZ)
set(CPACK_PACKAGE_CONTACT "The phasor developers")
set(CPACK_PACKAGE_VENDOR "The phasor developers")
set(CPACK_PACKAGE_DESCRIPTION "Transforms, measures, filters and draws audio, images and arrays from the shell.")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION science)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
# These two are loaded or started only for the files that need them.
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "libexpat1, ffmpeg")
# OpenCL is loaded only when asked for, and the headers' users need the libraries behind them.
set(CPACK_DEBIAN_PACKAGE_SUGGESTS
    "ocl-icd-libopencl1, opencl-icd, libsndfile1-dev, libtiff-dev, libjpeg-dev, libdeflate-dev, \
libmpg123-dev, libogg-dev, libvorbis-dev, libopus-dev")
include(CPack)
