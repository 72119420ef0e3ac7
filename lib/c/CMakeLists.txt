# libphasor keeps its ABI, so its soname holds only the major version.
add_library(phasor_c SHARED phasor.cpp)
add_library(phasor::c ALIAS phasor_c)
set_target_properties(phasor_c PROPERTIES
  EXPORT_NAME c OUTPUT_NAME phasor VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR}
  DEFINE_SYMBOL PHASOR_EXPORTS INSTALL_RPATH "${own_folder}" UNITY_BUILD OFF)
configure_file(version.h.in include/phasor/version.h)
target_include_directories(phasor_c PUBLIC
  "$<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/lib/include;${CMAKE_CURRENT_BINARY_DIR}/include>"
  $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
target_link_libraries(phasor_c PRIVATE $<BUILD_INTERFACE:phasor::core>)
phasor_export_only(phasor_c phasor_*)

set(pc_folder ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig)
file(RELATIVE_PATH pc_to_includes ${pc_folder} ${CMAKE_INSTALL_FULL_INCLUDEDIR})
configure_file(phasor.pc.in phasor.pc @ONLY)

install(TARGETS phasor_c EXPORT phasor-targets)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/include/phasor/version.h DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/phasor)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/phasor.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
