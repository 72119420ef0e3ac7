# The peers are linked into these programs alone, which see only the public headers.
add_executable(kernel_bench kernel_bench.cpp)
target_link_libraries(kernel_bench PRIVATE phasor::core ${CMAKE_DL_LIBS})
# MKL must find the functions in kernel_bench.cpp that replace its own.
set_target_properties(kernel_bench PROPERTIES ENABLE_EXPORTS ON)
phasor_use_header(kernel_bench fftw3.h libfftw3-dev)
foreach(library fftw3f_threads fftw3f fftw3_threads fftw3)
  phasor_use_library(kernel_bench ${library} libfftw3-dev)
endforeach()
phasor_use_header(kernel_bench opencv2/imgproc.hpp libopencv-imgproc-dev opencv4)
phasor_use_library(kernel_bench opencv_imgproc libopencv-imgproc-dev)
phasor_use_library(kernel_bench opencv_core libopencv-imgproc-dev)

add_executable(opencl_bench opencl_bench.cpp)
target_link_libraries(opencl_bench PRIVATE phasor::core)
phasor_use_header(opencl_bench clFFT.h libclfft-dev)
phasor_use_library(opencl_bench clFFT libclfft-dev)
phasor_use_library(opencl_bench OpenCL ocl-icd-opencl-dev)
