#pragma once

#include "backends/fft_math.hpp"
#include "backends/kissfft/kiss_line.hpp"

namespace phasor::opencl {

template <class Real>
Array<std::complex<Real>> bluestein_spectrum(std::size_t n) {
  auto kernel = bluestein_kernel<double>(n);
  Array<std::complex<double>> spectrum(kernel.shape());
  make_kiss_line<double>(kernel.size())->forward(kernel.data(), spectrum.data());
  return Array<std::complex<Real>>(ArrayView(spectrum));
}

}  // namespace phasor::opencl
