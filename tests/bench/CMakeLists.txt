# The peers are linked into this program alone.
add_executable(kernel_bench kernel_bench.cpp)
target_link_libraries(kernel_bench PRIVATE phasor_internals ${CMAKE_DL_LIBS})
phasor_use_header(kernel_bench fftw3.h libfftw3-dev)
phasor_use_library(kernel_bench fftw3f_threads libfftw3-dev)
phasor_use_library(kernel_bench fftw3f libfftw3-dev)
phasor_use_header(kernel_bench opencv2/imgproc.hpp libopencv-imgproc-dev opencv4)
phasor_use_library(kernel_bench opencv_imgproc libopencv-imgproc-dev)
phasor_use_library(kernel_bench opencv_core libopencv-imgproc-dev)
