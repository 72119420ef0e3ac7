find_package(Catch2 QUIET)
if(NOT Catch2_FOUND)
  phasor_missing(Catch2 catch2)
endif()

add_library(phasor_test_support INTERFACE)
target_include_directories(phasor_test_support INTERFACE .)
target_compile_options(phasor_test_support INTERFACE $<IF:$<CONFIG:Debug>,-O0,-O1>)
target_link_libraries(phasor_test_support INTERFACE phasor_internals)
if(TARGET Catch2::Catch2WithMain AND NOT CMAKE_CROSSCOMPILING)
  target_link_libraries(phasor_test_support INTERFACE Catch2::Catch2WithMain)
else()
  file(CONFIGURE OUTPUT catch_main.cpp CONTENT "#define CATCH_CONFIG_MAIN\n#include <catch2/catch.hpp>\n")
  add_library(phasor_catch_main STATIC ${CMAKE_CURRENT_BINARY_DIR}/catch_main.cpp)
  target_link_libraries(phasor_catch_main PUBLIC Catch2::Catch2)
  target_link_libraries(phasor_test_support INTERFACE phasor_catch_main)
endif()

add_executable(kernel_tests)
phasor_add_sources(kernel_tests conformance/*.cpp unit/*.cpp)
target_link_libraries(kernel_tests PRIVATE phasor_test_support)
add_test(NAME kernels COMMAND kernel_tests "~[opencl]")

if(NOT PHASOR_BUILD_PROGRAM)
  return()
endif()

add_executable(library_tests)
phasor_add_sources(library_tests library/*.cpp)
target_link_libraries(library_tests PRIVATE phasor_test_support phasor::render)
phasor_use_library(library_tests z zlib1g-dev)
add_test(NAME library COMMAND library_tests)

# Written against the headers of 1.0, and never to be edited.
add_executable(released_program released/1.0/program.cpp)
target_link_libraries(released_program PRIVATE phasor::io)
add_test(NAME released_program COMMAND released_program WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}/released/1.0)

include(package/examples.cmake)
phasor_manual_example(spectrogram phasor::render)
phasor_manual_example(frames phasor::io)
phasor_manual_example(callback phasor::core)

add_executable(cli_tests cli/cli_test.cpp)
target_compile_definitions(cli_tests PRIVATE PHASOR_FOLDER="$<TARGET_FILE_DIR:phasor>")
target_link_libraries(cli_tests PRIVATE phasor_test_support phasor::io)
add_dependencies(cli_tests phasor)
add_test(NAME cli COMMAND cli_tests)

add_test(NAME opencl COMMAND kernel_tests "[opencl]")
set(cache XDG_CACHE_HOME=${CMAKE_CURRENT_BINARY_DIR}/cache)
set_tests_properties(opencl PROPERTIES ENVIRONMENT ${cache} LABELS unsanitized)

# These check the program against NumPy, SciPy, SoX and FFmpeg. Debian's packages belong to the system's Python.
find_program(PHASOR_PYTHON python3 HINTS /usr/bin)
if(NOT PHASOR_PYTHON)
  phasor_missing(python3 python3-pytest)
endif()
file(GLOB suites CONFIGURE_DEPENDS commands/test_*.py)
foreach(suite ${suites})
  get_filename_component(name ${suite} NAME_WE)
  add_test(NAME ${name} COMMAND ${PHASOR_PYTHON} -B -m pytest -q --tb=short -p no:cacheprovider ${suite})
  set_tests_properties(${name} PROPERTIES ENVIRONMENT "PHASOR=$<TARGET_FILE:phasor>;PHASOR_SANITIZE=${PHASOR_SANITIZE};${cache}")
endforeach()
# The first two measure memory or load a driver, which a sanitizer would disturb. The third would take minutes,
# and the manual's examples run the same commands.
set_tests_properties(test_limits test_opencl test_reading PROPERTIES LABELS unsanitized)
# The longest start first.
set_tests_properties(test_reading test_limits PROPERTIES COST 100)

# With Clang and PHASOR_SANITIZE this is a libFuzzer program; otherwise it is only compiled.
if(PHASOR_SANITIZE AND CMAKE_CXX_COMPILER_ID STREQUAL "Clang")
  foreach(covered phasor_io phasor_app)
    target_compile_options(${covered} PRIVATE -fsanitize=fuzzer-no-link)
  endforeach()
  add_executable(fuzz_parsers fuzz/fuzz_parsers.cpp)
  target_link_options(fuzz_parsers PRIVATE -fsanitize=fuzzer)
else()
  add_library(fuzz_parsers OBJECT fuzz/fuzz_parsers.cpp)
endif()
target_link_libraries(fuzz_parsers PRIVATE phasor_app phasor_internals)
