# A user's project: it finds an installed phasor, or fetches one if PHASOR_URL is set.
cmake_minimum_required(VERSION 3.22)
project(consumer LANGUAGES C CXX)

if(PHASOR_URL)
  include(FetchContent)
  FetchContent_Declare(phasor GIT_REPOSITORY ${PHASOR_URL} GIT_TAG ${PHASOR_COMMIT})
  FetchContent_MakeAvailable(phasor)
else()
  find_package(phasor 1 REQUIRED)
endif()

include(examples.cmake)
phasor_manual_example(c.md operators.c phasor::c)
phasor_manual_example(library.md callback.cpp phasor::core)
phasor_manual_example(library.md spectrogram.cpp phasor::render)
