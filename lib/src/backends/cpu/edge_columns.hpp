#pragma once

#include <complex>
#include <cstddef>

/// After the rows of a real plane are transformed, the first column is real, and so is the last if the width
/// is even. The two then go through one complex transform, and their symmetry separates them.
namespace phasor::cpu {

template <class T>
void unpack_edge_columns(std::complex<T>* plane, std::size_t height, std::size_t stride) {
  for (std::size_t y = 0; 2 * y <= height; ++y) {
    std::complex<T>* row = plane + y * stride;
    std::complex<T>* mirror = plane + (y == 0 ? 0 : height - y) * stride;
    const std::complex<T> a = row[0] * T{0.5};
    const std::complex<T> b = mirror[0] * T{0.5};
    mirror[0] = {a.real() + b.real(), b.imag() - a.imag()};
    mirror[stride - 1] = {a.imag() + b.imag(), a.real() - b.real()};
    row[0] = {a.real() + b.real(), a.imag() - b.imag()};
    row[stride - 1] = {a.imag() + b.imag(), b.real() - a.real()};
  }
}

/// Row y of the packed column. What breaks the symmetry of either column is dropped.
template <class T>
std::complex<T> packed_edge(const std::complex<T>* plane, std::size_t height, std::size_t stride,
                            std::size_t y) {
  const std::complex<T>* row = plane + y * stride;
  const std::complex<T>* mirror = plane + (y == 0 ? 0 : height - y) * stride;
  const std::complex<T> first = row[0] * T{0.5} + std::conj(mirror[0]) * T{0.5};
  const std::complex<T> last = row[stride - 1] * T{0.5} + std::conj(mirror[stride - 1]) * T{0.5};
  return {first.real() - last.imag(), first.imag() + last.real()};
}

}  // namespace phasor::cpu
