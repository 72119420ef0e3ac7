# Everything but main, so that tests can link it.
add_library(phasor_app STATIC)
phasor_add_sources(phasor_app args/*.cpp present/*.cpp run/*.cpp commands/*.cpp manual/*.cpp)
phasor_use_header(phasor_app CLI/App.hpp libcli11-dev)
phasor_require_release("CLI11 2.1" CLI/Version.hpp "CLI11_VERSION \"(2\\.[1-9]|[3-9])")
target_include_directories(phasor_app PUBLIC .)
target_compile_definitions(phasor_app PUBLIC PHASOR_VERSION="${PROJECT_VERSION}")
# No inner loop lives here, and less optimisation builds faster.
target_compile_options(phasor_app PRIVATE $<IF:$<CONFIG:Debug>,-O0,-O1>)
# Only the library's public headers are on the include path.
target_link_libraries(phasor_app PUBLIC phasor::render)

add_executable(phasor main.cpp)
target_link_libraries(phasor PRIVATE phasor_app)
phasor_drop_unused_code(phasor)
set_target_properties(phasor PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
if(BUILD_SHARED_LIBS)
  file(RELATIVE_PATH to_libraries ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
  set_target_properties(phasor PROPERTIES INSTALL_RPATH "${own_folder}/${to_libraries}")
endif()
install(TARGETS phasor)

# The program describes itself, which it cannot do when it is built for another machine.
function(phasor_generate what file folder)
  set(generated ${CMAKE_CURRENT_BINARY_DIR}/generated.${what})
  add_custom_command(OUTPUT ${generated} COMMAND phasor --generate ${what} > ${generated} DEPENDS phasor)
  add_custom_target(phasor_${what} ALL DEPENDS ${generated})
  install(FILES ${generated} DESTINATION ${folder} RENAME ${file})
endfunction()

if(NOT CMAKE_CROSSCOMPILING)
  phasor_generate(man phasor.1 ${CMAKE_INSTALL_MANDIR}/man1)
  phasor_generate(bash phasor ${CMAKE_INSTALL_DATADIR}/bash-completion/completions)
  phasor_generate(zsh _phasor ${CMAKE_INSTALL_DATADIR}/zsh/vendor-completions)
  phasor_generate(fish phasor.fish ${CMAKE_INSTALL_DATADIR}/fish/vendor_completions.d)
endif()
